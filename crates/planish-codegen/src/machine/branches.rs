//! The pass `fold-branches`, which lets control fall through where it can.

use super::{MachineBlock, MachineFunction, MachineInst};

impl MachineFunction {
    /// Removes jumps to the next block, turning a condition round where that makes one.
    pub(crate) fn fold_branches(&mut self) {
        for pair in self.layout.windows(2) {
            fall_through(&mut self.blocks[pair[0]], pair[1]);
        }
    }
}

fn fall_through(insts: &mut Vec<MachineInst>, next: MachineBlock) {
    if let [.., first, second] = &mut insts[..]
        && first.destination() == Some(next)
        && second.destination().is_some()
        && let (Some(guard), None) = (&mut first.guard, second.guard)
    {
        guard.expected = !guard.expected;
        std::mem::swap(&mut first.operands, &mut second.operands);
    }
    while insts.pop_if(|last| last.destination() == Some(next)).is_some() {}
}
