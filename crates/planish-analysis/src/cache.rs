//! Memoised analyses of one function. Nothing is registered, and no pass says what it preserved: a result is reused
//! exactly while the body's edit counter stands where it did.

use std::any::{Any, TypeId, type_name};
use std::cell::RefCell;
use std::rc::Rc;

use planish_ir::{Body, Dominators, Module};
use smallvec::SmallVec;

/// Something computed from a function's body.
pub trait Analysis: Any {
    /// Whether the result depends on the blocks and edges alone, and so outlives edits to instructions.
    const SEES_ONLY_CFG: bool = false;

    /// Computes the result. Other analyses come from `analyses`.
    fn compute(m: &Module, body: &Body, analyses: &Analyses) -> Self;
}

impl Analysis for Dominators {
    const SEES_ONLY_CFG: bool = true;

    fn compute(_: &Module, body: &Body, _: &Analyses) -> Dominators {
        Dominators::new(body)
    }
}

struct Entry {
    id: TypeId,
    version: u64,
    result: Rc<dyn Any>,
}

/// The analyses computed so far for one body.
#[derive(Default)]
pub struct Analyses {
    entries: RefCell<SmallVec<[Entry; 4]>>,
    in_progress: RefCell<SmallVec<[(TypeId, &'static str); 4]>>,
}

impl Analyses {
    /// The result for the body as it is now. It is a snapshot: later edits do not change it.
    ///
    /// # Panics
    /// If analyses need each other, with the cycle in the message.
    pub fn get<A: Analysis>(&self, m: &Module, body: &Body) -> Rc<A> {
        let (id, version) = (TypeId::of::<A>(), if A::SEES_ONLY_CFG { body.cfg_version() } else { body.version() });
        let is_current = |entry: &&Entry| entry.id == id && entry.version == version;
        let known =
            self.entries.borrow().iter().find(is_current).and_then(|entry| entry.result.clone().downcast().ok());
        known.unwrap_or_else(|| {
            self.entries.borrow_mut().retain(|entry| entry.id != id);
            self.enter(id, type_name::<A>());
            let result = Rc::new(A::compute(m, body, self));
            self.in_progress.borrow_mut().pop();
            self.entries.borrow_mut().push(Entry { id, version, result: result.clone() });
            result
        })
    }

    fn enter(&self, id: TypeId, name: &'static str) {
        let mut stack = self.in_progress.borrow_mut();
        if let Some(start) = stack.iter().position(|entry| entry.0 == id) {
            let cycle: Vec<_> = stack[start..].iter().map(|entry| entry.1).chain([name]).collect();
            panic!("analyses need each other: {}", cycle.join(" -> "));
        }
        stack.push((id, name));
    }
}
