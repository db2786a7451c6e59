//! Random choices, for both generators.

use fastrand::Rng;

/// Something that makes its choices with one seeded generator.
pub trait Chooses {
    fn rng(&mut self) -> &mut Rng;

    fn one_in(&mut self, odds: usize) -> bool {
        self.rng().usize(..odds) == 0
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng().usize(..choices.len())].clone()
    }
}

/// One of the choices, with a liking for the last.
pub fn pick_recent<T: Clone>(rng: &mut Rng, choices: &[T]) -> Option<T> {
    let mut index = || rng.usize(..choices.len().max(1));
    choices.get(index().max(index())).cloned()
}
