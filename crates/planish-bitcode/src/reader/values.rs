//! The numbering of values: the module's globals and constants, then a function's own.

use planish_ir::Value;

/// The values defined so far. A function's table continues that of its module.
#[derive(Default)]
pub struct ValueTable<'a> {
    outer: &'a [Value],
    outer_depths: &'a [u16],
    pub own: Vec<Value>,
    /// How deeply the constants among `own` nest. It ends with the last constant.
    pub depths: Vec<u16>,
}

impl<'a> ValueTable<'a> {
    /// An empty table that continues this one, which must be a module's.
    pub fn continued(&'a self) -> Self {
        Self { outer: &self.own, outer_depths: &self.depths, ..Self::default() }
    }

    /// The id of the first of `own`.
    #[inline]
    pub fn first_id(&self) -> usize {
        self.outer.len()
    }

    /// The id of the next value to be defined.
    #[inline]
    pub fn next_id(&self) -> u32 {
        (self.outer.len() + self.own.len()) as u32
    }

    #[inline]
    pub fn get(&self, id: u64) -> Option<Value> {
        let id = usize::try_from(id).ok()?;
        match id.checked_sub(self.outer.len()) {
            Some(index) => self.own.get(index).copied(),
            None => Some(self.outer[id]),
        }
    }

    pub fn depth(&self, id: usize) -> u16 {
        let depth = id.checked_sub(self.outer.len()).map_or(self.outer_depths.get(id), |index| self.depths.get(index));
        depth.copied().unwrap_or(0)
    }
}
