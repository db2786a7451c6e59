//! The limit on the searches through memory accesses that one pass makes in one function.

use planish_ir::Opcode;

/// What passing an instruction that may touch memory costs. Any other instruction costs 1.
const ACCESS_WORK: usize = 4;
const EDGE_WORK: usize = 6;
/// The work that all searches may do in any function, and the work that each instruction adds to it.
const BASE_WORK: usize = 5000;
const WORK_PER_INSTRUCTION: usize = 40;

/// The work that is left to the current search, and to those after it.
#[derive(Default)]
pub(crate) struct Budget {
    current: usize,
    later: usize,
}

impl Budget {
    /// What each search may do whatever the others took, so that what is near is always found.
    pub const NEARBY: usize = 48;

    pub fn for_function(size: usize) -> Budget {
        Budget { current: 0, later: BASE_WORK + WORK_PER_INSTRUCTION * size }
    }

    /// Starts a search that may do up to `work`.
    #[inline]
    pub fn begin(&mut self, work: usize) {
        let available = self.later + self.current + Budget::NEARBY;
        self.current = available.min(work);
        self.later = available - self.current;
    }

    /// Pays for an instruction, and says whether it may touch memory or leave the function. `None` if the search must end.
    #[inline]
    pub fn pass(&mut self, opcode: Opcode) -> Option<bool> {
        let is_inert = opcode.is_pure() || matches!(opcode, Opcode::Br | Opcode::Switch | Opcode::Phi | Opcode::Alloca);
        self.current = self.current.checked_sub(if is_inert { 1 } else { ACCESS_WORK })?;
        Some(!is_inert)
    }

    /// Pays for edges. A search ends at once at a join or fork that is too wide for it.
    #[inline]
    pub fn pass_edges(&mut self, count: usize) -> Option<()> {
        self.current = self.current.checked_sub(EDGE_WORK * count)?;
        Some(())
    }
}
