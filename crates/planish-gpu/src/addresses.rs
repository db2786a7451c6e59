//! `separate-const-offset-from-gep`: addresses that differ by a constant share one register.

use planish_analysis::{Address, Extension, FunctionView};
use planish_ir::{Block, Dominators, Flags, Inst, Value};
use planish_pass::FunctionContext;
use planish_scalar::dead_code::erase_if_dead;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::spaces::pointer_position;

/// An address without its constant part. Those of one family lie at constant distances from each other.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Family {
    pub base: Value,
    /// Each variable, whether it is signed, and its scale.
    terms: SmallVec<[(Value, bool, i64); 3]>,
}

impl Family {
    pub fn of(address: &Address) -> Family {
        let terms =
            address.indices.iter().map(|index| (index.value, index.extension == Extension::Signed, index.scale));
        let mut terms: SmallVec<[(Value, bool, i64); 3]> = terms.collect();
        terms.sort_by_key(|&(value, is_signed, _)| (value.as_inst(), is_signed));
        Family { base: address.base, terms }
    }
}

/// The address of an access that has been passed.
struct Anchor {
    pointer: Value,
    offset: i64,
    block: Block,
}

/// Rewrites the address of an access as a constant offset from that of an access that dominates it.
///
/// The earlier address has been accessed, so it is not poison, whatever flags went into it.
pub fn share_addresses(cx: &mut FunctionContext<'_>) {
    let (m, dominators) = (cx.module, cx.analysis::<Dominators>());
    let f = FunctionView::new(m, cx.id, cx.body);
    let mut anchors: FxHashMap<Family, Anchor> = FxHashMap::default();
    let mut rewrites: Vec<(Inst, usize, Value, i64)> = Vec::new();
    for &block in dominators.preorder() {
        for inst in f.body.insts(block) {
            let Some(position) = pointer_position(f.body.opcode(inst)) else { continue };
            let pointer = f.body.operand(inst, position);
            let address = f.expanded_address(pointer);
            if address.indices.is_empty() {
                continue;
            }
            let family = Family::of(&address);
            match anchors.get(&family).filter(|anchor| dominators.dominates(anchor.block, block)) {
                Some(anchor) => {
                    let distance = address.offset.wrapping_sub(anchor.offset);
                    // A longer distance would not fit into the instruction.
                    if i32::try_from(distance).is_ok()
                        && f.strip_offsets(pointer).0 != f.strip_offsets(anchor.pointer).0
                    {
                        rewrites.push((inst, position, anchor.pointer, distance));
                    }
                }
                None => drop(anchors.insert(family, Anchor { pointer, offset: address.offset, block })),
            }
        }
    }
    let mut replaced = Vec::with_capacity(rewrites.len());
    for (inst, position, anchor, distance) in rewrites {
        replaced.push(cx.body.operand(inst, position));
        let pointer = cx.body.before(m, inst).offset(Flags::empty(), anchor, distance);
        cx.body.set_operand(inst, position, pointer);
    }
    replaced.into_iter().for_each(|pointer| erase_if_dead(m, cx.body, pointer));
}
