//! Loads the numbered metadata into the module's table, in parallel, and gives equal tuples one id.
//!
//! The numbered nodes take the first places of the table, in the order of the file, so a reference resolves before its
//! node is read. Nodes that are written inside them come after.

use std::collections::hash_map::Entry;

use planish_ir::{Md, Module, Node, NodeKind, NodeTable};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::lexer::Lexer;
use super::parser::{Parser, Scope};
use super::split::Entity;
use crate::error::{Earliest, Parsed, SyntaxError};

const NODES_PER_TASK: usize = 2048;
const EMPTY_TUPLE: Node<'_> = Node { kind: NodeKind::Tuple, distinct: false, operands: &[] };

/// Finds the nodes of the table by number and by contents.
#[derive(Default)]
pub(super) struct NodeIndex {
    count: u32,
    /// The place of each number, unless the nodes are numbered from 0 in order, as compilers print them.
    places: Option<FxHashMap<u32, u32>>,
    /// The tuples that another stands for.
    duplicates: FxHashMap<Md, Md>,
    tuples: FxHashMap<SmallVec<[Md; 4]>, Md>,
}

impl NodeIndex {
    pub fn new(source: &[u8], entities: &[Entity], errors: &mut Earliest) -> Self {
        let number_of = |entity: &Entity| Lexer::new(source, entity.start).sigil_number();
        let mut index = Self { count: entities.len() as u32, ..Self::default() };
        let in_place = |(place, entity)| number_of(entity).is_ok_and(|number| number as usize == place);
        if entities.par_iter().with_min_len(NODES_PER_TASK).enumerate().all(in_place) {
            return index;
        }
        let places = index.places.insert(FxHashMap::default());
        for (entity, place) in entities.iter().zip(0..) {
            if let Some(number) = errors.note(number_of(entity))
                && *places.entry(number).or_insert(place) != place
            {
                errors.add(SyntaxError::new(entity.start, format_args!("'!{number}' is already defined")));
            }
        }
        index
    }

    /// The node that `!number` names.
    #[inline]
    pub fn numbered(&self, number: u32) -> Option<Md> {
        let place = match &self.places {
            Some(places) => *places.get(&number)?,
            None => (number < self.count).then_some(number)?,
        };
        Some(self.representative(Md::loaded(place)))
    }

    #[inline]
    fn representative(&self, md: Md) -> Md {
        if self.duplicates.is_empty() { md } else { self.duplicates.get(&md).copied().unwrap_or(md) }
    }

    /// The table's uniqued tuple with these contents.
    pub fn equal_tuple(&self, kind: NodeKind, operands: &[Md]) -> Option<Md> {
        (kind == NodeKind::Tuple).then(|| self.tuples.get(operands).copied())?
    }

    /// Makes all references to equal uniqued tuples name one of them. Tuples on a cycle stay apart, as in LLVM.
    pub fn merge_equal_tuples(&mut self, table: &mut NodeTable) {
        let is_tuple = |place: u32| matches!(table.get(place), Node { kind: NodeKind::Tuple, distinct: false, .. });
        let mut is_entered = vec![false; table.len()];
        let mut enter = |place: u32| is_tuple(place) && !std::mem::replace(&mut is_entered[place as usize], true);
        let mut stack = Vec::new();
        for root in 0..table.len() as u32 {
            stack.extend(enter(root).then(|| (root, table.get(root).operands.iter())));
            while let Some((place, rest)) = stack.last_mut() {
                match rest.filter_map(|operand| operand.loaded_index()).find(|&operand| enter(operand)) {
                    Some(inner) => stack.push((inner, table.get(inner).operands.iter())),
                    None => {
                        self.add_tuple(Md::loaded(*place), table.get(*place).operands);
                        stack.pop();
                    }
                }
            }
        }
        if !self.duplicates.is_empty() {
            table.all_operands_mut().par_iter_mut().for_each(|operand| *operand = self.representative(*operand));
        }
    }

    fn add_tuple(&mut self, tuple: Md, operands: &[Md]) {
        if operands.contains(&tuple) {
            return;
        }
        match self.tuples.entry(operands.iter().map(|&operand| self.representative(operand)).collect()) {
            Entry::Occupied(equal) => drop(self.duplicates.insert(tuple, *equal.get())),
            Entry::Vacant(entry) => drop(entry.insert(tuple)),
        }
    }
}

/// The nodes that one task meets inside numbered ones. They are numbered as if no other task had any.
#[derive(Default)]
pub(super) struct InlineNodes {
    first_place: u32,
    table: NodeTable,
}

impl InlineNodes {
    pub fn add(&mut self, node: Node<'_>) -> Md {
        self.table.push(node);
        Md::loaded(self.first_place + self.table.len() as u32 - 1)
    }
}

/// What one task has read.
#[derive(Default)]
struct Part {
    numbered: NodeTable,
    inline: NodeTable,
    errors: Earliest,
}

/// The table of all numbered nodes. One that cannot be read becomes an empty tuple.
pub(super) fn load<'s>(
    source: &'s [u8],
    m: &Module,
    scope: &Scope<'s>,
    entities: &[Entity],
    errors: &mut Earliest,
) -> NodeTable {
    let first_inline = entities.len() as u32;
    let parts: Vec<_> = (entities.par_chunks(NODES_PER_TASK))
        .map_init(|| Parser::new(source, m, scope), |parser, entities| parser.part(entities, first_inline))
        .collect();
    let (mut table, mut inline) = (NodeTable::default(), NodeTable::default());
    table.reserve_for(parts.iter().flat_map(|part| [&part.numbered, &part.inline]));
    for mut part in parts {
        errors.note(part.errors.into_result());
        if !inline.is_empty() && !part.inline.is_empty() {
            for operand in part.numbered.all_operands_mut().iter_mut().chain(part.inline.all_operands_mut()) {
                if let Some(place) = operand.loaded_index().filter(|&place| place >= first_inline) {
                    *operand = Md::loaded(place + inline.len() as u32);
                }
            }
        }
        table.append(&part.numbered);
        inline.append(&part.inline);
    }
    table.append(&inline);
    table
}

impl Parser<'_, '_> {
    fn part(&mut self, entities: &[Entity], first_place: u32) -> Part {
        let mut part = Part::default();
        self.inline_nodes = Some(InlineNodes { first_place, ..InlineNodes::default() });
        for &entity in entities {
            let read = part.errors.note(self.entity(entity, Self::node_definition));
            let node = read.map(|(kind, distinct)| Node { kind, distinct, operands: &self.node_operands });
            part.numbered.push(node.unwrap_or(EMPTY_TUPLE));
        }
        part.inline = self.inline_nodes.take().unwrap_or_default().table;
        part
    }

    fn node_definition(&mut self) -> Parsed<(NodeKind, bool)> {
        self.lexer.sigil_number()?;
        self.lexer.expect(b'=')?;
        let distinct = self.lexer.eat_word("distinct");
        Ok((self.node_contents(distinct)?, distinct))
    }
}
