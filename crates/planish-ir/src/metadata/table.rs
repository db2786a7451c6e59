//! The flat table of the nodes that were read.

use super::{Md, Node, NodeKind};

#[derive(Clone, Copy)]
struct Header {
    start: u32,
    len: u32,
    kind: NodeKind,
    distinct: bool,
}

/// A flat table of nodes, in which readers load a module's metadata. Its nodes can be edited and can form any cycle.
#[derive(Clone, Default)]
pub struct NodeTable {
    headers: Vec<Header>,
    operands: Vec<Md>,
}

impl NodeTable {
    /// The number of nodes.
    pub fn len(&self) -> usize {
        self.headers.len()
    }

    /// Whether there are no nodes.
    pub fn is_empty(&self) -> bool {
        self.headers.is_empty()
    }

    /// Adds a node at the end.
    #[inline]
    pub fn push(&mut self, node: Node<'_>) -> Md {
        let header = self.store(node);
        self.headers.push(header);
        Md::loaded(self.headers.len() as u32 - 1)
    }

    /// Gives the node at `index` new contents.
    pub fn replace(&mut self, index: u32, node: Node<'_>) {
        self.headers[index as usize] = self.store(node);
    }

    #[inline]
    fn store(&mut self, Node { kind, distinct, operands }: Node<'_>) -> Header {
        let start = self.operands.len() as u32;
        self.operands.extend_from_slice(operands);
        Header { start, len: operands.len() as u32, kind, distinct }
    }

    /// Makes room for the nodes of these tables.
    pub fn reserve_for<'a>(&mut self, others: impl Iterator<Item = &'a NodeTable> + Clone) {
        self.headers.reserve(others.clone().map(NodeTable::len).sum());
        self.operands.reserve(others.map(|other| other.operands.len()).sum());
    }

    /// Adds the nodes of `other` at the end, with their operands as they are.
    pub fn append(&mut self, other: &NodeTable) {
        let offset = self.operands.len() as u32;
        self.headers.extend(other.headers.iter().map(|header| Header { start: header.start + offset, ..*header }));
        self.operands.extend_from_slice(&other.operands);
    }

    /// The node at `index`.
    #[inline]
    pub fn get(&self, index: u32) -> Node<'_> {
        let Header { start, len, kind, distinct } = self.headers[index as usize];
        Node { kind, distinct, operands: &self.operands[start as usize..][..len as usize] }
    }

    /// The operands of the node at `index`.
    pub fn operands_mut(&mut self, index: u32) -> &mut [Md] {
        let Header { start, len, .. } = self.headers[index as usize];
        &mut self.operands[start as usize..][..len as usize]
    }

    /// The operands of all nodes, for renumbering.
    pub fn all_operands_mut(&mut self) -> &mut [Md] {
        &mut self.operands
    }
}
