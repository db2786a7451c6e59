//! Metadata. Every node is a kind and a row of one-word operands; [`schema`] says what the operands mean.

mod attachments;
pub mod dwarf;
mod expression;
mod named;
mod renew;
pub mod schema;
mod table;

pub use attachments::{Attachments, MdKind};
pub use expression::{Expression, Fragment};
pub use named::FlagRule;
pub use renew::Renewer;
pub use schema::NodeKind;
pub use table::NodeTable;

use crate::intern::{Interner, hash_of};
use crate::{Module, Symbol, Value};

const PAYLOAD_BITS: u32 = 29;

const SMALL_INT: u32 = 1;
const LARGE_INT: u32 = 2;
const STRING: u32 = 3;
const VALUE: u32 = 4;
const LOADED: u32 = 5;
const UNIQUED: u32 = 6;
const DISTINCT: u32 = 7;

/// A metadata operand: null (the default), an integer field, a string, a constant or a node.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub struct Md(u32);

impl Md {
    /// No metadata.
    pub const NULL: Md = Md(0);

    #[inline]
    const fn new(tag: u32, payload: u32) -> Md {
        debug_assert!(payload >> PAYLOAD_BITS == 0);
        Md(tag << PAYLOAD_BITS | payload)
    }

    #[inline]
    fn tag(self) -> u32 {
        self.0 >> PAYLOAD_BITS
    }

    #[inline]
    fn payload(self) -> u32 {
        self.0 & ((1 << PAYLOAD_BITS) - 1)
    }

    /// A metadata string.
    #[inline]
    pub fn string(symbol: Symbol) -> Md {
        Md::new(STRING, symbol.0)
    }

    /// The node at `index` of the module's [`NodeTable`], which a reader may name before it has filled it in.
    #[inline]
    pub fn loaded(index: u32) -> Md {
        Md::new(LOADED, index)
    }

    /// The node's index in the module's [`NodeTable`], if it is kept there.
    #[inline]
    pub fn loaded_index(self) -> Option<u32> {
        (self.tag() == LOADED).then_some(self.payload())
    }

    /// Whether this is null.
    #[inline]
    pub fn is_null(self) -> bool {
        self == Md::NULL
    }

    /// Whether this is a node.
    #[inline]
    pub fn is_node(self) -> bool {
        self.tag() >= LOADED
    }

    /// Whether this wraps a constant.
    #[inline]
    pub fn is_value(self) -> bool {
        self.tag() == VALUE
    }

    /// The string that this is.
    #[inline]
    pub fn as_string(self) -> Option<Symbol> {
        (self.tag() == STRING).then_some(Symbol(self.payload()))
    }
}

/// What an [`Md`] stands for.
#[derive(Clone, Copy, Debug)]
pub enum Metadata<'m> {
    /// Nothing, or a constant that mentions a deleted global.
    Null,
    /// An integer field of a specialised node. Signed fields are in two's complement.
    Int(u64),
    /// A string.
    String(Symbol),
    /// A constant.
    Value(Value),
    /// A node.
    Node(Node<'m>),
}

/// A metadata node.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Node<'m> {
    /// A tuple, or which specialised node.
    pub kind: NodeKind,
    /// Whether the node has an identity apart from its contents.
    pub distinct: bool,
    /// The elements of a tuple, or the fields of a specialised node.
    pub operands: &'m [Md],
}

impl Node<'_> {
    /// The operand at `index`, or null past the end.
    #[inline]
    pub fn operand(&self, index: usize) -> Md {
        self.operands.get(index).copied().unwrap_or_default()
    }
}

/// Metadata that can be added through a shared module.
#[derive(Default)]
pub(crate) struct MadeMetadata {
    ints: Interner<u64>,
    pub values: Interner<Value>,
    pub uniqued: Interner<(NodeKind, Box<[Md]>)>,
    distinct: boxcar::Vec<(NodeKind, Box<[Md]>)>,
}

/// A dense map from nodes to `T`, in which every node starts with the default. Strings and constants may be keys too.
#[derive(Clone, Default)]
pub struct NodeMap<T> {
    tables: [Vec<T>; DISTINCT as usize + 1],
}

impl<T: Copy + Default> NodeMap<T> {
    /// The entry of a node.
    #[inline]
    pub fn get(&self, node: Md) -> T {
        self.tables[node.tag() as usize].get(node.payload() as usize).copied().unwrap_or_default()
    }

    /// The entry of a node, for writing.
    #[inline]
    pub fn get_mut(&mut self, node: Md) -> &mut T {
        let (table, index) = (&mut self.tables[node.tag() as usize], node.payload() as usize);
        if index >= table.len() {
            table.resize(index + 1, T::default());
        }
        &mut table[index]
    }
}

impl Module {
    /// An integer field of a specialised node.
    #[inline]
    pub fn md_int(&self, value: u64) -> Md {
        if value >> PAYLOAD_BITS == 0 {
            Md::new(SMALL_INT, value as u32)
        } else {
            Md::new(LARGE_INT, self.made.ints.intern(value))
        }
    }

    /// A metadata string.
    pub fn md_string(&self, text: impl AsRef<[u8]>) -> Md {
        Md::string(self.symbol(text))
    }

    /// A constant as metadata.
    pub fn md_value(&self, constant: Value) -> Md {
        debug_assert!(constant.is_constant());
        Md::new(VALUE, self.made.values.intern(constant))
    }

    /// The uniqued node with these contents. An equal node of the [`NodeTable`] has another id.
    pub fn md_node(&self, kind: NodeKind, operands: &[Md]) -> Md {
        let is_wanted = |known: &(NodeKind, Box<[Md]>)| known.0 == kind && *known.1 == *operands;
        let id = self.made.uniqued.intern_with(hash_of((kind, operands)), is_wanted, || (kind, operands.into()));
        Md::new(UNIQUED, id)
    }

    /// The uniqued tuple with these elements.
    pub fn md_tuple(&self, elements: &[Md]) -> Md {
        self.md_node(NodeKind::Tuple, elements)
    }

    /// A new distinct node. `operands` is told the node's id, so that the node can name itself.
    pub fn md_distinct(&self, kind: NodeKind, operands: impl FnOnce(Md) -> Vec<Md>) -> Md {
        let id = |index: usize| Md::new(DISTINCT, index as u32);
        id(self.made.distinct.push_with(|index| (kind, operands(id(index)).into())))
    }

    /// What `md` stands for.
    #[inline]
    pub fn metadata(&self, md: Md) -> Metadata<'_> {
        match md.tag() {
            SMALL_INT | LARGE_INT => self.as_md_int(md).map_or(Metadata::Null, Metadata::Int),
            STRING => Metadata::String(Symbol(md.payload())),
            VALUE => self.as_md_value(md).map_or(Metadata::Null, Metadata::Value),
            _ => self.node(md).map_or(Metadata::Null, Metadata::Node),
        }
    }

    /// The node that `md` is.
    #[inline]
    pub fn node(&self, md: Md) -> Option<Node<'_>> {
        let (kind, operands) = match md.tag() {
            LOADED => return Some(self.nodes.get(md.payload())),
            UNIQUED => self.made.uniqued.get(md.payload()),
            DISTINCT => &self.made.distinct[md.payload() as usize],
            _ => return None,
        };
        Some(Node { kind: *kind, distinct: md.tag() == DISTINCT, operands })
    }

    /// The node that `md` is, if it is of this kind.
    #[inline]
    pub fn node_of(&self, md: Md, kind: NodeKind) -> Option<Node<'_>> {
        self.node(md).filter(|node| node.kind == kind)
    }

    /// A field that holds a plain integer, and zero for one that holds anything else.
    #[inline]
    pub fn int_field(&self, node: Node<'_>, field: usize) -> u64 {
        self.as_md_int(node.operand(field)).unwrap_or(0)
    }

    /// Every node that has been read or made, in use or not, in an order that depends on timing.
    pub fn all_nodes(&self) -> impl Iterator<Item = Node<'_>> {
        let uniqued = self.made.uniqued.iter().map(|node| (node, false));
        let made = uniqued.chain(self.made.distinct.iter().map(|(_, node)| (node, true)));
        let loaded = (0..self.nodes.len() as u32).map(|index| self.nodes.get(index));
        loaded.chain(made.map(|((kind, operands), distinct)| Node { kind: *kind, distinct, operands }))
    }

    /// The operands of a node, and none for anything else.
    #[inline]
    pub fn md_operands(&self, md: Md) -> &[Md] {
        self.node(md).map_or(&[], |node| node.operands)
    }

    /// The integer field that `md` is.
    #[inline]
    pub fn as_md_int(&self, md: Md) -> Option<u64> {
        match md.tag() {
            SMALL_INT => Some(md.payload().into()),
            LARGE_INT => Some(*self.made.ints.get(md.payload())),
            _ => None,
        }
    }

    /// The constant that `md` wraps, unless it mentions a global that has been deleted.
    #[inline]
    pub fn as_md_value(&self, md: Md) -> Option<Value> {
        (md.tag() == VALUE).then(|| self.surviving(*self.made.values.get(md.payload())))?
    }

    /// The integer constant, such as `i64 8`, that `md` wraps.
    #[inline]
    pub fn as_md_u64(&self, md: Md) -> Option<u64> {
        self.as_u64(self.as_md_value(md)?)
    }

    /// The bytes of the string that `md` is.
    pub fn as_md_bytes(&self, md: Md) -> Option<&[u8]> {
        md.as_string().map(|symbol| self.bytes(symbol))
    }
}
