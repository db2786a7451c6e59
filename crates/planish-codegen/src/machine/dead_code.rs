//! The pass `machine-dce`. A selector may compute what it later folds into a user, and leave the rest to this.

use cranelift_entity::{EntitySet, SecondaryMap};
use smallvec::SmallVec;

use super::{MachineFunction, MachineInst, Register, Role};

impl MachineFunction {
    /// Removes the instructions that no effect or jump depends on.
    pub(crate) fn remove_dead_code(&mut self) {
        let needed = self.needed_registers();
        for insts in self.blocks.values_mut() {
            insts.retain(|inst| inst.role != Role::Value || inst.defs().any(|register| needed.contains(register)));
        }
    }

    fn needed_registers(&self) -> EntitySet<Register> {
        let mut writers = SecondaryMap::<Register, SmallVec<[&MachineInst; 1]>>::with_capacity(self.registers.len());
        let mut pending = Vec::new();
        for inst in self.insts() {
            match inst.role {
                Role::Value => inst.defs().for_each(|register| writers[register].push(inst)),
                Role::Effect | Role::Jump => pending.push(inst),
            }
        }
        let mut needed = EntitySet::with_capacity(self.registers.len());
        while let Some(inst) = pending.pop() {
            for register in inst.uses().filter(|&register| needed.insert(register)) {
                pending.extend(&writers[register]);
            }
        }
        needed
    }
}
