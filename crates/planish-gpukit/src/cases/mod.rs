//! For each kernel, inputs and the results that a CPU computes from them.

mod algebra;
mod cooperative;
mod integers;
mod numeric;

use std::ops::Range;

use crate::Case;

/// How much work the cases are.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Size {
    /// A few blocks, for the interpreter.
    Small,
    /// Enough to time on a GPU.
    Large,
}

/// A file of kernels.
pub struct Source {
    /// Its name, without `.cu`.
    pub name: &'static str,
    cases: &'static [fn(&mut Inputs) -> Case],
}

/// All files of kernels.
pub const SOURCES: [Source; 4] = [
    Source { name: "algebra", cases: algebra::CASES },
    Source { name: "cooperative", cases: cooperative::CASES },
    Source { name: "integers", cases: integers::CASES },
    Source { name: "numeric", cases: numeric::CASES },
];

impl Source {
    /// One case for each of its kernels. They are the same every time.
    pub fn cases(&self, size: Size) -> impl ExactSizeIterator<Item = Case> + use<> {
        self.cases.iter().map(move |case| case(&mut Inputs { size, random: fastrand::Rng::with_seed(1) }))
    }
}

struct Inputs {
    size: Size,
    random: fastrand::Rng,
}

impl Inputs {
    fn size(&self, small: usize, large: usize) -> usize {
        if self.size == Size::Small { small } else { large }
    }

    /// Multiples of 1/16 from -2 to 2. Their products add up exactly, in whatever order.
    fn floats(&mut self, count: usize) -> Vec<f32> {
        self.integers::<i8>(count, -32..32).into_iter().map(|number| f32::from(number) / 16.0).collect()
    }

    fn doubles(&mut self, count: usize, range: Range<f64>) -> Vec<f64> {
        tabulate(count, |_| range.start + self.random.f64() * (range.end - range.start))
    }

    fn integers<T: TryFrom<i64>>(&mut self, count: usize, range: Range<i64>) -> Vec<T> {
        tabulate(count, |_| T::try_from(self.random.i64(range.clone())).ok().expect("the range suits the type"))
    }

    /// Where each of `count` lists of up to 8 entries starts, and where the last ends.
    fn list_starts(&mut self, count: usize) -> Vec<i32> {
        let mut starts = vec![0];
        (0..count).for_each(|list| starts.push(starts[list] + self.random.i32(0..=8)));
        starts
    }
}

fn tabulate<T>(count: usize, entry: impl FnMut(usize) -> T) -> Vec<T> {
    (0..count).map(entry).collect()
}

fn dot(left: &[f32], right: &[f32]) -> f32 {
    left.iter().zip(right).map(|(left, right)| left * right).sum()
}
