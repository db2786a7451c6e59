//! Numbers the metadata that is in use: strings, then constants, then distinct nodes, then uniqued ones.
//!
//! LLVM reads a forward reference from a uniqued node slowly, so those come after all that they name.

use planish_ir::{Md, Module, NodeMap, Symbol, Value};

use super::nodes::stand_ins;
use crate::writer::numbering::Ordered;
use crate::writer::survey::Survey;

/// A node's entry while its operands are being numbered. Other entries are 0, or its place as [`place`] gives it.
const ENTERED: u32 = 1;

fn place(index: usize, distinct: bool) -> u32 {
    (index as u32 + 1) << 1 | u32::from(distinct)
}

#[derive(Default)]
pub struct MetadataNumbering {
    pub(super) strings: Ordered<Symbol>,
    constants: Ordered<Value>,
    pub(super) distinct: Vec<Md>,
    pub(super) uniqued: Vec<Md>,
    places: NodeMap<u32>,
}

impl MetadataNumbering {
    pub fn new(m: &Module, surveys: &[Survey]) -> Self {
        let mut walk = Walk { m, numbering: Self::default(), stack: Vec::new(), next_distinct: 0 };
        // What instructions name most often comes first, for the shortest numbers.
        let sets = surveys.iter().flat_map(|survey| &*survey.attachments).flat_map(|&set| m.attached(set));
        sets.chain(m.globals().iter().flat_map(|&id| &m.global(id).metadata)).for_each(|entry| walk.add(entry.1));
        m.named_metadata.iter().flat_map(|entry| &entry.1).for_each(|&md| walk.add(md));
        surveys.iter().flat_map(|survey| &survey.metadata).for_each(|&md| walk.add(md));
        walk.numbering
    }

    /// The constants that metadata wraps.
    pub fn constants(&self) -> &[Value] {
        &self.constants
    }

    /// How many ids the module defines.
    pub fn count(&self) -> u64 {
        (self.strings.len() + self.constants.len() + self.distinct.len() + self.uniqued.len()) as u64
    }

    /// The id of a node.
    #[inline]
    pub fn node_id(&self, node: Md) -> u64 {
        let place = self.places.get(node);
        let skipped = if place & 1 == 0 { self.distinct.len() } else { 0 };
        (self.strings.len() + self.constants.len() + skipped) as u64 + u64::from(place >> 1) - 1
    }

    /// The id of any metadata plus one, or zero for null.
    #[inline]
    pub fn number(&self, m: &Module, md: Md) -> u64 {
        if md.is_node() {
            self.node_id(md) + 1
        } else if let Some(string) = md.as_string() {
            self.strings.id(string) + 1
        } else {
            m.as_md_value(md).map_or(0, |constant| self.strings.len() as u64 + self.constants.id(constant) + 1)
        }
    }
}

struct Walk<'m> {
    m: &'m Module,
    numbering: MetadataNumbering,
    /// The nodes that have been entered, each with its operands that are still to come. A distinct one is null here.
    stack: Vec<(Md, &'m [Md])>,
    /// The first distinct node that has not been entered. They wait, so that no cycle passes through a uniqued node.
    next_distinct: usize,
}

impl<'m> Walk<'m> {
    #[inline]
    fn add(&mut self, root: Md) {
        self.meet(root);
        self.empty_stack();
        while let Some(&node) = self.numbering.distinct.get(self.next_distinct) {
            self.next_distinct += 1;
            self.enter(node, Md::NULL);
            self.empty_stack();
        }
    }

    #[inline]
    fn empty_stack(&mut self) {
        'nodes: while let Some(&(node, operands)) = self.stack.last() {
            let top = self.stack.len() - 1;
            for (index, &operand) in operands.iter().enumerate() {
                self.meet(operand);
                if self.stack.len() > top + 1 {
                    self.stack[top].1 = &operands[index + 1..];
                    continue 'nodes;
                }
            }
            self.stack.pop();
            if !node.is_null() {
                *self.numbering.places.get_mut(node) = place(self.numbering.uniqued.len(), false);
                self.numbering.uniqued.push(node);
            }
        }
    }

    #[inline(always)]
    fn meet(&mut self, md: Md) {
        if md.is_node() {
            if self.numbering.places.get(md) == 0 {
                self.meet_new_node(md);
            }
        } else if let Some(string) = md.as_string() {
            self.numbering.strings.add(string);
        } else if let Some(constant) = self.m.as_md_value(md) {
            self.numbering.constants.add(constant);
        }
    }

    fn meet_new_node(&mut self, md: Md) {
        if self.m.node(md).is_some_and(|node| node.distinct) {
            *self.numbering.places.get_mut(md) = place(self.numbering.distinct.len(), true);
            self.numbering.distinct.push(md);
        } else {
            *self.numbering.places.get_mut(md) = ENTERED;
            self.enter(md, md);
        }
    }

    fn enter(&mut self, md: Md, to_be_placed: Md) {
        let Some(node) = self.m.node(md) else { return };
        self.stack.push((to_be_placed, node.operands));
        stand_ins(self.m, node).for_each(|stand_in| self.meet(stand_in));
    }
}
