//! Type-based alias analysis tags. A tag names a base type, the type accessed and the offset of the access, and
//! following the fields of the base to that offset must lead through the type accessed.

use planish_ir::{Int, Md, Module};
use rustc_hash::FxHashSet;

use super::{as_int, is_same, is_string};
use crate::checker::Checker;
use crate::report::{Locate, Verdict};

/// The fields of a type node, each starting with its type and its offset. In the sized format, a size follows.
fn fields(operands: &[Md], is_sized: bool) -> std::slice::ChunksExact<'_, Md> {
    if is_sized { operands[3..].chunks_exact(3) } else { operands[1..].chunks_exact(2) }
}

fn is_root(m: &Module, ty: Md) -> bool {
    m.md_operands(ty).len() < 2
}

/// Whether an unsized type node is a name and a parent of the same form, up to a root.
fn is_scalar(m: &Module, mut ty: Md) -> bool {
    let mut seen = FxHashSet::default();
    loop {
        ty = match *m.md_operands(ty) {
            [name, parent] if is_string(name) => parent,
            [name, parent, offset] if is_string(name) && m.as_md_u64(offset) == Some(0) => parent,
            _ => return false,
        };
        if is_root(m, ty) || !seen.insert(ty) {
            return ty.is_node() && is_root(m, ty);
        }
    }
}

impl Checker<'_> {
    pub(super) fn check_tbaa_tag(&mut self, operands: &[Md]) -> Verdict {
        let m = self.m;
        let [base, accessed, offset, ref rest @ ..] = *operands else { refuse!("a tag needs two types and an offset") };
        ensure!(base.is_node() && accessed.is_node(), "a tag must start with two type nodes");
        let is_sized = matches!(*m.md_operands(accessed), [parent, _, _, ..] if parent.is_node());
        let flags = match (is_sized, rest) {
            (false, flags) => flags,
            (true, [size, flags @ ..]) if as_int(m, *size).is_some() => flags,
            (true, _) => refuse!("a tag with sized types needs a constant size"),
        };
        let is_flag = |&flag: &Md| matches!(m.as_md_u64(flag), Some(0 | 1));
        ensure!(flags.len() <= 1 && flags.iter().all(is_flag), "a tag can end only in one flag that is 0 or 1");
        ensure!(is_sized || is_scalar(m, accessed), "the type accessed must be a scalar type that leads to a root");
        let offset = require!(as_int(m, offset), "the offset of a tag must be an integer");
        self.check_tbaa_path(base, accessed, offset, is_sized)
    }

    fn check_tbaa_path(&mut self, mut ty: Md, accessed: Md, mut offset: Int, is_sized: bool) -> Verdict {
        let (m, mut path) = (self.m, FxHashSet::default());
        while !is_root(m, ty) {
            ensure!(path.insert(ty), "the path from the base type has a cycle");
            if !self.sound.tbaa_types.contains(&(ty, is_sized)) {
                check_type(m, ty, is_sized).at_node(ty)?;
                self.sound.tbaa_types.insert((ty, is_sized));
            }
            let (operands, has_arrived) = (m.md_operands(ty), is_same(m, ty, accessed));
            ensure!(offset.is_zero() || !(has_arrived || is_scalar(m, ty)), "the offset points into a scalar");
            if operands.len() == 2 || (is_sized && operands.len() == 3) {
                ty = operands[usize::from(!is_sized)];
            } else {
                let mut placed = fields(operands, is_sized).filter_map(|field| Some((field[0], as_int(m, field[1])?)));
                let has_same_width = placed.clone().next().is_some_and(|(_, start)| start.ty() == offset.ty());
                ensure!(has_same_width, "the offsets of a tag and of its types must have one width");
                let field = placed.rfind(|(_, start)| start.unsigned() <= offset.unsigned());
                if !has_arrived {
                    let (field, start) = require!(field, "the offset is before the first field");
                    (ty, offset) = (field, offset - start);
                }
            }
            if has_arrived {
                return Ok(());
            }
        }
        refuse!("the path from the base type does not lead through the type accessed")
    }
}

fn check_type(m: &Module, ty: Md, is_sized: bool) -> Verdict {
    let operands = m.md_operands(ty);
    if operands.len() == 2 {
        ensure!(is_scalar(m, ty), "a scalar type must have a name and lead to a root");
        return Ok(());
    }
    let has_head = if is_sized { as_int(m, operands[1]).is_some() } else { is_string(operands[0]) };
    ensure!(has_head, "a type must start with {}", if is_sized { "a parent and a size" } else { "a name" });
    ensure!(fields(operands, is_sized).remainder().is_empty(), "the last field of a type is incomplete");
    let is_field = |field: &[Md]| field[0].is_node() && field[1..].iter().all(|&number| as_int(m, number).is_some());
    ensure!(fields(operands, is_sized).all(is_field), "a field must be a type and constant numbers");
    let offsets = fields(operands, is_sized).filter_map(|field| as_int(m, field[1]));
    let ascend = offsets.is_sorted_by(|first, next| first.ty() == next.ty() && first.unsigned() <= next.unsigned());
    ensure!(ascend, "the offsets of a type's fields must have one width and not decrease");
    Ok(())
}
