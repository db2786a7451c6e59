//! SanitizerCoverage: tells a fuzzer which edges have run, and what was compared on the way.

mod blocks;
mod tables;
mod tracing;

use planish_ir::{AttrKind, Block, Dominators, Global, GlobalId, ObjectFormat, Opcode, ThreadLocal, Type};
use planish_pass::{FunctionContext, FunctionSweep, ModuleContext, Parameters, PassError, PassResult};

use crate::support::{accepts_code, withdraw_promises};
use tables::Table;

/// Where coverage is recorded.
#[derive(Clone, Copy, PartialEq, Eq, Default)]
enum Grain {
    Function,
    Block,
    #[default]
    Edge,
}

/// The pass, with clang's `-fsanitize-coverage=` options.
#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub struct Coverage {
    grain: Grain,
    keeps_implied_blocks: bool,
    trace_pc: bool,
    guards: bool,
    counters: bool,
    flags: bool,
    pc_table: bool,
    control_flow: bool,
    stack_depth: bool,
    indirect_calls: bool,
    comparisons: bool,
    divisions: bool,
    indices: bool,
    loads: bool,
    stores: bool,
}

impl Coverage {
    pub fn new(parameters: &mut Parameters<'_>) -> Result<Coverage, String> {
        let level = parameters.value::<u32>("type")?;
        let grain = match level {
            Some(1) => Grain::Function,
            Some(2) => Grain::Block,
            Some(3) | None => Grain::Edge,
            Some(_) => return Err("type: expected 1 (functions), 2 (blocks) or 3 (edges)".to_owned()),
        };
        let keeps_implied_blocks = parameters.switch("prune") == Some(false);
        let mut has = |name| parameters.switch(name) == Some(true);
        let mut pass = Coverage {
            grain,
            keeps_implied_blocks,
            trace_pc: has("trace-pc"),
            guards: has("trace-pc-guard"),
            counters: has("inline-8bit-counters"),
            flags: has("inline-bool-flag"),
            pc_table: has("pc-table"),
            control_flow: has("control-flow"),
            stack_depth: has("stack-depth"),
            indirect_calls: has("indirect-calls"),
            comparisons: has("trace-cmp"),
            divisions: has("trace-div"),
            indices: has("trace-gep"),
            loads: has("trace-loads"),
            stores: has("trace-stores"),
        };
        if level.is_none() && pass == Coverage::default() {
            return Ok(Coverage::for_libfuzzer());
        }
        pass.guards |= !(pass.trace_pc || pass.counters || pass.flags || pass.stack_depth || pass.loads || pass.stores);
        Ok(pass)
    }

    fn for_libfuzzer() -> Coverage {
        let none = Coverage::default();
        Coverage { counters: true, pc_table: true, stack_depth: true, indirect_calls: true, comparisons: true, ..none }
    }
}

fn is_wanted(cx: &FunctionContext<'_>) -> bool {
    // The callbacks would call themselves, and the constructors run before the tables are registered.
    let name = cx.name();
    let is_of_runtime = name.starts_with("__sanitizer_") || name.contains(".module_ctor");
    accepts_code(cx)
        && !is_of_runtime
        && !cx.has_attribute(AttrKind::NoSanitizeCoverage)
        && !cx.has_attribute(AttrKind::DisableSanitizerInstrumentation)
        && cx.body.opcode(cx.body.first_non_phi(Block::ENTRY)) != Opcode::Unreachable
}

impl FunctionSweep for Coverage {
    /// The variable that holds the deepest frame so far, if that is tracked.
    type State = Option<GlobalId>;
    type Output = Vec<(Table, GlobalId)>;

    fn begin(&self, cx: &mut ModuleContext<'_>) -> PassResult<Option<GlobalId>> {
        let m = &mut *cx.module;
        if m.target().object_format() != ObjectFormat::Elf {
            let triple = m.text(m.triple);
            return Err(PassError::new(format_args!("coverage needs a target with ELF object files, not {triple}")));
        }
        let per_thread = |global: &mut Global| global.thread_local = ThreadLocal::InitialExec;
        Ok(self.stack_depth.then(|| m.declare_variable("__sancov_lowest_stack", m.index_type(Type::PTR), per_thread)))
    }

    fn run(&self, lowest_stack: &Option<GlobalId>, cx: &mut FunctionContext<'_>) -> PassResult<Self::Output> {
        if !is_wanted(cx) {
            return Ok(Vec::new());
        }
        if self.grain == Grain::Edge {
            blocks::split_critical_edges(cx.body);
        }
        let dominators = cx.analysis::<Dominators>();
        let blocks = self.blocks_to_record(cx.body, &dominators);
        let traces = self.traces(cx, &dominators);
        let tables = self.request_tables(cx, &blocks);
        self.record_blocks(cx, &blocks, &tables, *lowest_stack);
        cx.count("blocks recorded", blocks.len() as u64);
        traces.into_iter().for_each(|(inst, trace)| trace.insert(cx, inst));
        Ok(tables)
    }

    fn finish(&self, _: Self::State, cx: &mut ModuleContext<'_>, tables: Vec<(GlobalId, Self::Output)>) -> PassResult {
        tables::register(cx.module, &tables);
        withdraw_promises(cx.module);
        Ok(())
    }
}
