//! Constants that flow through arguments, results and local variables.
//!
//! Each function has a solver of its own. In a round, those that have news run in parallel and see the shared facts as
//! they were at its start. Their messages are then delivered in a fixed order.

use crate::attributes::with_memory_moved;
use planish_analysis::CallGraph;
use planish_ir::{
    AttrKind, AttrKinds, Block, Body, EntityRef, EntitySet, GlobalFinder, GlobalId, Inst, MemoryClass, Module, Opcode,
    Position, SecondaryMap, ThreadLocal, Type,
};
use planish_pass::{FunctionContext, ModuleContext, PassResult};
use rayon::prelude::*;
use smallvec::SmallVec;

use super::apply;
use super::fact::Fact;
use super::solver::{Message, Shared, Solver, Subject};
use crate::set_attributes;
use crate::signatures::SPECIAL;

/// Fewer functions than this are not worth waking another thread for.
const BATCH: usize = 8;

/// Propagates constants through the whole module.
///
/// `clean_up` is pipeline text for a module whose functions are already simplified. It runs on each one that changes, and
/// those that can learn nothing from others are passed over.
pub fn propagate_across_functions(cx: &mut ModuleContext<'_>, clean_up: Option<&str>) -> PassResult {
    let mut network = Network::new(cx.module, clean_up.is_none());
    while network.run_round(cx.module) {}
    let Network { shared, solvers, .. } = network;
    for id in cx.module.globals().to_vec() {
        settle_global(cx.module, id, shared.facts[id], solvers[id.index()].as_deref());
    }
    let applied = cx.sweep_functions(|cx| {
        let solver = solvers[cx.id.index()].as_ref().filter(|solver| solver.ways_from(Block::ENTRY).is_some());
        let Some(solver) = solver.filter(|_| !cx.has_attribute(AttrKind::OptimizeNone)) else { return Ok(()) };
        let version = cx.body.version();
        drop_idle_stores(cx, &shared);
        apply(cx, solver);
        clean_up.filter(|_| cx.body.version() != version).map_or(Ok(()), |passes| cx.run(passes))
    });
    solvers.into_par_iter().with_min_len(BATCH * BATCH).for_each(drop);
    applied.map(drop)
}

#[derive(Default)]
struct Network {
    shared: Shared,
    /// By the index of the function. One that is known to gain nothing has none.
    solvers: Vec<Option<Box<Solver>>>,
    /// The instructions that depend on each shared fact.
    watchers: SecondaryMap<GlobalId, SmallVec<[(GlobalId, Inst); 2]>>,
    due: Vec<GlobalId>,
    is_due: EntitySet<GlobalId>,
}

impl Network {
    fn new(m: &Module, solves_all: bool) -> Network {
        const OPAQUE: AttrKinds =
            AttrKinds::of(&[AttrKind::Naked, AttrKind::OptimizeNone, AttrKind::PresplitCoroutine]);
        let (graph, mut network) = (CallGraph::new(m), Network::default());
        for id in followed_variables(m, &graph) {
            network.shared.facts[id] =
                m.definitive_initializer(id).map_or(Fact::Varying, |it| portable(m, Fact::Constant(it)));
        }
        for id in m.defined_functions().filter(|&id| m.has_exact_definition(id) && graph.uses(id).calls > 0) {
            let global = m.global(id);
            if m.attr_data(global.attributes()).kinds(Position::Function).has_any(OPAQUE) {
                continue;
            }
            if m.signature(global.value_type).is_some_and(|signature| signature.result != Type::VOID) {
                network.shared.facts[id] = Fact::Unseen;
            }
            if global.linkage.is_local() && graph.uses(id).others == 0 {
                network.shared.awaits_calls.insert(id);
            }
        }
        let shared = &network.shared;
        let is_followed = |&id: &GlobalId| shared.facts[id] != Fact::Varying || shared.awaits_calls.contains(id);
        let can_learn = |id: &GlobalId| solves_all || is_followed(id) || graph.mentions(*id).iter().any(is_followed);
        let ids = (0..m.global_id_bound()).into_par_iter().with_min_len(BATCH * BATCH).map(GlobalId::new);
        let solver_of = |id| m.body(id).filter(|_| can_learn(&id)).map(|body| new_solver(m, shared, id, body));
        network.solvers = ids.map(solver_of).collect();
        for id in m.defined_functions() {
            if !network.shared.awaits_calls.contains(id) {
                network.tell(id, |solver| solver.reach(Block::ENTRY));
            }
        }
        network
    }

    /// Lets `news` update a function's solver, which is due to run if that says so.
    fn tell(&mut self, id: GlobalId, news: impl FnOnce(&mut Solver) -> bool) {
        if self.solvers[id.index()].as_deref_mut().is_some_and(news) && self.is_due.insert(id) {
            self.due.push(id);
        }
    }

    /// Runs the solvers that are due, and says whether there were any.
    fn run_round(&mut self, m: &Module) -> bool {
        let take = |id: GlobalId| Some((id, self.solvers[id.index()].take()?));
        let mut running: Vec<(GlobalId, Box<Solver>)> = self.due.drain(..).filter_map(take).collect();
        let solve = |(id, solver): &mut (GlobalId, Box<Solver>)| {
            let is_opaque = m.attr_data(m.global(*id).attributes()).has(AttrKind::OptimizeNone);
            let body = m.body(*id).expect("only a defined function has a solver");
            solver.run(Subject { m, id: *id, body, shared: &self.shared, is_opaque });
            (*id, std::mem::take(&mut solver.outbox))
        };
        let mail: Vec<_> = running.par_iter_mut().with_min_len(BATCH).map(solve).collect();
        for (id, solver) in running {
            self.is_due.remove(id);
            self.solvers[id.index()] = Some(solver);
        }
        let messages = || mail.iter().flat_map(|(sender, outbox)| outbox.iter().map(move |message| (*sender, message)));
        // Watchers go first, since they have not seen what this round changes.
        for (sender, message) in messages() {
            if let &Message::Watch(id, inst) = message {
                self.watchers[id].push((sender, inst));
            }
        }
        messages().for_each(|(_, message)| self.deliver(m, message));
        !mail.is_empty()
    }

    fn deliver(&mut self, m: &Module, message: &Message) {
        match *message {
            Message::Watch(..) => {}
            Message::Calls(id) => self.tell(id, |solver| solver.reach(Block::ENTRY)),
            Message::Passes(id, parameter, fact) => {
                self.tell(id, |solver| solver.widen(m, parameter, portable(m, fact)))
            }
            Message::Gives(id, fact) => {
                let new = self.shared.facts[id].merge(m, portable(m, fact));
                if std::mem::replace(&mut self.shared.facts[id], new) != new {
                    let watchers = std::mem::take(&mut self.watchers[id]);
                    watchers.iter().for_each(|&(watcher, inst)| self.tell(watcher, |it| it.widen(m, inst, new)));
                    self.watchers[id] = watchers;
                }
            }
        }
    }
}

/// A solver that knows nothing of the arguments that come from unseen calls.
fn new_solver(m: &Module, shared: &Shared, id: GlobalId, body: &Body) -> Box<Solver> {
    let (mut solver, attributes) = (Box::<Solver>::default(), m.attr_data(m.global(id).attributes()));
    for argument in body.arguments() {
        if !shared.awaits_calls.contains(id) || attributes.kinds(Position::Param(argument.index())).has_any(SPECIAL) {
            solver.widen(m, argument, Fact::Varying);
        }
    }
    solver
}

/// A fact as it holds in another function. The address of a thread-local variable depends on who asks.
fn portable(m: &Module, fact: Fact) -> Fact {
    let mut is_shared = true;
    if let Fact::Constant(value) | Fact::Partly(value) = fact {
        GlobalFinder::default().find(m, value, &mut |id| is_shared &= m.global(id).thread_local == ThreadLocal::No);
    }
    if is_shared { fact } else { Fact::Varying }
}

/// The variable that `inst` plainly loads or stores as a whole.
fn accessed_variable(m: &Module, body: &Body, inst: Inst) -> Option<GlobalId> {
    let (value, pointer) = match (body.opcode(inst), body.operands(inst)) {
        (Opcode::Load, &[pointer]) => (inst.into(), pointer),
        (Opcode::Store, &[value, pointer]) => (value, pointer),
        _ => return None,
    };
    let is_whole = |&id: &GlobalId| m.global(id).value_type == body.type_of(m, value);
    pointer.as_global().filter(|id| is_whole(id) && body.operation(inst).access().is_plain())
}

/// The local scalars that are mentioned by nothing but plain loads and stores.
fn followed_variables(m: &Module, graph: &CallGraph) -> Vec<GlobalId> {
    let is_candidate = |&id: &GlobalId| {
        crate::globals::is_local_variable(m, id)
            && crate::globals::may_gain_initializer(m, id)
            && !m.global(id).value_type.is_aggregate()
            && graph.uses(id).calls == 0
    };
    let mut candidates: Vec<GlobalId> = m.globals().iter().copied().filter(is_candidate).collect();
    if candidates.is_empty() {
        return candidates;
    }
    let users = m.globals().par_iter().with_min_len(BATCH).filter(|&&id| graph.mentions(id).iter().any(is_candidate));
    let accessed: Vec<GlobalId> = users
        .filter_map(|&id| m.body(id))
        .flat_map_iter(|body| body.all_insts().filter_map(|inst| accessed_variable(m, body, inst)))
        .collect();
    let mut accesses = SecondaryMap::<GlobalId, u32>::new();
    accessed.into_iter().for_each(|id| accesses[id] += 1);
    candidates.retain(|&id| accesses[id] == graph.uses(id).others);
    candidates
}

/// Brings a global's own definition into line with what is about to happen to the code.
fn settle_global(m: &mut Module, id: GlobalId, fact: Fact, solver: Option<&Solver>) {
    if let (Some(constant), Some(variable)) = (fact.constant(), m.global_mut(id).variable_mut()) {
        variable.initializer = Some(constant);
    }
    let (Some(solver), Some(body)) = (solver, m.body(id)) else { return };
    let becomes_address =
        |it: Inst| m.scalar_type(body.ty(it)).is_pointer() && solver.fact(it.into()).constant().is_some();
    if body.arguments().any(becomes_address) {
        set_attributes(
            m,
            id,
            with_memory_moved(m, m.global(id).attributes(), MemoryClass::Argument, MemoryClass::Other),
        );
    }
}

/// Erases the stores to variables that always hold one constant.
fn drop_idle_stores(cx: &mut FunctionContext<'_>, shared: &Shared) {
    let (m, body) = (cx.module, &mut *cx.body);
    let is_settled = |id: GlobalId| shared.facts[id].constant().is_some();
    if body.mentions(m).others.iter().any(|&id| is_settled(id)) {
        let is_idle = |&inst: &Inst| {
            body.opcode(inst) == Opcode::Store && accessed_variable(m, body, inst).is_some_and(is_settled)
        };
        Vec::from_iter(body.all_insts().filter(is_idle)).into_iter().for_each(|store| body.erase(store));
    }
}
