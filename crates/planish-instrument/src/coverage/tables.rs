//! Each function's arrays. The linker joins those of one kind in a section, which a constructor hands to the runtime.

use planish_ir::{
    Block, Body, Comdat, ComdatSelection, Constant, Global, GlobalId, Label, Linkage, Module, SanitizerFlags, Symbol,
    Type, Value,
};
use planish_pass::FunctionContext;
use rustc_hash::FxHashSet;

use super::Coverage;
use crate::support::{add_procedure, address_constant, array, section_bounds};

/// Just after the constructors of the other sanitizers.
const CONSTRUCTOR_PRIORITY: u16 = 2;

/// A kind of array.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Table {
    /// A word for each recorded block, whose address a callback gets.
    Guards,
    /// A byte for each recorded block, which counts its runs.
    Counters,
    /// A byte for each recorded block, which is set once it has run.
    Flags,
    /// Each recorded block's address, and whether it starts the function.
    Addresses,
    /// Every block's address, its successors and its callees.
    ControlFlow,
}

impl Table {
    fn section(self) -> &'static str {
        ["__sancov_guards", "__sancov_cntrs", "__sancov_bools", "__sancov_pcs", "__sancov_cfs"][self as usize]
    }

    /// The runtime's name for it.
    fn name(self) -> &'static str {
        ["trace_pc_guard", "8bit_counters", "bool_flag", "pcs", "cfs"][self as usize]
    }
}

/// A private variable that other sanitizers leave alone.
pub fn private_data(m: &Module, name: &str, contents: Value, is_constant: bool) -> Global {
    let mut global = Global::internal_variable(m, name, contents);
    global.linkage = Linkage::Private;
    if let Some(variable) = global.variable_mut() {
        (variable.is_constant, variable.sanitizer) = (is_constant, SanitizerFlags::NO_ADDRESS);
    }
    global
}

/// Takes the addresses of one function's blocks.
struct Addresses<'a> {
    m: &'a Module,
    function: GlobalId,
    body: &'a mut Body,
    /// The type of a pointer to code.
    ty: Type,
    next_label: u32,
}

impl<'a> Addresses<'a> {
    fn new(cx: &'a mut FunctionContext<'_>) -> Addresses<'a> {
        let next_label = cx.body.blocks().filter_map(|block| cx.body.label(block)).map(|label| label.0 + 1).max();
        let ty = cx.module.constant_type(cx.id.into());
        Addresses { m: cx.module, function: cx.id, body: cx.body, ty, next_label: next_label.unwrap_or(0) }
    }

    fn of(&mut self, block: Block) -> Value {
        if block == Block::ENTRY {
            return self.function.into();
        }
        let label = self.body.label(block).unwrap_or(Label(self.next_label));
        self.next_label += u32::from(label.0 == self.next_label);
        self.body.set_label(block, label);
        self.m.constant(self.ty, Constant::BlockAddress(self.function, label))
    }

    fn of_recorded(mut self, blocks: &[Block]) -> Value {
        let (m, ty) = (self.m, self.ty);
        let entry = |&block| [self.of(block), address_constant(m, ty, (block == Block::ENTRY).into())];
        array(m, ty, &blocks.iter().flat_map(entry).collect::<Vec<_>>())
    }

    fn of_graph(mut self) -> Value {
        let (m, ty, mut words) = (self.m, self.ty, Vec::new());
        let unknown = address_constant(m, ty, -1);
        for block in self.body.blocks().collect::<Vec<_>>() {
            words.push(self.of(block));
            words.extend(self.body.successors(block).to_vec().iter().map(|edge| self.of(edge.block)));
            words.push(m.zero(ty));
            let calls = self.body.insts(block).filter_map(|inst| self.body.call(m, inst));
            let callees = calls.filter(|call| !call.calls_intrinsic() && call.inline_asm().is_none());
            words.extend(
                callees.map(|call| {
                    call.function.map(Value::from).filter(|&it| m.constant_type(it) == ty).unwrap_or(unknown)
                }),
            );
            words.push(m.zero(ty));
        }
        array(m, ty, &words)
    }
}

impl Coverage {
    /// Asks for the arrays of a function in which these blocks are recorded.
    pub(super) fn request_tables(&self, cx: &mut FunctionContext<'_>, blocks: &[Block]) -> Vec<(Table, GlobalId)> {
        let m = cx.module;
        let zeros = |element| m.zero(m.array_type(element, blocks.len() as u64));
        let wanted = [
            self.guards.then(|| (Table::Guards, zeros(Type::I32))),
            self.counters.then(|| (Table::Counters, zeros(Type::I8))),
            self.flags.then(|| (Table::Flags, zeros(Type::I8))),
            self.pc_table.then(|| (Table::Addresses, Addresses::new(cx).of_recorded(blocks))),
            self.control_flow.then(|| (Table::ControlFlow, Addresses::new(cx).of_graph())),
        ];
        let request = |(table, contents): (Table, Value)| {
            let is_constant = matches!(table, Table::Addresses | Table::ControlFlow);
            let mut global = private_data(m, "__sancov_gen_", contents, is_constant);
            // Any more alignment would leave gaps between the arrays of a section.
            (global.section, global.align) = (m.symbol(table.section()), Some(m.abi_align(global.value_type)));
            (table, cx.request_variable(global))
        };
        wanted.into_iter().flatten().map(request).collect()
    }
}

/// Ties each function's arrays to it, and has the sections announced before `main`.
pub fn register(m: &mut Module, functions: &[(GlobalId, Vec<(Table, GlobalId)>)]) {
    let taken: FxHashSet<Symbol> = m.comdats.values().map(|comdat| comdat.name).collect();
    // The sections must stay parallel, so the linker has to keep all of a function's arrays or none.
    let (mut grouped, mut loose) = (Vec::new(), Vec::new());
    for (function, tables) in functions.iter().filter(|(_, tables)| !tables.is_empty()) {
        let (name, linkage, own) =
            (m.global(*function).name(), m.global(*function).linkage, m.global(*function).comdat);
        let can_lead = !name.is_empty() && linkage != Linkage::Private && !taken.contains(&name);
        let comdat = own
            .or_else(|| can_lead.then(|| m.comdats.push(Comdat { name, selection: ComdatSelection::NoDeduplicate })));
        m.global_mut(*function).comdat = comdat;
        for &(_, id) in tables {
            m.global_mut(id).comdat = comdat;
            if comdat.is_some() { grouped.push(id) } else { loose.push(id) }
        }
    }

    let kinds = functions.iter().map(|(_, tables)| tables).find(|tables| !tables.is_empty());
    let kinds: Vec<Table> = kinds.into_iter().flatten().map(|table| table.0).collect();
    // The descriptive tables are announced together with the last one that records.
    let last_recording = kinds.iter().rposition(|&kind| !matches!(kind, Table::Addresses | Table::ControlFlow));
    if let Some(last) = last_recording {
        let groups = kinds[..last].chunks(1).chain([&kinds[last..]]);
        loose.extend(groups.filter_map(|group| add_constructor(m, group)));
    }
    m.add_to_compiler_used(&grouped);
    m.add_to_used(&loose);
}

/// Adds a constructor that runs once in the linked program, under the name that clang's object files have for it.
fn add_constructor(m: &mut Module, tables: &[Table]) -> Option<GlobalId> {
    let name = format!("sancov.module_ctor_{}", tables[0].name());
    if m.global_named(&name).is_some() {
        return None;
    }
    let bounds: Vec<_> = tables.iter().map(|table| section_bounds(m, table.section())).collect();
    let constructor = add_procedure(m, &name, |builder| {
        for (table, bounds) in tables.iter().zip(&bounds) {
            builder.call_named(format!("__sanitizer_cov_{}_init", table.name()), Type::VOID, bounds);
        }
    });
    let comdat = Comdat { name: m.symbol(name), selection: ComdatSelection::Any };
    m.global_mut(constructor).comdat = Some(m.comdats.push(comdat));
    m.add_constructor(constructor, CONSTRUCTOR_PRIORITY);
    Some(constructor)
}
