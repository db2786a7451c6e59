//! Taking out of a module what an older release lacks.
//!
//! Promises are weakened or dropped, which is always correct. What has a meaning and no older form is an error.

mod attributes;
mod intrinsics;
mod mmx;

use planish_ir::metadata::schema::{FieldType, field};
use planish_ir::{Body, Constant, DataLayout, Flags, Inst, Module, Node, NodeKind, Opcode, Operation};
use rayon::prelude::*;

use self::attributes::AttributeLowering;
use crate::{Dialect, Error, Feature, layouts};

/// Rewrites a module so that a writer can spell it in `dialect`. It is then fit only for writing.
pub fn downgrade(m: &mut Module, dialect: Dialect) -> Result<(), Error> {
    if dialect == Dialect::NEWEST {
        return Ok(());
    }
    check_constants(m, dialect)?;
    // Nodes have no order, so the message decides which of several errors is given.
    if let Some(error) = m.all_nodes().filter_map(|node| check_node(node, dialect).err()).min_by_key(Error::to_string) {
        return Err(error);
    }
    intrinsics::downgrade(m, dialect)?;
    m.with_bodies(|m, bodies| {
        let lower = |attributes: &mut _, (_, body): &mut (_, Box<Body>)| lower_body(m, body, dialect, attributes).err();
        let errors = bodies.par_iter_mut().map_init(|| AttributeLowering::new(dialect), lower);
        errors.find_map_first(|error| error).map_or(Ok(()), Err)
    })?;
    let attributes = AttributeLowering::new(dialect);
    for id in m.globals().to_vec() {
        let lowered = attributes.list(m, m.global(id).attributes());
        m.global_mut(id).set_attributes(lowered);
    }
    if let Ok(layout) = DataLayout::parse(&lowered_layout(m, dialect)) {
        m.set_data_layout(layout);
    }
    Ok(())
}

/// Whether a module that has not been upgraded yet uses nothing that `dialect` lacks.
pub(crate) fn is_expressible(m: &Module, dialect: Dialect) -> bool {
    let attributes = AttributeLowering::new(dialect);
    // Whatever a file says, LLVM gives an intrinsic the attributes of its own release.
    let ordinary = m.globals().iter().map(|&id| m.global(id)).filter(|global| !global.has_reserved_name());
    let bodies = m.globals().par_iter().filter_map(|&id| m.body(id));
    check_constants(m, dialect).is_ok()
        && lowered_layout(m, dialect) == m.data_layout().as_str()
        && intrinsics::are_expressible(m, dialect)
        && ordinary.into_iter().all(|global| attributes.list(m, global.attributes()) == global.attributes())
        && m.all_nodes().all(|node| check_node(node, dialect).is_ok() && !has_newer_field(m, node, dialect))
        && bodies
            .map_init(
                || AttributeLowering::new(dialect),
                |attributes, body| is_body_expressible(m, body, dialect, attributes),
            )
            .all(|is_expressible| is_expressible)
}

fn lowered_layout(m: &Module, dialect: Dialect) -> String {
    layouts::downgraded(&m.text(m.triple), m.data_layout().as_str(), dialect)
}

fn check_constants(m: &Module, dialect: Dialect) -> Result<(), Error> {
    if m.all_constants()
        .any(|constant| matches!(constant, Constant::Expr(expr) if expr.operation.opcode == Opcode::PtrToAddr))
    {
        dialect.require(Feature::PtrToAddr, || "constant 'ptrtoaddr'".to_owned())?;
    }
    if m.all_constants().any(|constant| matches!(constant, Constant::PtrAuth(operands) if !operands[4].is_zero())) {
        dialect.require(Feature::PtrAuthDeactivation, || "deactivation symbol in 'ptrauth'".to_owned())?;
    }
    Ok(())
}

/// Writers leave newer fields out. This refuses the nodes that would be invalid without them.
fn check_node(node: Node, dialect: Dialect) -> Result<(), Error> {
    dialect.require(Feature::Node(node.kind), || format!("'!{}'", node.kind.name()))?;
    let fields = node.kind.fields();
    if node.kind == NodeKind::CompileUnit && node.operand(field::compile_unit::LANGUAGE).is_null() {
        let needed = &fields[field::compile_unit::SOURCE_LANGUAGE_NAME];
        return Err(dialect.lacks(format!("'{}' in a compile unit", needed.name), needed.since));
    }
    match fields.iter().zip(node.operands).find(|(field, md)| md.is_node() && field.ty == FieldType::UnsignedOrNode) {
        Some((field, _)) => {
            dialect.require(Feature::ComputedSizes, || format!("computed '{}' in a debug type", field.name))
        }
        None => Ok(()),
    }
}

fn has_newer_field(m: &Module, node: Node, dialect: Dialect) -> bool {
    let mut fields = node.kind.fields().iter().zip(node.operands);
    fields.any(|(field, &md)| {
        !dialect.has_field(field) && !md.is_null() && (field.default.is_none() || m.as_md_int(md) != field.default)
    })
}

fn lower_operation(
    m: &Module,
    mut operation: Operation,
    dialect: Dialect,
    attributes: &mut AttributeLowering,
) -> Result<Operation, Error> {
    let takes_fast_math = !matches!(operation.opcode, Opcode::FpTrunc | Opcode::FpExt) && !operation.ty.is_struct();
    if !takes_fast_math && !dialect.has(Feature::WiderFastMath) {
        operation.flags -= Flags::FAST;
    }
    match operation.opcode {
        Opcode::ICmp if !dialect.has(Feature::SameSign) => operation.flags -= Flags::SAME_SIGN,
        Opcode::PtrToAddr if !dialect.has(Feature::PtrToAddr) => operation.opcode = Opcode::PtrToInt,
        Opcode::AtomicRmw => {
            let op = operation.rmw_op();
            dialect.require(Feature::Rmw(op), || format!("'atomicrmw {}'", op.name()))?;
        }
        opcode if opcode.is_call() => return Ok(operation.with_call_site(attributes.site(m, operation.call_site()))),
        _ => {}
    }
    Ok(operation)
}

fn has_newer_record(body: &Body, inst: Inst, dialect: Dialect) -> bool {
    body.records(inst).any(|record| !dialect.has(Feature::Record(record.kind)))
}

fn lower_body(m: &Module, body: &mut Body, dialect: Dialect, attributes: &mut AttributeLowering) -> Result<(), Error> {
    for inst in body.all_insts().collect::<Vec<_>>() {
        body.set_operation(inst, lower_operation(m, body.operation(inst), dialect, attributes)?);
        if has_newer_record(body, inst, dialect) {
            body.retain_records(inst, |record| dialect.has(Feature::Record(record.kind)));
        }
    }
    if !dialect.has(Feature::KeyInstructions) {
        body.locations_mut().values_mut().for_each(|location| (location.atom_group, location.atom_rank) = (0, 0));
    }
    Ok(())
}

fn is_body_expressible(m: &Module, body: &Body, dialect: Dialect, attributes: &mut AttributeLowering) -> bool {
    let has_atoms = || body.locations().values().any(|location| location.atom_group != 0);
    let mut stays = |old| lower_operation(m, old, dialect, attributes).is_ok_and(|new| new == old);
    (dialect.has(Feature::KeyInstructions) || !has_atoms())
        && body.all_insts().all(|inst| stays(body.operation(inst)) && !has_newer_record(body, inst, dialect))
}
