//! Which globals mention and call which, and the bottom-up order of functions that follows from it.

use planish_ir::{EntityRef, GlobalFinder, GlobalId, Mentions, Module, SecondaryMap, Type};
use rayon::prelude::*;

/// How many globals are worth a task.
const CHUNK: usize = 256;

/// Where one global's part of the graph's list is: the callees of its direct calls, then its other mentions.
#[derive(Clone, Copy, Default)]
struct Span {
    start: u32,
    end_of_calls: u32,
    end: u32,
}

/// How often the module mentions a global.
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub struct UseCount {
    /// Direct calls with the function's own signature.
    pub calls: u32,
    /// All other mentions. Several within one composite constant may count as one.
    pub others: u32,
}

/// The calls and references among a module's globals, as of one moment.
#[derive(Default)]
pub struct CallGraph {
    mentioned: Vec<GlobalId>,
    spans: SecondaryMap<GlobalId, Span>,
    uses: SecondaryMap<GlobalId, UseCount>,
}

impl CallGraph {
    /// Gathers what all definitions mention, in parallel. Bodies that have not remembered theirs are scanned.
    pub fn new(m: &Module) -> CallGraph {
        let parts: Vec<_> = m.globals().par_chunks(CHUNK).map(|ids| mentions_of(m, ids)).collect();
        let mut graph = CallGraph::default();
        graph.mentioned.reserve_exact(parts.iter().map(|(list, _)| list.len()).sum());
        graph.spans.resize(m.global_id_bound());
        graph.uses.resize(m.global_id_bound());
        for (ids, (list, ends)) in m.globals().chunks(CHUNK).zip(parts) {
            let (base, mut start) = (graph.mentioned.len(), 0);
            for (&id, [end_of_calls, end]) in ids.iter().zip(ends) {
                list[start..end_of_calls].iter().for_each(|&callee| graph.uses[callee].calls += 1);
                list[end_of_calls..end].iter().for_each(|&other| graph.uses[other].others += 1);
                let at = |place| (base + place) as u32;
                graph.spans[id] = Span { start: at(start), end_of_calls: at(end_of_calls), end: at(end) };
                start = end;
            }
            graph.mentioned.extend(list);
        }
        graph
    }

    /// Every global that a definition mentions, with repeats.
    pub fn mentions(&self, id: GlobalId) -> &[GlobalId] {
        &self.mentioned[self.spans[id].start as usize..self.spans[id].end as usize]
    }

    /// The callee of each direct call in a function.
    pub fn callees(&self, id: GlobalId) -> &[GlobalId] {
        &self.mentioned[self.spans[id].start as usize..self.spans[id].end_of_calls as usize]
    }

    /// How often a global is mentioned.
    pub fn uses(&self, id: GlobalId) -> UseCount {
        self.uses[id]
    }

    /// The defined functions, callees first. Functions whose address is taken come before those that take it where
    /// cycles allow, since a call through that address may become direct.
    pub fn bottom_up(&self, m: &Module) -> Components {
        let by_reference = Components::new(m.global_id_bound(), m.globals().iter().copied(), |id| self.mentions(id));
        let mut order = Components::new(m.global_id_bound(), by_reference.order.into_iter(), |id| self.callees(id));
        order.order.retain(|&id| m.global(id).function().is_some() && !m.global(id).is_declaration());
        order
    }
}

/// What some globals mention, as one list, and where the direct calls and all mentions of each end in it.
fn mentions_of(m: &Module, ids: &[GlobalId]) -> (Vec<GlobalId>, Vec<[usize; 2]>) {
    let (mut list, mut finder) = (Vec::new(), GlobalFinder::default());
    let is_direct =
        |call: &&(GlobalId, Type)| m.global(call.0).value_type == call.1 && m.global(call.0).function().is_some();
    let add = |&id: &GlobalId| {
        let (body, start) = (m.body(id), list.len());
        let Mentions { calls, others } = &*body.map(|body| body.mentions(m)).unwrap_or_default();
        list.extend(calls.iter().filter(is_direct).map(|call| call.0));
        let end_of_calls = list.len();
        if end_of_calls - start < calls.len() {
            list.extend(calls.iter().filter(|call| !is_direct(call)).map(|call| call.0));
        }
        list.extend_from_slice(others);
        finder.reset();
        for constant in m.global(id).constants().chain(body.and_then(|body| body.personality)) {
            finder.find(m, constant, &mut |found| list.push(found));
        }
        [end_of_calls, list.len()]
    };
    let ends = ids.iter().map(add).collect();
    (list, ends)
}

/// The strongly connected components of a graph of globals.
pub struct Components {
    /// The globals, component by component with successors first, and within one in depth-first post-order.
    pub order: Vec<GlobalId>,
    component: Vec<u32>,
}

const UNSEEN: u32 = 0;

impl Components {
    /// Tarjan's algorithm, on a stack of its own.
    fn new<'g>(
        bound: usize,
        roots: impl Iterator<Item = GlobalId>,
        successors: impl Fn(GlobalId) -> &'g [GlobalId],
    ) -> Components {
        // A global's entry is its visit number while its component is open, and after that the component's number,
        // counted down from the top so that it never lowers anyone's `low`.
        let mut found = Components { order: Vec::new(), component: vec![UNSEEN; bound] };
        let (mut visits, mut components) = (0, u32::MAX);
        let (mut path, mut finished) = (Vec::new(), Vec::new());
        for root in roots {
            let mut entering = Some(root).filter(|root| found.component[root.index()] == UNSEEN);
            loop {
                if let Some(id) = entering.take() {
                    visits += 1;
                    found.component[id.index()] = visits;
                    path.push((id, visits, finished.len(), successors(id).iter()));
                }
                let Some((id, low, first_member, rest)) = path.last_mut() else { break };
                if let Some(&next) = rest.next() {
                    match found.component[next.index()] {
                        UNSEEN => entering = Some(next),
                        number => *low = number.min(*low),
                    }
                    continue;
                }
                let (id, low, first_member) = (*id, *low, *first_member);
                finished.push(id);
                path.pop();
                if low == found.component[id.index()] {
                    finished[first_member..].iter().for_each(|member| found.component[member.index()] = components);
                    found.order.extend(finished.drain(first_member..));
                    components -= 1;
                } else if let Some((_, parent_low, ..)) = path.last_mut() {
                    *parent_low = low.min(*parent_low);
                }
            }
        }
        found
    }

    /// Whether two globals are in one component.
    pub fn are_together(&self, first: GlobalId, second: GlobalId) -> bool {
        let component = |id: GlobalId| self.component.get(id.index());
        first == second || component(first).is_some_and(|one| Some(one) == component(second))
    }

    /// The members of each component, in order.
    pub fn groups(&self) -> impl Iterator<Item = &[GlobalId]> {
        self.order.chunk_by(|&first, &second| self.are_together(first, second))
    }
}
