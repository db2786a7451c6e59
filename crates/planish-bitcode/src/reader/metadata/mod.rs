//! Loads all metadata, the module's and its functions', into the module's one table of nodes.
//!
//! Segments are decoded in parallel. Once their sizes are known each gets its place in the table, and then their
//! references are resolved, again in parallel.

mod nodes;
mod segment;

use planish_ir::{Md, MdKind, Module};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
pub use segment::{Item, MetadataIds, Segment};

use super::record::{Fields, SavedRecords, bytes, lookup, symbol, undefined};
use super::{Tables, in_order};
use crate::bitstream::{Block, BlockReader, Entry, Operands};
use crate::codes::{block, function, metadata as code};
use crate::error::{Result, ensure, invalid};

/// The size in bits of a share of the module's records that is worth a task.
const SHARE_BITS: usize = 8 << 16;

/// The attachment kinds by their numbers in the file.
#[derive(Default)]
pub struct KindTable(FxHashMap<u64, MdKind>);

impl KindTable {
    pub fn define(&mut self, m: &Module, mut fields: Fields<'_>) -> Result<()> {
        self.0.insert(fields.next()?, m.md_kind(bytes(fields.0)));
        Ok(())
    }

    /// Pairs of a kind and a node.
    #[inline]
    pub fn attachments(&self, ids: MetadataIds<'_>, pairs: &[u64], out: &mut Vec<(MdKind, Md)>) -> Result<()> {
        for &[kind, id] in pairs.as_chunks().0 {
            out.push((*self.0.get(&kind).ok_or_else(|| undefined("metadata kind", kind))?, ids.node(id)?));
        }
        Ok(())
    }
}

/// Loads the nodes, fills in `tables.metadata`, and gives the items of each function.
pub fn load(
    m: &mut Module,
    tables: &mut Tables,
    blocks: &[Block<'_>],
    functions: &[Block<'_>],
) -> Result<Vec<Segment>> {
    let mut outer = ModuleRecords::default();
    let (read, own) = rayon::join(
        || blocks.iter().try_for_each(|block| outer.read(m, tables, block.enter(&tables.info))),
        || in_order(functions.par_iter().map(|&block| function_segment(m, tables, block))),
    );
    let (mut own, ModuleRecords { mut segments, others }) = (read.and(own)?, outer);

    let mut count = 0;
    for segment in segments.iter_mut().chain(&mut own) {
        ensure((count + segment.nodes.len()) < nodes::MAX_IDS as usize, "there are too many metadata nodes")?;
        segment.rebase(count as u32);
        count += segment.nodes.len();
    }
    for item in segments.iter_mut().flat_map(|segment| std::mem::take(&mut segment.items)) {
        tables.metadata.push(item.plain()?);
    }
    in_order(segments.par_iter_mut().chain(&mut own).map(|segment| segment.resolve(m, &tables.metadata)))?;
    m.nodes.reserve_for(segments.iter().chain(&own).map(|segment| &segment.nodes));
    for segment in segments.iter_mut().chain(&mut own) {
        m.nodes.append(&std::mem::take(&mut segment.nodes));
    }
    apply(m, tables, &others)?;
    Ok(own)
}

/// The metadata block of a function, which comes before its first instruction.
fn function_segment(m: &Module, tables: &Tables, function: Block<'_>) -> Result<Segment> {
    let (mut outer, mut operands, mut segment) =
        (function.enter(&tables.info), Operands::default(), Segment::default());
    loop {
        match outer.next(&mut operands)? {
            Entry::Block(found) if found.id == block::METADATA => {
                let mut reader = found.enter(&tables.info);
                while let Some(code) = reader.next_record(&mut operands)? {
                    segment.define(m, tables, code, Fields(&operands), reader.blob())?;
                }
            }
            Entry::Block(_) | Entry::Record(function::BLOCK_COUNT) => {}
            Entry::Record(_) | Entry::End => return Ok(segment),
        }
    }
}

/// The contents of the module's metadata blocks.
#[derive(Default)]
struct ModuleRecords {
    segments: Vec<Segment>,
    /// The records that define no id.
    others: SavedRecords,
}

impl ModuleRecords {
    fn read(&mut self, m: &Module, tables: &Tables, mut reader: BlockReader<'_>) -> Result<()> {
        let (mut operands, mut segment) = (Operands::default(), Segment::default());
        while let Some(code) = reader.next_record(&mut operands)? {
            match code {
                code::NAME | code::NAMED | code::KIND | code::GLOBAL_ATTACHMENT => {
                    _ = self.others.push(code, &operands)
                }
                code::INDEX => {}
                code::INDEX_OFFSET => {
                    let [low, high] = Fields(&operands).array()?;
                    self.segments.push(std::mem::take(&mut segment));
                    self.read_indexed(m, tables, &mut reader, high << 32 | low)?;
                }
                _ => segment.define(m, tables, code, Fields(&operands), reader.blob())?,
            }
        }
        self.segments.push(segment);
        Ok(())
    }

    /// Reads the next `length` bits, which an index of record positions follows, in parallel shares.
    fn read_indexed(&mut self, m: &Module, tables: &Tables, reader: &mut BlockReader<'_>, length: u64) -> Result<()> {
        let damaged = || invalid("the metadata index does not match the records");
        ensure(length <= reader.remaining_bits() as u64, "the metadata index lies outside its block")?;
        let (start, mut steps) = (reader.position(), Operands::default());
        let end = start + length as usize;
        let first = reader.clone();
        reader.seek(end);
        if reader.next_record(&mut steps)? != Some(code::INDEX) {
            return Err(damaged());
        }
        let (mut bounds, mut position) = (vec![start], start);
        for &step in &*steps {
            position = position.saturating_add(step.try_into().unwrap_or(usize::MAX));
            if position < end && position - bounds[bounds.len() - 1] >= SHARE_BITS {
                bounds.push(position);
            }
        }
        bounds.push(end);
        let share = |bounds: &[usize]| {
            let (mut reader, mut operands, mut segment) = (first.clone(), Operands::default(), Segment::default());
            reader.seek(bounds[0]);
            while reader.position() < bounds[1] {
                let code = reader.next_record(&mut operands)?.ok_or_else(damaged)?;
                segment.define(m, tables, code, Fields(&operands), reader.blob())?;
            }
            if reader.position() == bounds[1] { Ok(segment) } else { Err(damaged()) }
        };
        self.segments.extend(in_order(bounds.par_windows(2).map(share))?);
        Ok(())
    }
}

/// Carries out the records that name nodes or attach them to globals.
fn apply(m: &mut Module, tables: &mut Tables, records: &SavedRecords) -> Result<()> {
    let ids = MetadataIds { outer: &tables.metadata, own: &[] };
    let mut name = None;
    for (code, mut fields) in records.iter() {
        match code {
            code::KIND => tables.kinds.define(m, fields)?,
            code::NAME => name = Some(symbol(m, fields.0)),
            code::NAMED => {
                let name = name.take().ok_or_else(|| invalid("named metadata has no name"))?;
                m.named_metadata.push((name, fields.0.iter().map(|&id| ids.node(id)).collect::<Result<_>>()?));
            }
            _ => {
                let global = lookup(m.globals(), fields.next()?, "global")?;
                tables.kinds.attachments(ids, fields.0, &mut m.global_mut(global).metadata)?;
            }
        }
    }
    Ok(())
}
