//! Numbers the metadata that is in use: strings, then constants, then distinct nodes, then uniqued ones.
//!
//! LLVM reads a forward reference from a uniqued node slowly, so those come after all that they name.

use planish_ir::{Md, Module, NodeMap, Value};

use super::nodes::stand_ins;
use crate::writer::survey::Survey;

/// The runs of ids, in order.
#[derive(Clone, Copy)]
pub enum Class {
    String,
    Constant,
    Distinct,
    Uniqued,
}

/// The place of a uniqued node while its operands are being numbered.
const ENTERED: u32 = 1;

#[derive(Default)]
pub struct MetadataNumbering {
    members: [Vec<Md>; 4],
    first_ids: [u32; 4],
    /// The index among the members of its class plus one, then two bits for the class. Zero for what has no id.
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
        let mut numbering = walk.numbering;
        for class in 1..numbering.members.len() {
            numbering.first_ids[class] = numbering.first_ids[class - 1] + numbering.members[class - 1].len() as u32;
        }
        numbering
    }

    fn place(&mut self, md: Md, class: Class) {
        let members = &mut self.members[class as usize];
        members.push(md);
        *self.places.get_mut(md) = (members.len() as u32) << 2 | class as u32;
    }

    pub fn members(&self, class: Class) -> &[Md] {
        &self.members[class as usize]
    }

    /// The constants that metadata wraps.
    pub fn constants(&self, m: &Module) -> impl Iterator<Item = Value> {
        self.members(Class::Constant).iter().filter_map(|&md| m.as_md_value(md))
    }

    /// How many ids the module defines.
    pub fn count(&self) -> u64 {
        self.members.iter().map(|members| members.len() as u64).sum()
    }

    /// The id of any metadata plus one, or zero for null. That is the place zero, as the first class starts at zero.
    #[inline]
    pub fn number(&self, md: Md) -> u64 {
        let place = self.places.get(md);
        (self.first_ids[place as usize % 4] + (place >> 2)).into()
    }

    /// The id of metadata that is not null.
    #[inline]
    pub fn id(&self, md: Md) -> u64 {
        self.number(md).saturating_sub(1)
    }
}

struct Walk<'m> {
    m: &'m Module,
    numbering: MetadataNumbering,
    /// The nodes that have been entered, each with its operands that are still to come. A distinct one is null here.
    stack: Vec<(Md, &'m [Md])>,
    /// The first distinct node that has not been entered. They wait, which breaks most cycles.
    next_distinct: usize,
}

impl<'m> Walk<'m> {
    #[inline]
    fn add(&mut self, root: Md) {
        self.meet(root);
        self.empty_stack();
        while let Some(&node) = self.numbering.members(Class::Distinct).get(self.next_distinct) {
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
                self.numbering.place(node, Class::Uniqued);
            }
        }
    }

    #[inline(always)]
    fn meet(&mut self, md: Md) {
        if self.numbering.places.get(md) != 0 {
            return;
        }
        if md.is_node() {
            self.meet_new_node(md);
        } else if md.as_string().is_some() {
            self.numbering.place(md, Class::String);
        } else if self.m.as_md_value(md).is_some() {
            self.numbering.place(md, Class::Constant);
        }
    }

    fn meet_new_node(&mut self, md: Md) {
        if self.m.node(md).is_some_and(|node| node.distinct) {
            self.numbering.place(md, Class::Distinct);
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
