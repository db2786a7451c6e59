//! A run of metadata records that is decoded on its own: a function's, or a share of the module's.

use planish_ir::{Md, Module, Node, NodeKind, NodeTable, Type};
use rayon::prelude::*;

use super::nodes;
use crate::bitstream::BitCursor;
use crate::codes::metadata as code;
use crate::error::{Result, ensure, invalid, unknown};
use crate::node_layouts::Layout;
use crate::reader::Tables;
use crate::reader::record::{Fields, symbol, undefined};

/// How many strings are worth a task of their own.
const STRINGS_PER_TASK: usize = 2048;

/// What a metadata id stands for.
#[derive(Clone, Copy)]
pub enum Item {
    /// A string, a constant or a node.
    Plain(Md),
    /// A value of a function, by its id and with its type.
    Local(u32, Type),
    /// A `DIArgList`: a range of its segment's `list_entries`.
    List(u32, u32),
}

#[derive(Default)]
pub struct Segment {
    /// What each id that the records define stands for. Until [`Self::rebase`], nodes are numbered within `nodes`.
    pub items: Vec<Item>,
    pub nodes: NodeTable,
    /// The ids of the entries of all lists.
    pub list_entries: Vec<u64>,
    operands: Vec<Md>,
}

impl Segment {
    /// Reads a record that defines one id or, for strings, many.
    #[inline]
    pub fn define(
        &mut self,
        m: &Module,
        tables: &Tables,
        code: u32,
        mut fields: Fields<'_>,
        blob: &[u8],
    ) -> Result<()> {
        self.operands.clear();
        let item = match code {
            code::TUPLE | code::DISTINCT_TUPLE => {
                self.operands.extend(fields.0.iter().map(|&number| nodes::reference(number)));
                self.node(NodeKind::Tuple, code == code::DISTINCT_TUPLE)
            }
            code::VALUE => {
                let [type_id, id] = fields.array()?;
                match tables.values.get(id) {
                    Some(constant) => Item::Plain(m.md_value(constant)),
                    None => Item::Local(id.try_into().map_err(|_| undefined("value", id))?, tables.types.get(type_id)?),
                }
            }
            code::ARG_LIST => {
                let start = self.list_entries.len() as u32;
                self.list_entries.extend_from_slice(fields.0);
                Item::List(start, self.list_entries.len() as u32)
            }
            code::STRINGS => return self.strings(m, fields, blob),
            code::OLD_STRING => Item::Plain(Md::string(symbol(m, fields.0))),
            _ => {
                let layout = Layout::with_code(code).ok_or_else(|| unknown("metadata record", code))?;
                let distinct = nodes::decode(m, layout, fields, &mut self.operands)?;
                self.node(layout.kind, distinct)
            }
        };
        self.items.push(item);
        Ok(())
    }

    #[inline]
    fn node(&mut self, kind: NodeKind, distinct: bool) -> Item {
        Item::Plain(self.nodes.push(Node { kind, distinct, operands: &self.operands }))
    }

    /// The blob holds the lengths of all strings, and from an offset their bytes.
    fn strings(&mut self, m: &Module, mut fields: Fields<'_>, blob: &[u8]) -> Result<()> {
        let damaged = || invalid("the metadata strings do not fit their record");
        let [count, offset] = fields.array()?;
        let (lengths, mut text) = blob.split_at_checked(offset.try_into().unwrap_or(usize::MAX)).ok_or_else(damaged)?;
        let mut lengths = BitCursor::new(lengths);
        let mut next = || {
            let length = usize::try_from(lengths.vbr6()).ok().filter(|_| !lengths.overran())?;
            text.split_off(..length)
        };
        let strings = (0..count).map(|_| next().ok_or_else(damaged)).collect::<Result<Vec<_>>>()?;
        let intern = |&text: &&[u8]| Item::Plain(m.md_string(text));
        if strings.len() < 2 * STRINGS_PER_TASK {
            self.items.extend(strings.iter().map(intern));
        } else {
            self.items.par_extend(strings.par_iter().with_min_len(STRINGS_PER_TASK).map(intern));
        }
        Ok(())
    }

    /// Numbers the nodes among the items for a place in the module's table that starts at `base`.
    pub fn rebase(&mut self, base: u32) {
        for item in &mut self.items {
            if let Item::Plain(md) = item
                && let Some(index) = md.loaded_index()
            {
                *md = Md::loaded(base + index);
            }
        }
    }

    /// Replaces the file ids in the nodes. `outer` has the ids that come before this segment's own items.
    pub fn resolve(&mut self, m: &Module, outer: &[Md]) -> Result<()> {
        let ids = MetadataIds { outer, own: &self.items };
        for operand in self.nodes.all_operands_mut() {
            if let Some(id) = operand.loaded_index() {
                *operand = ids.plain(id.into())?;
            }
        }
        for index in 0..self.nodes.len() as u32 {
            let kind = self.nodes.get(index).kind;
            nodes::unwrap_integers(m, kind, self.nodes.operands_mut(index));
        }
        Ok(())
    }
}

/// The metadata ids that are in force: the module's, then a function's.
#[derive(Clone, Copy)]
pub struct MetadataIds<'a> {
    pub outer: &'a [Md],
    pub own: &'a [Item],
}

impl MetadataIds<'_> {
    #[inline]
    pub fn item(self, id: u64) -> Result<Item> {
        let index = usize::try_from(id).unwrap_or(usize::MAX);
        match index.checked_sub(self.outer.len()) {
            Some(index) => self.own.get(index).copied().ok_or_else(|| undefined("metadata", id)),
            None => Ok(Item::Plain(self.outer[index])),
        }
    }

    #[inline]
    pub fn plain(self, id: u64) -> Result<Md> {
        self.item(id)?.plain()
    }

    #[inline]
    pub fn node(self, id: u64) -> Result<Md> {
        let md = self.plain(id)?;
        ensure(md.is_node(), "a string or constant stands where a metadata node must")?;
        Ok(md)
    }
}

impl Item {
    #[inline]
    pub fn plain(self) -> Result<Md> {
        match self {
            Item::Plain(md) => Ok(md),
            _ => Err(invalid("a function's value is used as metadata outside a call or debug record")),
        }
    }
}
