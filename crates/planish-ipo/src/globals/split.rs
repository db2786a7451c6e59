//! Splitting a local aggregate into a variable for each part that is used.

use planish_analysis::fold::load_from_constant;
use planish_ir::metadata::Fragment;
use planish_ir::metadata::schema::field::global_variable_expression::{EXPR, VAR};
use planish_ir::{Global, GlobalId, Md, MdKind, Module, NodeKind, Type, Value};

use super::usage::Usage;
use super::variables::body_of;

/// An aggregate with more parts stays whole: each would need an address of its own.
const MAX_PARTS: usize = 16;

/// Splits a variable that is only loaded and stored at fixed places, each in one type. The old one is left unused.
pub(super) fn split(m: &mut Module, id: GlobalId, usage: &Usage) -> Option<()> {
    let whole = m.global(id).clone();
    let is_plain = whole.value_type.is_aggregate()
        && whole.comdat.is_none()
        && whole.metadata.iter().all(|entry| entry.0 == MdKind::DBG);
    let (places, contents) = (places(m, usage).filter(|_| is_plain)?, m.definitive_initializer(id)?);
    let initial = |&(offset, ty): &(u64, Type)| load_from_constant(m, ty, contents, offset);
    let initializers: Vec<Value> = places.iter().map(initial).collect::<Option<_>>()?;
    let align = whole.align.unwrap_or_else(|| m.preferred_align(whole.value_type));
    let mut parts = Vec::new();
    for (&(offset, ty), initializer) in places.iter().zip(initializers) {
        let mut part = Global::internal_variable(
            m,
            [m.bytes(whole.name()), format!(".{offset}").as_bytes()].concat(),
            initializer,
        );
        (part.address_space, part.thread_local) = (whole.address_space, whole.thread_local);
        part.align = Some(align.at_offset(offset).max(m.abi_align(ty)));
        let described = whole.metadata.iter().filter_map(|entry| describe_part(m, entry.1, offset, ty));
        part.metadata = described.map(|node| (MdKind::DBG, node)).collect();
        part.variable_mut()?.sanitizer = whole.variable()?.sanitizer;
        parts.push(m.add_global(part));
    }
    for &access in &usage.accesses {
        let part = parts[places.partition_point(|place| Some(place.0 as i64) < access.offset)];
        body_of(m, access).set_operand(access.inst, access.is_store.into(), part.into());
    }
    Some(())
}

/// The offset and the type of each part, in order, unless they overlap or are too many.
fn places(m: &Module, usage: &Usage) -> Option<Vec<(u64, Type)>> {
    let mut places = Vec::new();
    for access in &usage.accesses {
        let place = (u64::try_from(access.offset?).ok().filter(|_| !access.ty.is_aggregate())?, access.ty);
        if !places.contains(&place) {
            (places.len() < MAX_PARTS).then(|| places.push(place))?;
        }
    }
    places.sort_by_key(|place| place.0);
    let is_apart = |pair: &[(u64, Type)]| m.store_size(pair[0].1).is_some_and(|size| pair[0].0 + size <= pair[1].0);
    (!places.is_empty() && places.windows(2).all(is_apart)).then_some(places)
}

/// The `DIGlobalVariableExpression` of one part of what `whole` describes.
fn describe_part(m: &Module, whole: Md, offset: u64, ty: Type) -> Option<Md> {
    let node = m.node(whole).filter(|node| node.kind == NodeKind::GlobalVariableExpression)?;
    let part = Fragment { offset: offset.checked_mul(8)?, size: m.store_size(ty)? * 8 };
    let variable = Fragment { offset: 0, size: m.variable_bits(node.operand(VAR))? };
    let expression = m.expression(node.operand(EXPR)).filter(|it| it.elements.is_empty() && it.fragment.is_none())?;
    if part == variable {
        return Some(whole);
    }
    let mut operands = node.operands.to_vec();
    operands[EXPR] = expression.narrow(part).filter(|_| variable.covers(part))?.intern(m);
    Some(m.md_node(node.kind, &operands))
}
