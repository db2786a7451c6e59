//! `infer-address-spaces`: an access through a generic pointer is slower than one that names its memory.
//!
//! Each derived pointer whose sources all lie in one space gets a twin in that space, and becomes a cast of its twin.
//! Users that can take any space then look through the casts, and the casts that nothing else needs are erased.

use planish_analysis::{FunctionView, Transfer};
use planish_ir::{Body, CallSite, GlobalId, Inst, Module, Opcode, Operation, Type, Value};
use planish_pass::FunctionContext;
use planish_scalar::dead_code::erase_if_dead;
use smallvec::SmallVec;

use crate::origins::{Origin, Sources, find_origins, pointer_inputs};
use crate::spaces::{CONSTANT, GENERIC, GLOBAL, LOCAL, SHARED, cast_and_back, nvvm_intrinsic, pointer_position};

/// Makes accesses use pointers to global, shared, constant or local memory where all that they may touch lies there.
pub fn infer_address_spaces(cx: &mut FunctionContext<'_>) {
    let (m, body) = (cx.module, &mut *cx.body);
    if !m.target().is_nvptx() {
        return;
    }
    // Unreachable code may define a pointer by itself.
    if body.block_count() > 1 {
        body.delete_unreachable_blocks(m);
    }
    let first_new = body.inst_count();
    cast_allocas(m, body);
    let origins = find_origins(body, &Spaces { m, body });
    let inferred = |inst| if let Origin::Only(space) = origins[inst] { Some((inst, space)) } else { None };
    let derived: Vec<(Inst, u32)> = body.all_insts().filter_map(inferred).collect();
    let twins = make_twins(m, body, &derived);
    twins.into_iter().for_each(|twin| narrow_inputs(m, body, twin));

    for inst in body.all_insts().collect::<Vec<_>>() {
        if body.is_live(inst) {
            narrow_user(m, cx.id, body, inst);
        }
    }
    let is_ours = |inst: Inst| inst.as_u32() as usize >= first_new || body.opcode(inst) == Opcode::AddrSpaceCast;
    for inst in body.all_insts().filter(|&inst| is_ours(inst)).collect::<Vec<_>>() {
        if body.is_live(inst) {
            undo_round_trip(m, body, inst);
            erase_if_dead(m, body, inst.into());
        }
    }
}

struct Spaces<'a> {
    m: &'a Module,
    body: &'a Body,
}

impl Sources for Spaces<'_> {
    type Kind = u32;

    fn inputs(&self, inst: Inst) -> Option<&[Value]> {
        pointer_inputs(self.body, inst).filter(|_| self.body.ty(inst) == Type::PTR)
    }

    fn kind(&self, source: Value) -> Option<u32> {
        Some(specific(self.m, self.body, source)?.1)
    }
}

/// The pointer that a generic one is a cast of, and its space.
fn specific(m: &Module, body: &Body, generic: Value) -> Option<(Value, u32)> {
    let source = match generic.as_inst() {
        _ if body.type_of(m, generic) != Type::PTR => return None,
        Some(_) => body.operand(body.defined_by(generic, Opcode::AddrSpaceCast)?, 0),
        None => specific_constant(m, generic)?,
    };
    let space = body.type_of(m, source).address_space()?;
    [GLOBAL, SHARED, CONSTANT, LOCAL].contains(&space).then_some((source, space))
}

fn specific_constant(m: &Module, generic: Value) -> Option<Value> {
    let expr = m.as_expr(generic)?;
    match expr.operation.opcode {
        Opcode::AddrSpaceCast => Some(expr.operands[0]),
        Opcode::GetElementPtr => {
            let mut operands = SmallVec::<[Value; 4]>::from_slice(&expr.operands);
            operands[0] = specific_constant(m, operands[0])?;
            Some(m.expr(retyped(expr.operation, m.constant_type(operands[0])), &operands))
        }
        _ => None,
    }
}

fn retyped(mut operation: Operation, ty: Type) -> Operation {
    operation.ty = ty;
    operation
}

/// Casts each alloca to local memory and back.
fn cast_allocas(m: &Module, body: &mut Body) {
    let is_generic_alloca = |&inst: &Inst| body.opcode(inst) == Opcode::Alloca && body.ty(inst) == Type::PTR;
    let mut place = None;
    // Going backwards finds the end of each run of allocas once.
    for alloca in body.all_insts().filter(is_generic_alloca).collect::<Vec<_>>().into_iter().rev() {
        let next = body.next_inst(alloca).expect("a block has a terminator");
        let next = place.filter(|_| body.opcode(next) == Opcode::Alloca && body.ty(next) == Type::PTR).unwrap_or(next);
        place = cast_and_back(m, body, alloca, LOCAL, next);
    }
}

/// Replaces each instruction with a cast of a copy that gives a pointer to its space. The copies still have generic
/// operands.
fn make_twins(m: &Module, body: &mut Body, derived: &[(Inst, u32)]) -> Vec<Inst> {
    // The instructions come in order, so the end of each block's phis is looked for once.
    let mut after_phis: Option<Inst> = None;
    let make_twin = |&(inst, space): &(Inst, u32)| {
        let (block, is_phi) = (body.block_of(inst), body.opcode(inst) == Opcode::Phi);
        let twin = body.duplicate(inst, block, Some(inst), |operand| operand);
        body.set_operation(twin, retyped(body.operation(inst), Type::pointer(space)));
        let known = after_phis.filter(|&place| body.block_of(place) == block);
        let next = if is_phi { known.unwrap_or_else(|| body.first_non_phi(block)) } else { inst };
        let generic = body.before(m, next).cast(Opcode::AddrSpaceCast, twin.into(), Type::PTR);
        after_phis = generic.as_inst().filter(|_| is_phi);
        body.replace(inst, generic);
        twin
    };
    derived.iter().map(make_twin).collect()
}

fn narrow_inputs(m: &Module, body: &mut Body, twin: Inst) {
    for index in 0..body.operands(twin).len() {
        let input = body.operand(twin, index);
        if body.type_of(m, input) == Type::PTR {
            let unspecified = || if input.is_poison() { m.poison(body.ty(twin)) } else { m.undef(body.ty(twin)) };
            let narrow = specific(m, body, input).map_or_else(unspecified, |(source, _)| source);
            body.set_operand(twin, index, narrow);
        }
    }
}

fn narrow_user(m: &Module, id: GlobalId, body: &mut Body, inst: Inst) {
    let operation = body.operation(inst);
    let operand = |index| specific(m, body, body.operand(inst, index));
    match operation.opcode {
        Opcode::ICmp => {
            if let (Some(left), Some(right)) = (operand(0), operand(1))
                && left.1 == right.1
            {
                body.set_operands(inst, &[left.0, right.0]);
            }
        }
        Opcode::AddrSpaceCast => {
            if let Some((source, _)) = operand(0).filter(|source| Type::pointer(source.1) == operation.ty) {
                body.replace(inst, source);
            }
        }
        Opcode::Call => match FunctionView::new(m, id, body).transfer(inst) {
            Some(transfer) => narrow_transfer(m, body, inst, transfer),
            None => drop(fold_space_test(m, body, inst)),
        },
        opcode => {
            if let Some(index) = pointer_position(opcode)
                && let Some((source, space)) = operand(index)
                && (space == GLOBAL || space == SHARED || !operation.access().volatile)
                && (space != CONSTANT || (opcode == Opcode::Load && operation.access().is_plain()))
            {
                body.set_operand(inst, index, source);
            }
        }
    }
}

fn narrow_transfer(m: &Module, body: &mut Body, inst: Inst, transfer: Transfer) {
    let target = specific(m, body, transfer.target).filter(|target| target.1 != CONSTANT);
    let source = specific(m, body, transfer.source);
    if target.is_none() && source.is_none() {
        return;
    }
    let mut operands = SmallVec::<[Value; 6]>::from_slice(body.operands(inst));
    operands[Transfer::TARGET] = target.map_or(transfer.target, |target| target.0);
    operands[Transfer::SOURCE] = source.map_or(transfer.source, |source| source.0);
    let overloaded = match transfer.is_fill() {
        true => &[Transfer::TARGET, Transfer::LENGTH][..],
        false => &[Transfer::TARGET, Transfer::SOURCE, Transfer::LENGTH],
    };
    let types: SmallVec<[Type; 3]> = overloaded.iter().map(|&index| body.type_of(m, operands[index])).collect();
    let intrinsic = body.intrinsic(m, inst).unwrap_or(transfer.intrinsic);
    let (callee, function_type) = m.intrinsic(intrinsic, &types);
    operands[0] = callee.into();
    let operation = body.operation(inst);
    let site = m.call_site(CallSite { function_type, ..m.call_site_data(operation.call_site()).clone() });
    body.set_operation(inst, operation.with_call_site(site));
    body.set_operands(inst, &operands);
}

/// Answers `llvm.nvvm.isspacep.*`.
fn fold_space_test(m: &Module, body: &mut Body, inst: Inst) -> Option<()> {
    let asked = match nvvm_intrinsic(m, body, inst).filter(|_| body.ty(inst) == Type::I1)? {
        "isspacep.global" => GLOBAL,
        "isspacep.shared" => SHARED,
        "isspacep.const" => CONSTANT,
        "isspacep.local" => LOCAL,
        _ => return None,
    };
    let (_, space) = specific(m, body, *body.operands(inst).get(1)?)?;
    body.replace(inst, Value::bool(space == asked));
    Some(())
}

/// What still needs the generic pointer takes the one that was cast in the first place.
fn undo_round_trip(m: &Module, body: &mut Body, inst: Inst) {
    let source = specific(m, body, inst.into()).and_then(|(source, _)| body.defined_by(source, Opcode::AddrSpaceCast));
    if let Some(original) = source.map(|cast| body.operand(cast, 0))
        && body.type_of(m, original) == Type::pointer(GENERIC)
    {
        body.replace_uses(inst, original);
    }
}
