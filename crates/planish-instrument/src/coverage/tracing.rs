//! Callbacks that show a fuzzer the values which steer the program.

use planish_analysis::FunctionView;
use planish_ir::{AttrKind, Block, Body, Builder, Dominators, Inst, Opcode, Position, Type, Value};
use planish_pass::FunctionContext;

use super::Coverage;
use super::tables::private_data;
use crate::support::{array, is_checkable};

/// What is reported before an instruction.
#[derive(Clone, Copy)]
pub enum Trace {
    IndirectCall,
    Comparison { bytes: u64 },
    Switch,
    Division { bytes: u64 },
    Indices,
    Load { bytes: u64 },
    Store { bytes: u64 },
}

/// Whether a comparison only decides if a loop goes round again. Its operands would flood the fuzzer's tables.
fn counts_trips(body: &Body, dominators: &Dominators, comparison: Inst) -> bool {
    let is_branch = |&user: &Inst| body.has_one_use(comparison) && body.opcode(user) == Opcode::Br;
    body.users(comparison).next().filter(is_branch).is_some_and(|branch| {
        let block = body.block_of(branch);
        let is_above = |target: Block| dominators.dominates(target, block);
        body.successors(block)
            .iter()
            .any(|edge| is_above(edge.block) || body.jump_target(edge.block).is_some_and(is_above))
    })
}

impl Coverage {
    /// The instructions to trace.
    pub(super) fn traces(&self, cx: &FunctionContext<'_>, dominators: &Dominators) -> Vec<(Inst, Trace)> {
        let trace = |inst| Some((inst, self.trace_of(FunctionView::new(cx.module, cx.id, cx.body), dominators, inst)?));
        cx.body.all_insts().filter_map(trace).collect()
    }

    fn trace_of(&self, f: FunctionView<'_>, dominators: &Dominators, inst: Inst) -> Option<Trace> {
        let (m, body, operands) = (f.module, f.body, f.body.operands(inst));
        let ty = |index: usize| body.type_of(m, operands[index]);
        let size = |ty, sizes: &[u64]| m.store_size(ty).filter(|bytes| sizes.contains(bytes));
        let is_variable_int = |index: usize| ty(index).is_int() && !operands[index].is_constant();
        match body.opcode(inst) {
            Opcode::Call | Opcode::Invoke if self.indirect_calls => {
                (!operands[0].is_constant()).then_some(Trace::IndirectCall)
            }
            Opcode::ICmp if self.comparisons && (is_variable_int(0) || is_variable_int(1)) => {
                let bytes = size(ty(0), &[1, 2, 4, 8])?;
                (self.keeps_implied_blocks || !counts_trips(body, dominators, inst))
                    .then_some(Trace::Comparison { bytes })
            }
            Opcode::Switch if self.comparisons && is_variable_int(0) && operands.len() > 1 => {
                (ty(0).int_width()? <= 64).then_some(Trace::Switch)
            }
            Opcode::UDiv | Opcode::SDiv if self.divisions && is_variable_int(1) => {
                Some(Trace::Division { bytes: size(ty(1), &[4, 8])? })
            }
            Opcode::GetElementPtr if self.indices => Some(Trace::Indices),
            Opcode::Load if self.loads && is_checkable(f, operands[0]) => {
                Some(Trace::Load { bytes: size(body.ty(inst), &[1, 2, 4, 8, 16])? })
            }
            Opcode::Store if self.stores && is_checkable(f, operands[1]) => {
                Some(Trace::Store { bytes: size(ty(0), &[1, 2, 4, 8, 16])? })
            }
            _ => None,
        }
    }
}

impl Trace {
    pub fn insert(self, cx: &mut FunctionContext<'_>, inst: Inst) {
        let (m, operands) = (cx.module, cx.body.operands(inst).to_vec());
        let word = m.index_type(Type::PTR);
        let widened =
            |builder: &mut Builder<'_>, value, bytes| builder.resize(Opcode::SExt, value, Type::int(8 * bytes as u32));
        let cases = matches!(self, Trace::Switch).then(|| case_table(cx, &operands));
        let builder = &mut cx.before(inst);
        match self {
            Trace::IndirectCall => {
                let callee = builder.cast(Opcode::PtrToInt, operands[0], word);
                notify(builder, "trace_pc_indir", &[callee]);
            }
            Trace::Comparison { bytes } => {
                let mut sides = [operands[0], operands[1]];
                sides.sort_by_key(|side| !side.is_constant());
                let name = format!("trace_{}cmp{bytes}", if sides[0].is_constant() { "const_" } else { "" });
                let sides = sides.map(|side| widened(builder, side, bytes));
                notify(builder, &name, &sides);
            }
            Trace::Switch => {
                let value = builder.resize(Opcode::ZExt, operands[0], Type::I64);
                cases.into_iter().for_each(|cases| notify(builder, "trace_switch", &[value, cases]));
            }
            Trace::Division { bytes } => {
                let divisor = widened(builder, operands[1], bytes);
                notify(builder, &format!("trace_div{bytes}"), &[divisor]);
            }
            Trace::Indices => {
                for &index in &operands[1..] {
                    if !index.is_constant() && builder.type_of(index).is_int() {
                        let index = builder.resize(Opcode::SExt, index, word);
                        notify(builder, "trace_gep", &[index]);
                    }
                }
            }
            Trace::Load { bytes } => notify(builder, &format!("load{bytes}"), &[operands[0]]),
            Trace::Store { bytes } => notify(builder, &format!("store{bytes}"), &[operands[1]]),
        }
    }
}

/// The number of a switch's cases, their width, and their values in rising order.
fn case_table(cx: &FunctionContext<'_>, operands: &[Value]) -> Value {
    let m = cx.module;
    let mut cases: Vec<u64> = operands[1..].iter().filter_map(|&case| m.as_u64(case)).collect();
    cases.sort_unstable();
    let header = [cases.len() as u64, cx.body.type_of(m, operands[0]).int_width().unwrap_or(0).into()];
    let words: Vec<Value> = header.iter().chain(&cases).map(|&word| m.int_of(Type::I64, word.into())).collect();
    cx.request_variable(private_data(m, "__sancov_gen_cov_switch_values", array(m, Type::I64, &words), true)).into()
}

/// Calls back. The narrow integers that the callbacks take are all unsigned.
fn notify(builder: &mut Builder<'_>, name: &str, arguments: &[Value]) {
    let (m, call) = (builder.module, builder.call_named(format!("__sanitizer_cov_{name}"), Type::VOID, arguments));
    let is_narrow = |&index: &usize| builder.type_of(arguments[index]).int_width().is_some_and(|width| width < 64);
    let extend = |list, index| m.add_attrs(list, Position::Param(index), [AttrKind::ZExt.into()]);
    let attributes = (0..arguments.len()).filter(is_narrow).fold(Default::default(), extend);
    builder.body.set_call_attributes(m, call, attributes);
}
