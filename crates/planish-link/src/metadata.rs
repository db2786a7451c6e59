//! Importing metadata nodes, and joining the named lists.
//!
//! Uniqued nodes are interned, so that equal ones from different inputs, such as TBAA types, become one node.

use planish_ir::{Attachments, Body, Md, Module, Node, NodeKind, NodeMap, NodeTable, Symbol, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::translate::Translator;

/// The metadata that a body names directly.
pub(crate) fn roots_of(m: &Module, body: &Body) -> Vec<Md> {
    let mut roots: Vec<Md> =
        body.locations().values().flat_map(|at| [at.scope, at.inlined_at, at.distinct_node]).collect();
    let wrapped = |&value: &Value| m.as_metadata(value);
    for inst in body.all_insts() {
        if body.attachments(inst) != Attachments::EMPTY {
            roots.extend(m.attached(body.attachments(inst)).iter().map(|entry| entry.1));
        }
        roots.extend(body.operands(inst).iter().filter_map(wrapped));
        for record in body.records(inst) {
            roots.extend(
                [record.variable, record.expression].into_iter().chain(record.values.iter().filter_map(wrapped)),
            );
            let Some((id, address, expression)) = record.assignment else { continue };
            roots.extend([id, expression].into_iter().chain(wrapped(&address)));
        }
    }
    roots.retain(|root| root.is_node());
    roots.dedup();
    roots
}

/// Copies the nodes that some roots reach, without recursion.
pub(crate) struct NodeImporter<'a> {
    leaves: Translator<'a>,
    table: &'a mut NodeTable,
    imported: NodeMap<Md>,
    entered: NodeMap<bool>,
    /// Nodes that have their place in the table but not yet their operands: the distinct ones, and those on cycles.
    unfilled: Vec<Md>,
    stack: Vec<Md>,
}

impl<'a> NodeImporter<'a> {
    /// `table` is the result's, lent out while the rest of it is shared.
    pub fn new(leaves: Translator<'a>, table: &'a mut NodeTable) -> NodeImporter<'a> {
        let (imported, entered) = Default::default();
        NodeImporter { leaves, table, imported, entered, unfilled: Vec::new(), stack: Vec::new() }
    }

    pub fn import(mut self, roots: impl IntoIterator<Item = Md>) -> NodeMap<Md> {
        roots.into_iter().for_each(|root| self.assign(root));
        while let Some(old) = self.unfilled.pop() {
            let Some(node) = self.leaves.source.node(old) else { continue };
            node.operands.iter().for_each(|&operand| self.assign(operand));
            let operands = &self.operands_of(node);
            self.imported
                .get(old)
                .loaded_index()
                .inspect(|&index| self.table.replace(index, Node { operands, ..node }));
        }
        self.imported
    }

    fn is_unassigned(&self, md: Md) -> bool {
        md.is_node() && self.imported.get(md).is_null()
    }

    /// Gives an id to `root`, and first to the operands of each uniqued node on the way.
    fn assign(&mut self, root: Md) {
        self.stack.push(root);
        while let Some(&old) = self.stack.last() {
            let node = self.leaves.source.node(old).filter(|_| self.is_unassigned(old));
            let is_waiting = |node: &Node| node.operands.iter().any(|&operand| self.is_unassigned(operand));
            match node {
                None => {}
                Some(node) if !node.distinct && !is_waiting(&node) => {
                    let operands = self.operands_of(node);
                    *self.imported.get_mut(old) = self.leaves.result.md_node(node.kind, &operands);
                }
                Some(node) if !node.distinct && !std::mem::replace(self.entered.get_mut(old), true) => {
                    self.stack.extend(node.operands.iter().filter(|operand| operand.is_node()));
                    continue;
                }
                Some(_) => {
                    *self.imported.get_mut(old) =
                        self.table.push(Node { kind: NodeKind::Tuple, distinct: true, operands: &[] });
                    self.unfilled.push(old);
                }
            }
            self.stack.pop();
        }
    }

    fn operands_of(&mut self, node: Node) -> SmallVec<[Md; 24]> {
        node.operands.iter().map(|&md| if md.is_node() { self.imported.get(md) } else { self.leaves.md(md) }).collect()
    }
}

/// The named lists of the result, each without repeats.
#[derive(Default)]
pub(crate) struct NamedLists {
    lists: Vec<(Symbol, Vec<Md>)>,
    positions: FxHashMap<Symbol, usize>,
    listed: FxHashSet<(Symbol, Md)>,
}

impl NamedLists {
    pub fn extend(&mut self, name: Symbol, nodes: impl IntoIterator<Item = Md>) {
        let position = *self.positions.entry(name).or_insert(self.lists.len());
        if position == self.lists.len() {
            self.lists.push((name, Vec::new()));
        }
        self.lists[position].1.extend(nodes.into_iter().filter(|&node| self.listed.insert((name, node))));
    }

    pub fn finish(mut self, m: &mut Module, flags: Vec<Md>) {
        if !flags.is_empty() {
            self.extend(m.symbol(Module::FLAGS), flags);
        }
        m.named_metadata = self.lists;
    }
}
