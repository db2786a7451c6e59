//! The optimistic solver for one function: a block is taken not to run, and a value to have none, until shown otherwise.
//!
//! It can be told more and run again, and then does only the work that the news brings.

use planish_analysis::fold::fold_instruction;
use planish_ir::{
    Block, Body, EntityRef, EntitySet, GlobalId, Inst, MemoryEffects, Module, Opcode, SecondaryMap, Type, Use, Value,
};
use smallvec::SmallVec;

use super::fact::Fact;

/// What the functions of a module know of each other. The default knows nothing.
pub(super) struct Shared {
    /// The result of each function, and the contents of each variable.
    pub facts: SecondaryMap<GlobalId, Fact>,
    /// The functions that run only when a call in sight does.
    pub awaits_calls: EntitySet<GlobalId>,
}

impl Default for Shared {
    fn default() -> Shared {
        Shared { facts: SecondaryMap::with_default(Fact::Varying), awaits_calls: EntitySet::new() }
    }
}

/// What one function's solver has to tell the others.
pub(super) enum Message {
    /// This instruction depends on the shared fact of a global.
    Watch(GlobalId, Inst),
    /// A function returns this, or a variable is given this.
    Gives(GlobalId, Fact),
    /// A function is called.
    Calls(GlobalId),
    /// A function gets this for a parameter.
    Passes(GlobalId, Inst, Fact),
}

/// The edges out of a block that may be taken.
#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub(super) enum Ways {
    #[default]
    None,
    Only(u32),
    All,
}

impl Ways {
    fn contains(self, index: u32) -> bool {
        self == Ways::All || self == Ways::Only(index)
    }
}

#[derive(Default)]
pub(super) struct Solver {
    values: SecondaryMap<Inst, Fact>,
    ways: SecondaryMap<Block, Ways>,
    reached: EntitySet<Block>,
    /// The reached blocks whose instructions have had their first visit, and the others.
    visited: EntitySet<Block>,
    unvisited: Vec<Block>,
    /// The values whose users have yet to see their facts.
    changed: Vec<Inst>,
    pub outbox: Vec<Message>,
}

/// The function that is being solved.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    pub m: &'a Module,
    pub id: GlobalId,
    pub body: &'a Body,
    pub shared: &'a Shared,
    /// Whether the body will stay as it is, so that nothing may be concluded from what it computes.
    pub is_opaque: bool,
}

impl Solver {
    pub fn fact(&self, value: Value) -> Fact {
        value.as_inst().map_or(Fact::Constant(value), |inst| self.values[inst])
    }

    /// The ways out of a block, unless it never runs.
    pub fn ways_from(&self, block: Block) -> Option<Ways> {
        self.reached.contains(block).then(|| self.ways[block])
    }

    /// Notes that a block may run, and says whether that is news.
    pub fn reach(&mut self, block: Block) -> bool {
        let is_news = self.reached.insert(block);
        self.unvisited.extend(is_news.then_some(block));
        is_news
    }

    /// Notes that a value may be as `fact` says, and says whether that is news.
    #[inline]
    pub fn widen(&mut self, m: &Module, inst: Inst, fact: Fact) -> bool {
        let (old, new) = (self.values[inst], self.values[inst].merge(m, fact));
        if new != old {
            self.values[inst] = new;
            self.changed.push(inst);
        }
        new != old
    }

    /// Follows all news to its end.
    pub fn run(&mut self, f: Subject<'_>) {
        self.values.resize(f.body.inst_count());
        loop {
            while let Some(inst) = self.changed.pop() {
                if self.visited.contains(f.body.block_of(inst)) {
                    f.body.uses(inst).for_each(|one| self.revisit(f, one));
                }
            }
            let Some(block) = self.unvisited.pop() else { return };
            self.visited.insert(block);
            // No user of these has been visited yet, but for phis, which look when their edge opens.
            for inst in f.body.insts(block).filter(|&inst| f.body.opcode(inst) != Opcode::Phi) {
                self.watch(f, inst);
                self.values[inst] = self.evaluate(f, inst);
                self.act(f, inst, None);
            }
        }
    }

    fn revisit(&mut self, f: Subject<'_>, Use { user, index }: Use) {
        let block = f.body.block_of(user);
        if f.body.opcode(user) == Opcode::Phi {
            let edge = f.body.predecessors(block)[index];
            if self.ways[edge.block].contains(edge.index) {
                self.widen(f.m, user, self.fact(f.body.operand(user, index)));
            }
        } else if self.visited.contains(block) {
            if self.values[user] != Fact::Varying {
                self.widen(f.m, user, self.evaluate(f, user));
            }
            self.act(f, user, Some(index));
        }
    }

    fn watch(&mut self, f: Subject<'_>, inst: Inst) {
        if let Some(id) = source_of(f, inst).filter(|&id| f.shared.facts[id] != Fact::Varying) {
            self.outbox.push(Message::Watch(id, inst));
        }
    }

    fn evaluate(&self, f: Subject<'_>, inst: Inst) -> Fact {
        let (m, opcode, operands) = (f.m, f.body.opcode(inst), f.body.operands(inst));
        if let Some(fact) = source_of(f, inst).map(|id| f.shared.facts[id]).filter(|&fact| fact != Fact::Varying) {
            return fact;
        }
        let may_fold = opcode.is_pure() || opcode == Opcode::Load || f.body.intrinsic(m, inst).is_some();
        if f.is_opaque || !may_fold || f.body.ty(inst) == Type::VOID {
            return Fact::Varying;
        }
        match (opcode, operands) {
            (Opcode::Select, &[condition, first, second]) => match self.fact(condition) {
                Fact::Unseen => Fact::Unseen,
                Fact::Constant(Value::TRUE) => self.fact(first),
                Fact::Constant(Value::FALSE) => self.fact(second),
                _ => self.fact(first).merge(m, self.fact(second)),
            },
            _ if operands.iter().any(|&operand| self.fact(operand) == Fact::Unseen) => Fact::Unseen,
            (Opcode::ExtractValue, &[whole, index]) if self.fact(whole).constant().is_none() => {
                m.as_u64(index).map_or(Fact::Varying, |index| self.fact(whole).field(m, index))
            }
            (Opcode::InsertValue, &[whole, field, index]) if self.is_partial_insertion(whole, field) => {
                let insert = |index| self.fact(whole).with_field(m, f.body.ty(inst), index, self.fact(field));
                m.as_u64(index).and_then(insert).unwrap_or(Fact::Varying)
            }
            _ => self.fold(f, inst).map_or(Fact::Varying, Fact::Constant),
        }
    }

    /// Whether inserting `field` gives a struct that is known in part.
    fn is_partial_insertion(&self, whole: Value, field: Value) -> bool {
        !matches!((self.fact(whole), self.fact(field).constant()), (Fact::Constant(_), Some(_)) | (Fact::Varying, None))
    }

    fn fold(&self, f: Subject<'_>, inst: Inst) -> Option<Value> {
        let (operands, known) = (f.body.operands(inst), |&operand: &Value| self.fact(operand).constant());
        // One operand decides only a few binary operations.
        let is_absorbing = matches!(f.body.opcode(inst), Opcode::And | Opcode::Or | Opcode::Mul);
        if !is_absorbing && operands.iter().any(|operand| known(operand).is_none()) {
            return None;
        }
        let operands: SmallVec<[Value; 4]> =
            operands.iter().map(|operand| known(operand).unwrap_or(*operand)).collect();
        fold_instruction(f.m, f.body, inst, &operands).filter(|value| value.is_constant())
    }

    /// Passes on what an instruction does with one of its operands, or with all.
    fn act(&mut self, f: Subject<'_>, inst: Inst, changed: Option<usize>) {
        let (opcode, operands) = (f.body.opcode(inst), f.body.operands(inst));
        let given = match (opcode, operands) {
            (Opcode::Ret, &[result]) => Some((f.id, result)),
            (Opcode::Store, &[value, pointer]) => pointer.as_global().map(|id| (id, value)),
            _ => None,
        };
        // A store to a function is no result of it.
        let is_followed = |&(id, _): &(GlobalId, Value)| {
            f.shared.facts[id] != Fact::Varying && (opcode == Opcode::Ret || f.m.global(id).variable().is_some())
        };
        if let Some((id, value)) = given.filter(is_followed) {
            self.outbox.push(Message::Gives(id, self.fact(value)));
        }
        if let Some(callee) = f.body.direct_callee(f.m, inst).filter(|&id| f.shared.awaits_calls.contains(id)) {
            self.pass_arguments(f, inst, callee, changed);
        }
        if opcode.is_terminator() {
            self.open_edges(f, inst);
        }
    }

    fn pass_arguments(&mut self, f: Subject<'_>, inst: Inst, callee: GlobalId, changed: Option<usize>) {
        let Some(call) = f.body.call(f.m, inst) else { return };
        let count = f.m.signature(call.site.function_type).map_or(0, |signature| signature.params.len());
        // What the call itself says of argument memory would not cover a global that took an argument's place.
        let hides_pointers = f.m.attr_data(call.site.attributes).memory() != MemoryEffects::ANY;
        self.outbox.extend(changed.is_none().then_some(Message::Calls(callee)));
        for operand in changed.map_or(1..count + 1, |index| index..(index + 1).min(count + 1)) {
            let argument = f.body.operand(inst, operand);
            let is_hidden = hides_pointers && f.m.scalar_type(f.body.type_of(f.m, argument)).is_pointer();
            let fact = if is_hidden { Fact::Varying } else { self.fact(argument) };
            self.outbox.push(Message::Passes(callee, Inst::new(operand - 1), fact));
        }
    }

    fn open_edges(&mut self, f: Subject<'_>, terminator: Inst) {
        let block = f.body.block_of(terminator);
        let old = self.ways[block];
        let new = match (old, self.ways_of(f, terminator)) {
            (Ways::None, new) => new,
            (_, new) if new == old || new == Ways::None => return,
            (Ways::All, _) => return,
            _ => Ways::All,
        };
        self.ways[block] = new;
        for (edge, _) in f.body.successors(block).iter().zip(0..).filter(|&(_, index)| new.contains(index)) {
            self.reach(edge.block);
            for phi in f.body.phis(edge.block) {
                let fact = self.fact(f.body.operand(phi, edge.index as usize));
                self.widen(f.m, phi, if f.is_opaque { Fact::Varying } else { fact });
            }
        }
    }

    fn ways_of(&self, f: Subject<'_>, terminator: Inst) -> Ways {
        let (opcode, operands) = (f.body.opcode(terminator), f.body.operands(terminator));
        match (opcode, operands.first().map(|&condition| self.fact(condition))) {
            (Opcode::Br | Opcode::Switch, Some(Fact::Unseen)) => Ways::None,
            (_, Some(Fact::Constant(key))) => {
                f.body.taken_edge(f.m, terminator, key).map_or(Ways::All, |index| Ways::Only(index as u32))
            }
            _ => Ways::All,
        }
    }
}

/// The function whose result, or the variable whose contents, an instruction gives.
#[inline]
fn source_of(f: Subject<'_>, inst: Inst) -> Option<GlobalId> {
    match f.body.opcode(inst) {
        _ if f.is_opaque => None,
        Opcode::Load => f.body.operand(inst, 0).as_global().filter(|&id| f.m.global(id).variable().is_some()),
        _ => f.body.direct_callee(f.m, inst),
    }
}
