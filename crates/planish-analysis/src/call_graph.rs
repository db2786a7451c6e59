//! Which globals mention and call which, and the bottom-up order of functions that follows from it.

use planish_ir::{Body, EntityRef, GlobalFinder, GlobalId, Module, SecondaryMap};
use rayon::prelude::*;

/// The globals that one global's definition mentions, in the order of mention and with repeats.
#[derive(Clone, Default)]
struct Mentions {
    globals: Box<[GlobalId]>,
    /// The first so many are the callees of direct calls.
    call_count: usize,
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
pub struct CallGraph {
    mentions: Vec<Mentions>,
    uses: SecondaryMap<GlobalId, UseCount>,
}

impl CallGraph {
    /// Scans all definitions, in parallel.
    pub fn new(m: &Module) -> CallGraph {
        let ids = (0..m.global_id_bound()).into_par_iter().with_min_len(64).map(GlobalId::new);
        let mentions: Vec<_> = ids.map_init(Scanner::default, |scanner, id| scanner.scan(m, id)).collect();
        let mut uses = SecondaryMap::<GlobalId, UseCount>::with_capacity(mentions.len());
        for Mentions { globals, call_count } in &mentions {
            globals[..*call_count].iter().for_each(|&callee| uses[callee].calls += 1);
            globals[*call_count..].iter().for_each(|&other| uses[other].others += 1);
        }
        CallGraph { mentions, uses }
    }

    /// Every global that a definition mentions.
    pub fn mentions(&self, id: GlobalId) -> &[GlobalId] {
        self.mentions.get(id.index()).map_or(&[], |mentions| &mentions.globals)
    }

    /// The callee of each direct call in a function.
    pub fn callees(&self, id: GlobalId) -> &[GlobalId] {
        self.mentions.get(id.index()).map_or(&[], |mentions| &mentions.globals[..mentions.call_count])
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

#[derive(Default)]
struct Scanner {
    finder: GlobalFinder,
    calls: Vec<GlobalId>,
    others: Vec<GlobalId>,
}

impl Scanner {
    fn scan(&mut self, m: &Module, id: GlobalId) -> Mentions {
        if !m.global(id).is_live() {
            return Mentions::default();
        }
        self.finder.reset();
        for constant in m.global(id).constants().chain(m.body(id).and_then(|body| body.personality)) {
            self.finder.find(m, constant, &mut |found| self.others.push(found));
        }
        m.body(id).inspect(|body| self.scan_body(m, body));
        let call_count = self.calls.len();
        Mentions { globals: self.calls.drain(..).chain(self.others.drain(..)).collect(), call_count }
    }

    fn scan_body(&mut self, m: &Module, body: &Body) {
        for inst in body.all_insts() {
            let callee = body.direct_callee(m, inst);
            self.calls.extend(callee);
            for &operand in &body.operands(inst)[usize::from(callee.is_some())..] {
                self.finder.find(m, operand, &mut |found| self.others.push(found));
            }
        }
    }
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
