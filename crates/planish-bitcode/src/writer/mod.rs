//! The writer. It surveys the bodies in parallel, numbers what they use, and then encodes all parts in parallel.
//!
//! Every block ends on a 32-bit boundary, so the parts are simply written out one after another.

mod abbreviations;
mod constants;
mod function;
mod globals;
mod label_users;
mod metadata;
mod numbering;
mod survey;
mod tables;

use std::io::{self, BufWriter, Write};

use planish_compat::Dialect;
pub use planish_compat::WriteOptions;
use planish_ir::{Body, GlobalId, Module, ObjectFormat, Triple};
use rayon::prelude::*;

use self::function::FunctionWriter;
use self::label_users::LabelUsers;
use self::metadata::MetadataBlock;
use self::numbering::Numbering;
use self::survey::Survey;
use self::tables::PLAIN_WIDTH;
use crate::bitstream::BitWriter;
use crate::codes::{MAGIC, WRAPPER_MAGIC, block, identification, module};

/// The width of abbreviation ids in the module block.
const MODULE_WIDTH: u32 = 3;
/// The format in which operands are distances and names are in a string table.
const MODULE_VERSION: u64 = 2;
const INSTRUCTIONS_PER_TASK: usize = 8192;
const OUTPUT_BUFFER_BYTES: usize = 1 << 18;

/// Writes a valid module, on the current thread pool. The bytes do not depend on the number of threads.
pub fn write(m: &Module, options: &WriteOptions, out: &mut impl Write) -> io::Result<()> {
    let functions = Vec::from_iter(m.globals().iter().filter_map(|&id| Some((id, m.body(id)?))));
    let batches = batches(&functions);
    let surveys: Vec<_> = batches.par_iter().map(|batch| survey(m, batch)).collect();
    let numbering = Numbering::new(m, &surveys);
    drop(surveys);
    let label_users = LabelUsers::find(&numbering, &functions);

    let encode_batch = |writer: &mut FunctionWriter<'_>, batch: &&[(GlobalId, &Body)]| {
        let mut out = BitWriter::inside(MODULE_WIDTH);
        batch.iter().for_each(|&(id, body)| writer.write(&mut out, id, body));
        out.finish()
    };
    let new_writer = || FunctionWriter::new(&numbering, &label_users, options);
    let encode_bodies = || batches.par_iter().map_init(new_writer, encode_batch).collect::<Vec<_>>();
    let encode_front = || module_front(&numbering, options.dialect);
    let encode_metadata = || MetadataBlock::new(&numbering, options.dialect);
    let ((front, metadata), bodies) = rayon::join(|| rayon::join(encode_front, encode_metadata), encode_bodies);
    let (front, strings) = front?;

    let mut module_end = BitWriter::inside(MODULE_WIDTH);
    module_end.end_block();
    let module_end = module_end.finish();
    let module_length = front.len() + metadata.len() + bodies.iter().map(Vec::len).sum::<usize>() + module_end.len();
    let (start, string_table) = (file_start(options.dialect, module_length), string_table(&strings));
    let (wrapper, padding) = wrapper(m.target(), start.len() + module_length + string_table.len());

    let mut out = BufWriter::with_capacity(OUTPUT_BUFFER_BYTES, out);
    [wrapper, start, front].iter().try_for_each(|part| out.write_all(part))?;
    metadata.write_to(&mut out)?;
    bodies.iter().chain(&[module_end, string_table, padding]).try_for_each(|part| out.write_all(part))?;
    out.flush()
}

/// Runs of consecutive functions that are worth a task each.
fn batches<'a, 'm>(functions: &'a [(GlobalId, &'m Body)]) -> Vec<&'a [(GlobalId, &'m Body)]> {
    let mut size = 0;
    let is_full = move |(_, body): &(GlobalId, &Body)| {
        size = if size >= INSTRUCTIONS_PER_TASK { 0 } else { size } + body.live_inst_count();
        size >= INSTRUCTIONS_PER_TASK
    };
    functions.split_inclusive(is_full).collect()
}

fn survey(m: &Module, batch: &[(GlobalId, &Body)]) -> Survey {
    let mut survey = Survey::default();
    batch.iter().for_each(|(_, body)| survey.add_body(m, body));
    survey
}

/// All of the module block that comes before the metadata, and the contents of the string table.
fn module_front(numbering: &Numbering<'_>, dialect: Dialect) -> io::Result<(Vec<u8>, Vec<u8>)> {
    let mut out = BitWriter::inside(MODULE_WIDTH);
    out.record(module::VERSION, &[MODULE_VERSION]);
    abbreviations::write_block_info(&mut out);
    tables::write_types(&mut out, numbering, dialect);
    tables::write_attributes(&mut out, numbering, dialect)?;
    let strings = globals::write_globals(&mut out, numbering);
    constants::write_constants(&mut out, numbering)?;
    tables::write_names(&mut out, numbering);
    Ok((out.finish(), strings))
}

/// The magic number, the identification block and the header of the module block.
fn file_start(dialect: Dialect, module_length: usize) -> Vec<u8> {
    let mut out = BitWriter::top_level();
    out.aligned_bytes(&MAGIC);
    out.block(block::IDENTIFICATION, PLAIN_WIDTH, |out| {
        let producer = format!("LLVM{}.0.0-planish-{}", dialect.release(), env!("CARGO_PKG_VERSION"));
        out.text_record(identification::PRODUCER, &[], producer.as_bytes());
        out.record(identification::EPOCH, &[0]);
    });
    out.block_header(block::MODULE, MODULE_WIDTH, module_length);
    out.finish()
}

fn string_table(strings: &[u8]) -> Vec<u8> {
    let mut out = BitWriter::top_level();
    out.block(block::STRING_TABLE, 3, |out| {
        out.define(&[&abbreviations::STRING_TABLE]);
        out.blob_header(&abbreviations::STRING_TABLE, &[], strings.len());
        out.aligned_bytes(strings);
    });
    out.finish()
}

/// The header and the padding that Apple's tools expect around `length` bytes of bitcode. Other targets have neither.
fn wrapper(target: Triple<'_>, length: usize) -> (Vec<u8>, Vec<u8>) {
    const HEADER_BYTES: usize = 20;
    const IS_64_BIT: u32 = 1 << 24;
    if !target.is_darwin() && target.object_format() != ObjectFormat::MachO {
        return Default::default();
    }
    let processor = match target.arch {
        _ if target.is_x86_64() => 7 | IS_64_BIT,
        _ if target.is_x86_32() => 7,
        "powerpc" => 18,
        "powerpc64" => 18 | IS_64_BIT,
        arm if arm.starts_with("arm") && !target.is_aarch64() => 12,
        _ => u32::MAX,
    };
    let words = [0, HEADER_BYTES as u32, length as u32, processor].map(u32::to_le_bytes);
    let total = HEADER_BYTES + length;
    ([&WRAPPER_MAGIC, words.as_flattened()].concat(), vec![0; total.next_multiple_of(16) - total])
}

/// The error for a module that the format cannot express.
fn unwritable(cause: &str) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, format!("cannot write bitcode: {cause}"))
}
