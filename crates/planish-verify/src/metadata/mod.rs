//! Metadata: the walk over the nodes that a module reaches, and the rules for those that are not debug info.

mod attachments;
mod globals;
mod named;
mod profile;
mod ranges;
mod tbaa;

use std::sync::atomic::Ordering::Relaxed;

pub(crate) use attachments::{Host, check_scope};
use planish_ir::{Int, Md, Module, Node, NodeKind};
use rustc_hash::FxHashMap;

use crate::checker::Checker;
use crate::debug_info;
use crate::report::{Locate, Verdict};

/// How deep [`is_same`] looks into nodes that have different ids.
const MAX_COMPARED_DEPTH: u32 = 8;

/// What is demanded of the tuples that a root leads to. A node that has met one demand meets those before it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Demand {
    Sound = 1,
    /// Passes update the locations of `!dbg` and `!llvm.loop` only, so no other attachment may hold one.
    FreeOfLocations = 2,
}

/// One worker's part of the walk.
#[derive(Default)]
pub(crate) struct Walk {
    stack: Vec<(Md, Demand, bool)>,
    /// The marks of nodes outside the module's table, which workers rarely share.
    own_marks: FxHashMap<Md, u8>,
}

impl Checker<'_> {
    /// Checks `root` and all that it leads to, unless some worker has begun to.
    #[inline]
    pub fn visit_node(&mut self, root: Md) {
        self.visit_node_with(root, Demand::Sound);
    }

    #[inline]
    fn visit_node_with(&mut self, root: Md, demand: Demand) {
        self.claim(root, demand);
        if !self.walk.stack.is_empty() {
            self.walk_claimed();
        }
    }

    /// Two workers may both claim a node, which only repeats its check.
    #[inline]
    fn claim(&mut self, md: Md, demand: Demand) {
        let wanted = demand as u8;
        let before = match md.loaded_index() {
            Some(index) => self.shared.node_marks.get(index as usize).map_or(wanted, |mark| {
                let before = mark.load(Relaxed);
                if before < wanted {
                    mark.store(wanted, Relaxed);
                }
                before
            }),
            None if md.is_node() => {
                let mark = self.walk.own_marks.entry(md).or_default();
                std::mem::replace(mark, wanted.max(*mark))
            }
            None => return,
        };
        if before < wanted {
            self.walk.stack.push((md, demand, before == 0));
        }
    }

    fn walk_claimed(&mut self) {
        let m = self.m;
        while let Some((md, mut demand, is_new)) = self.walk.stack.pop() {
            let Some(node) = m.node(md) else { continue };
            if node.kind == NodeKind::Tuple {
                self.note(check_tuple(m, node, demand).at_node(md));
            } else {
                demand = Demand::Sound;
                if is_new {
                    let verdict = debug_info::check_node(self, md, node);
                    self.note(verdict.at_node(md).in_debug_info());
                }
            }
            for &operand in node.operands.iter().rev().filter(|operand| operand.is_node()) {
                self.claim(operand, demand);
            }
        }
    }
}

fn check_tuple(m: &Module, node: Node<'_>, demand: Demand) -> Verdict {
    if m.as_md_bytes(node.operand(0)) == Some(b"llvm.loop.estimated_trip_count") {
        let fits = matches!(*node.operands, [_, count] if as_int(m, count).is_some_and(|count| count.width() <= 32));
        ensure!(fits, "an estimated trip count must be one integer of at most 32 bits");
    }
    let is_location = |&operand: &Md| kind_of(m, operand) == Some(NodeKind::Location);
    if demand == Demand::FreeOfLocations && node.operands.iter().any(is_location) {
        return refusal!("of all attachments, only !dbg and !llvm.loop can hold a DILocation").in_debug_info();
    }
    Ok(())
}

#[inline]
pub(crate) fn kind_of(m: &Module, md: Md) -> Option<NodeKind> {
    m.node(md).map(|node| node.kind)
}

/// The integer constant that `md` wraps.
fn as_int(m: &Module, md: Md) -> Option<Int> {
    m.as_int(m.as_md_value(md)?)
}

fn is_string(md: Md) -> bool {
    md.as_string().is_some()
}

/// Whether two operands mean the same. Uniqued nodes with equal contents may have different ids.
pub(crate) fn is_same(m: &Module, first: Md, second: Md) -> bool {
    first == second || has_same_contents(m, first, second, MAX_COMPARED_DEPTH, &mut 4096)
}

fn has_same_contents(m: &Module, first: Md, second: Md, depth: u32, budget: &mut u32) -> bool {
    let (Some(first), Some(second)) = (m.node(first), m.node(second)) else { return false };
    let is_comparable = !first.distinct && !second.distinct && first.kind == second.kind;
    if !is_comparable || first.operands.len() != second.operands.len() || depth == 0 || *budget == 0 {
        return false;
    }
    *budget -= 1;
    let mut pairs = first.operands.iter().zip(second.operands);
    pairs.all(|(&left, &right)| left == right || has_same_contents(m, left, right, depth - 1, budget))
}
