//! Constant expressions that LLVM has removed become instructions.

use planish_ir::{Body, Builder, Constant, Inst, Module, Opcode, Operation, Type, Value};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::Error;

fn removed_opcode(constant: &Constant) -> Option<Opcode> {
    let Constant::Expr(expr) = constant else { return None };
    Some(expr.operation.opcode).filter(|opcode| !opcode.can_be_constant())
}

pub(super) fn upgrade(m: &mut Module) -> Result<(), Error> {
    if !m.all_constants().any(|constant| removed_opcode(constant).is_some()) {
        return Ok(());
    }
    let mut expander = Expander::default();
    for global in m.globals().iter().map(|&id| m.global(id)) {
        if let Some(opcode) = global.constants().find_map(|constant| expander.find_removed(m, constant)) {
            return Err(Error::RemovedExpression { global: m.text(global.name()).into_owned(), opcode: opcode.name() });
        }
    }
    m.with_bodies(|m, bodies| {
        bodies.par_iter_mut().for_each_init(Expander::default, |expander, (_, body)| expander.expand_body(m, body));
    });
    Ok(())
}

/// Recurses over constants, whose depth the readers bound.
#[derive(Default)]
struct Expander {
    removed: FxHashMap<Value, Option<Opcode>>,
    /// What stands for a constant just before an instruction. Two edges from one block must give a phi the same value.
    expanded: FxHashMap<(Value, Inst), Value>,
}

impl Expander {
    fn find_removed(&mut self, m: &Module, value: Value) -> Option<Opcode> {
        let constant = m.constant_data(value).filter(|constant| constant.parts().next().is_some())?;
        if let Some(&known) = self.removed.get(&value) {
            return known;
        }
        let found = removed_opcode(constant).or_else(|| constant.parts().find_map(|part| self.find_removed(m, part)));
        self.removed.insert(value, found);
        found
    }

    fn expand_body(&mut self, m: &Module, body: &mut Body) {
        self.expanded.clear();
        for inst in body.all_insts().collect::<Vec<_>>() {
            for index in 0..body.operands(inst).len() {
                let operand = body.operand(inst, index);
                if self.find_removed(m, operand).is_some() {
                    let place = match body.opcode(inst) {
                        Opcode::Phi => body.terminator(body.predecessors(body.block_of(inst))[index].block),
                        _ => inst,
                    };
                    let value = self.expand(&mut body.before(m, place), place, operand);
                    body.set_operand(inst, index, value);
                }
            }
            body.retain_records(inst, |record| {
                let lost = record.values_mut().filter(|value| self.find_removed(m, **value).is_some());
                lost.for_each(|value| *value = m.poison(m.constant_type(*value)));
                true
            });
        }
    }

    fn expand(&mut self, builder: &mut Builder, place: Inst, value: Value) -> Value {
        let m = builder.module;
        let Some(constant) = self.find_removed(m, value).and(m.constant_data(value)) else { return value };
        if let Some(&known) = self.expanded.get(&(value, place)) {
            return known;
        }
        let parts: Vec<Value> = constant.parts().map(|part| self.expand(builder, place, part)).collect();
        let ty = m.constant_type(value);
        let result = match constant {
            Constant::Expr(expr) => builder.emit(expr.operation, &parts).into(),
            Constant::Aggregate(_) => assemble(builder, ty, &parts),
            Constant::Splat(_) => {
                let operands = [assemble(builder, ty, &parts), m.poison(ty), m.zero(m.with_scalar_type(ty, Type::I32))];
                builder.emit(Operation::new(Opcode::ShuffleVector, ty), &operands).into()
            }
            _ => value,
        };
        self.expanded.insert((value, place), result);
        result
    }
}

/// A struct, array or vector that starts with these elements.
fn assemble(builder: &mut Builder, ty: Type, elements: &[Value]) -> Value {
    let m = builder.module;
    let operation = Operation::new(if ty.is_vector() { Opcode::InsertElement } else { Opcode::InsertValue }, ty);
    let insert = |whole, (&element, index)| builder.emit(operation, &[whole, element, m.field_index(index)]).into();
    elements.iter().zip(0..).fold(m.poison(ty), insert)
}
