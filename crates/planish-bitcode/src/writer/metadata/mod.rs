//! The module's metadata block, whose nodes are encoded in parallel.

mod nodes;
mod numbering;

use std::io;

pub use numbering::MetadataNumbering;
use planish_compat::Dialect;
use planish_ir::{Md, MdKind, Module};
use rayon::prelude::*;

use self::nodes::NodeEncoder;
use self::numbering::Class;
use super::MODULE_WIDTH;
use super::abbreviations::metadata as forms;
use super::numbering::Numbering;
use crate::bitstream::BitWriter;
use crate::codes::{block, metadata as code};

const NODES_PER_TASK: usize = 4096;

/// The block, but for the bytes of its strings. They can be most of the file, so they go straight to the output.
pub struct MetadataBlock<'a> {
    m: &'a Module,
    before_strings: Vec<u8>,
    strings: &'a [Md],
    text_length: usize,
    after_strings: Vec<u8>,
}

impl<'a> MetadataBlock<'a> {
    pub fn new(numbering: &'a Numbering<'_>, dialect: Dialect) -> Self {
        let (m, strings) = (numbering.m, numbering.metadata.members(Class::String));
        let ((lengths, text_length), after_strings) =
            rayon::join(|| string_lengths(m, strings), || records_after_strings(numbering, dialect));
        let mut front = BitWriter::inside(forms::WIDTH);
        if !strings.is_empty() {
            front.blob_header(
                &forms::STRINGS,
                &[strings.len() as u64, lengths.len() as u64],
                lengths.len() + text_length,
            );
            front.aligned_bytes(&lengths);
        }
        let front = front.finish();
        let mut header = BitWriter::inside(MODULE_WIDTH);
        header.block_header(
            block::METADATA,
            forms::WIDTH,
            front.len() + text_length.next_multiple_of(4) + after_strings.len(),
        );
        header.aligned_bytes(&front);
        Self { m, before_strings: header.finish(), strings, text_length, after_strings }
    }

    pub fn len(&self) -> usize {
        self.before_strings.len() + self.text_length.next_multiple_of(4) + self.after_strings.len()
    }

    pub fn write_to(&self, out: &mut impl io::Write) -> io::Result<()> {
        out.write_all(&self.before_strings)?;
        self.strings.iter().try_for_each(|&string| out.write_all(text(self.m, string)))?;
        out.write_all(&[0; 4][..self.text_length.next_multiple_of(4) - self.text_length])?;
        out.write_all(&self.after_strings)
    }
}

fn text(m: &Module, string: Md) -> &[u8] {
    m.as_md_bytes(string).unwrap_or_default()
}

/// The encoded lengths of the strings, and their sum.
fn string_lengths(m: &Module, strings: &[Md]) -> (Vec<u8>, usize) {
    let mut lengths = BitWriter::top_level();
    let total =
        strings.iter().map(|&string| text(m, string).len()).inspect(|&length| lengths.vbr6(length as u64)).sum();
    (lengths.finish(), total)
}

/// Some records, with the length of each in bits.
struct Share {
    records: BitWriter,
    lengths: Vec<u32>,
}

impl Share {
    fn of<T: Copy>(items: &[T], encode: impl Fn(T, &mut Vec<u64>) -> u32) -> Self {
        let (mut records, mut record) = (BitWriter::inside(forms::WIDTH), Vec::new());
        let write = |&item: &T| {
            record.clear();
            let (start, code) = (records.position(), encode(item, &mut record));
            forms::record(&mut records, code, &record);
            (records.position() - start) as u32
        };
        let lengths = items.iter().map(write).collect();
        Self { records, lengths }
    }
}

fn records_after_strings(numbering: &Numbering<'_>, dialect: Dialect) -> Vec<u8> {
    let (m, metadata) = (numbering.m, &numbering.metadata);
    let mut shares = vec![Share::of(&Vec::from_iter(metadata.constants(m)), |constant, record| {
        record.extend([numbering.types.id(m.constant_type(constant)), numbering.constant_id(constant)]);
        code::VALUE
    })];
    let encoder = NodeEncoder::new(m, metadata, dialect);
    let encode = |md, record: &mut Vec<u64>| encoder.encode(m.node(md).expect("only nodes are listed"), record);
    let chunks = |class| metadata.members(class).par_chunks(NODES_PER_TASK);
    shares.par_extend(chunks(Class::Distinct).chain(chunks(Class::Uniqued)).map(|nodes| Share::of(nodes, encode)));

    let mut out = BitWriter::inside(forms::WIDTH);
    write_indexed(&mut out, shares);
    write_roots(&mut out, numbering);
    out.end_block();
    out.finish()
}

/// Writes the records with an index of their positions, which lets a reader load them lazily or in parallel.
fn write_indexed(out: &mut BitWriter, shares: Vec<Share>) {
    let count: usize = shares.iter().map(|share| share.lengths.len()).sum();
    if count == 0 {
        return;
    }
    let length: u64 = shares.iter().map(|share| share.records.position() as u64).sum();
    out.reserve(length as usize / 8 + 2 * count);
    out.abbreviated(&forms::INDEX_OFFSET, &[length & 0xffff_ffff, length >> 32]);
    let mut steps = vec![0];
    for share in shares {
        out.append(&share.records);
        steps.extend(share.lengths);
    }
    out.record_header(code::INDEX, count);
    steps[..count].iter().for_each(|&step| out.vbr6(step.into()));
}

/// Writes the named metadata, and what is attached to the globals that have no body.
fn write_roots(out: &mut BitWriter, numbering: &Numbering<'_>) {
    let (m, mut record) = (numbering.m, Vec::new());
    for (name, nodes) in &m.named_metadata {
        out.text_record(code::NAME, &[], m.bytes(*name));
        out.record(code::NAMED, &Vec::from_iter(nodes.iter().map(|&node| numbering.metadata.id(node))));
    }
    for &id in m.globals().iter().filter(|&&id| !m.global(id).metadata.is_empty() && m.body(id).is_none()) {
        record.clear();
        record.push(numbering.constant_id(id.into()));
        push_attachments(numbering, &m.global(id).metadata, &mut record);
        out.record(code::GLOBAL_ATTACHMENT, &record);
    }
}

#[inline]
pub fn push_attachments(numbering: &Numbering<'_>, entries: &[(MdKind, Md)], record: &mut Vec<u64>) {
    for &(kind, node) in entries {
        record.extend_from_slice(&[numbering.kinds.id(kind), numbering.metadata.id(node)]);
    }
}
