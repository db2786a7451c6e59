//! A vector that many threads append to at once.

/// Reading from a concurrent vector takes several times the work of reading from a plain one. So whenever one thread has
/// the vector to itself, [`SharedVec::settle`] moves what has been appended into a plain one.
pub(crate) struct SharedVec<T> {
    settled: Vec<T>,
    recent: Box<boxcar::Vec<T>>,
}

impl<T> Default for SharedVec<T> {
    fn default() -> Self {
        SharedVec { settled: Vec::new(), recent: Box::default() }
    }
}

impl<T> SharedVec<T> {
    #[inline]
    pub fn get(&self, index: usize) -> &T {
        self.settled.get(index).unwrap_or_else(|| self.get_recent(index))
    }

    #[inline(never)]
    fn get_recent(&self, index: usize) -> &T {
        &self.recent[index - self.settled.len()]
    }

    pub fn len(&self) -> usize {
        self.settled.len() + self.recent.count()
    }

    /// Appends a value, and gives its index.
    pub fn push(&self, value: T) -> usize {
        self.settled.len() + self.recent.push(value)
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.settled.iter().chain(self.recent.iter().map(|(_, value)| value))
    }

    /// All values, which this moves into the plain vector.
    #[inline]
    pub fn settle(&mut self) -> &mut [T] {
        if !self.recent.is_empty() {
            self.settled.reserve(self.recent.count());
            self.settled.extend(std::mem::take(&mut *self.recent));
        }
        &mut self.settled
    }

    pub fn get_mut(&mut self, index: usize) -> &mut T {
        match index.checked_sub(self.settled.len()) {
            Some(position) => self.recent.get_mut(position).expect("the index is in bounds"),
            None => &mut self.settled[index],
        }
    }
}
