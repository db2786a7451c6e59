//! That each operand exists where it is used.

use planish_ir::{Block, Constant, Inst, Opcode, Type, Use, Value};

use super::BodyChecker;
use crate::report::Verdict;

impl BodyChecker<'_, '_> {
    /// Checks the operands of `user`, and leaves their types in `types`.
    #[inline]
    pub(super) fn check_operands(&mut self, block: Block, user: Inst, types: &mut Vec<Type>) -> Verdict {
        let body = self.body;
        let is_phi = body.opcode(user) == Opcode::Phi;
        types.clear();
        for (index, &operand) in body.operands(user).iter().enumerate() {
            let Some(definition) = operand.as_inst() else {
                if operand.as_small_int().is_none() {
                    self.check_constant_operand(Use { user, index }, operand)?;
                }
                types.push(self.m.constant_type(operand));
                continue;
            };
            ensure!(body.is_live(definition), "operand {index} is an instruction that is in no block");
            let home = body.block_of(definition);
            let is_plainly_before = match home == block {
                true => !is_phi && body.comes_before(definition, user),
                false => home == Block::ENTRY && !body.opcode(definition).is_terminator(),
            };
            if !is_plainly_before {
                self.check_dominance(Use { user, index }, definition)?;
            }
            types.push(body.ty(definition));
        }
        Ok(())
    }

    fn check_dominance(&self, place: Use, definition: Inst) -> Verdict {
        let (body, index) = (self.body, place.index);
        // Without one entry for each edge, a phi's operand belongs to none.
        let is_adrift = || index >= body.predecessors(body.block_of(place.user)).len();
        if (body.opcode(place.user) == Opcode::Phi && is_adrift())
            || self.dominators().is_available_for(body, definition.into(), place)
            || self.is_metadata_argument(place)
        {
            return Ok(());
        }
        ensure!(definition != place.user, "only a phi can use its own result");
        refuse!("the definition of operand {index} does not dominate this use");
    }

    /// Whether the operand is only wrapped in metadata, which does not need its value.
    fn is_metadata_argument(&self, Use { user, index }: Use) -> bool {
        let signature = self.body.call(self.m, user).and_then(|call| self.m.signature(call.site.function_type));
        signature.is_some_and(|signature| signature.params.get(index.wrapping_sub(1)) == Some(&Type::METADATA))
    }

    #[inline]
    fn check_constant_operand(&mut self, place: Use, operand: Value) -> Verdict {
        if self.body.opcode(place.user).is_call() && self.is_exempt_in_call(place, operand) {
            return Ok(());
        }
        self.checker.check_constant(operand)
    }

    /// Whether this is one of the things that only a call can use, in a place that the call's own rules check.
    fn is_exempt_in_call(&mut self, Use { user, index }: Use, operand: Value) -> bool {
        let m = self.m;
        if let Some(id) = operand.as_global() {
            let global = m.global(id);
            let is_attached_call = || {
                let mut bundles = self.body.call(m, user).into_iter().flat_map(|call| call.bundles());
                bundles.any(|(tag, inputs)| m.bytes(tag) == b"clang.arc.attachedcall" && inputs == [operand])
            };
            return global.has_reserved_name()
                && global.function().is_some()
                && global.is_live()
                && (index == 0 || is_attached_call());
        }
        match m.constant_data(operand) {
            Some(Constant::InlineAsm(_)) => index == 0,
            Some(&Constant::Metadata(md)) => {
                self.checker.visit_node(md);
                true
            }
            _ => false,
        }
    }
}
