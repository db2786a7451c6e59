//! Working memory that a thread keeps from one function to the next.

use std::any::Any;

/// Spare values, found by their type.
#[derive(Default)]
pub(crate) struct Scratch {
    spare: Vec<Box<dyn Any + Send>>,
}

impl Scratch {
    pub fn take<T: Any + Send + Default>(&mut self) -> Box<T> {
        let found = self.spare.iter().rposition(|spare| spare.is::<T>()).map(|index| self.spare.swap_remove(index));
        found.and_then(|spare| spare.downcast().ok()).unwrap_or_default()
    }

    pub fn give_back<T: Any + Send>(&mut self, spare: Box<T>) {
        self.spare.push(spare);
    }
}
