//! The reader. It takes the module's tables one after another, and then metadata and function bodies in parallel.

mod attributes;
mod constants;
mod container;
mod function;
mod globals;
mod metadata;
mod record;
mod types;
mod values;

use planish_ir::{Block as BasicBlock, GlobalFinder, GlobalId, Linkage, Md, Module, Symbol, SyncScope, Value};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use self::attributes::AttributeTable;
use self::constants::{TakenBlock, read_constants};
use self::container::Container;
use self::function::FunctionReader;
use self::globals::{Definition, GlobalReader};
use self::metadata::{KindTable, Segment};
use self::record::{Fields, SavedRecords, symbol};
use self::types::TypeTable;
use self::values::ValueTable;
use crate::bitstream::{BLOCK_INFO, Block, BlockInfo, Entry, Operands};
use crate::codes::{DEFAULT_SYNC_SCOPES, block};
use crate::error::{ReadError, Result, ensure, invalid, unsupported};

/// Reads a module, on the current thread pool, and upgrades it to the newest release. It is not verified.
///
/// A ThinLTO summary, a symbol table and the order of use lists are passed over.
pub fn read(file: &[u8]) -> std::result::Result<Module, ReadError> {
    read_into(Module::new(), file)
}

/// Like [`read`], into a module in which things may have been interned, but which is otherwise new.
pub fn read_into(module: Module, file: &[u8]) -> std::result::Result<Module, ReadError> {
    read_file(module, file, None)
}

/// Like [`read`], for a library: the functions that neither the named ones nor any variable need become declarations.
pub fn read_needed(file: &[u8], names: &[String]) -> std::result::Result<Module, ReadError> {
    read_file(Module::new(), file, Some(names))
}

fn read_file(module: Module, file: &[u8], needed: Option<&[String]>) -> std::result::Result<Module, ReadError> {
    let mut container = Container::default();
    let module = container.open(file).and_then(|block| read_module(module, &container, block, needed));
    module.map_err(|error| error.produced_by(container.producer.as_deref()))
}

/// What the numbers in the records of functions stand for.
#[derive(Default)]
struct Tables {
    info: BlockInfo,
    types: TypeTable,
    attributes: AttributeTable,
    values: ValueTable<'static>,
    metadata: Vec<Md>,
    kinds: KindTable,
    bundle_tags: Vec<Symbol>,
    sync_scopes: Vec<SyncScope>,
}

/// The entries of the module block, with the nested blocks not entered yet.
#[derive(Default)]
struct Contents<'a> {
    records: SavedRecords,
    blocks: Vec<Block<'a>>,
    functions: Vec<Block<'a>>,
}

impl<'a> Contents<'a> {
    fn scan(module: Block<'a>) -> Result<Self> {
        let (mut reader, mut operands, mut contents) = (module.enter_alone(), Operands::default(), Self::default());
        loop {
            match reader.next(&mut operands)? {
                Entry::Record(code) => _ = contents.records.push(code, &operands),
                Entry::Block(found) if found.id == block::FUNCTION => contents.functions.push(found),
                Entry::Block(found) => contents.blocks.push(found),
                Entry::End => return Ok(contents),
            }
        }
    }

    fn all(&self, id: u32) -> impl Iterator<Item = Block<'a>> {
        self.blocks.iter().copied().filter(move |block| block.id == id)
    }

    /// The block of a kind that a module has at most once.
    fn only(&self, id: u32) -> Result<Option<Block<'a>>> {
        ensure(self.all(id).count() <= 1, "a table of the module is given twice")?;
        Ok(self.all(id).next())
    }

    /// Passes on the operands of each record in the block of one kind.
    fn each_record(&self, id: u32, info: &BlockInfo, mut take: impl FnMut(&[u64]) -> Result<()>) -> Result<()> {
        let Some(block) = self.only(id)? else { return Ok(()) };
        let (mut reader, mut operands) = (block.enter(info), Operands::default());
        while reader.next_record(&mut operands)?.is_some() {
            take(&operands)?;
        }
        Ok(())
    }
}

fn read_module(
    mut m: Module,
    container: &Container<'_>,
    module_block: Block<'_>,
    needed: Option<&[String]>,
) -> Result<Module> {
    let contents = Contents::scan(module_block)?;
    m.producer_version = container.release();
    globals::read_target(&mut m, &contents.records)?;
    let mut tables = read_tables(&m, &contents, module_block.len())?;
    let mut taken_blocks = Vec::new();
    let definitions = read_globals(&mut m, &mut tables, &contents, container.strings, &mut taken_blocks)?;
    ensure(definitions.len() == contents.functions.len(), "the defined functions and the bodies differ in number")?;
    let segments =
        metadata::load(&mut m, &mut tables, &Vec::from_iter(contents.all(block::METADATA)), &contents.functions)?;
    m.settle_tables();
    let bodies = definitions.iter().zip(contents.functions).zip(segments);
    let unread = bodies.map(|((definition, block), segment)| Unread { definition, block, segment }).collect();
    match needed {
        None => read_bodies(&mut m, &tables, unread, &mut taken_blocks)?,
        Some(names) => read_needed_bodies(&mut m, &tables, unread, names, &mut taken_blocks)?,
    }
    label_blocks(&mut m, &taken_blocks)?;
    planish_compat::upgrade(&mut m).map_err(|error| unsupported(error.to_string()))?;
    Ok(m)
}

/// Reads the tables that depend on no global.
fn read_tables(m: &Module, contents: &Contents<'_>, module_length: usize) -> Result<Tables> {
    let mut tables = Tables::default();
    if let Some(block) = contents.only(BLOCK_INFO)? {
        tables.info = BlockInfo::read(block)?;
    }
    let info = &tables.info;
    if let Some(block) = contents.only(block::TYPES)? {
        tables.types = TypeTable::read(m, block.enter(info))?;
    }
    if let Some(block) = contents.only(block::ATTRIBUTE_GROUPS)? {
        tables.attributes.read_groups(m, &tables.types, block.enter(info))?;
    }
    if let Some(block) = contents.only(block::ATTRIBUTE_LISTS)? {
        tables.attributes.read_lists(m, block.enter(info), 8 * module_length)?;
    }
    contents.each_record(block::METADATA_KINDS, info, |operands| tables.kinds.define(m, Fields(operands)))?;
    contents.each_record(block::BUNDLE_TAGS, info, |name| {
        tables.bundle_tags.push(symbol(m, name));
        Ok(())
    })?;
    let mut add_scope = |name| {
        tables.sync_scopes.push(m.sync_scope(name).ok_or_else(|| unsupported("too many synchronisation scopes"))?);
        Ok(())
    };
    match contents.only(block::SYNC_SCOPES)? {
        Some(_) => contents.each_record(block::SYNC_SCOPES, info, |name| add_scope(symbol(m, name)))?,
        None => DEFAULT_SYNC_SCOPES.iter().try_for_each(|name| add_scope(m.symbol(name)))?,
    }
    Ok(tables)
}

/// Reads the globals and the module's constants, and gives the functions that have bodies.
fn read_globals(
    m: &mut Module,
    tables: &mut Tables,
    contents: &Contents<'_>,
    strings: &[u8],
    taken_blocks: &mut Vec<TakenBlock>,
) -> Result<Vec<Definition>> {
    let Tables { info, types, attributes, values, .. } = tables;
    let mut globals = GlobalReader::new(types, attributes);
    contents.records.iter().try_for_each(|(code, fields)| globals.read_record(m, code, fields, strings))?;
    contents.all(block::VALUE_NAMES).try_for_each(|block| globals.read_names(m, block.enter(info)))?;
    values.own.extend(m.globals().iter().copied().map(Value::from));
    for block in contents.all(block::CONSTANTS) {
        read_constants(m, types, block.enter(info), &mut Operands::default(), values, taken_blocks)?;
    }
    globals.fill_in_constants(m, &values.own)?;
    Ok(globals.definitions)
}

/// A function whose body is still in the file.
struct Unread<'a> {
    definition: &'a Definition,
    block: Block<'a>,
    segment: Segment,
}

/// Reads in rounds, each of the functions that the last has come to mention.
fn read_needed_bodies(
    m: &mut Module,
    tables: &Tables,
    unread: Vec<Unread<'_>>,
    names: &[String],
    taken_blocks: &mut Vec<TakenBlock>,
) -> Result<()> {
    let mut unread: FxHashMap<GlobalId, Unread<'_>> =
        unread.into_iter().map(|it| (it.definition.function, it)).collect();
    let (mut wanted, mut finder) =
        (Vec::from_iter(names.iter().filter_map(|name| m.global_named(name))), GlobalFinder::default());
    for constant in m.globals().iter().flat_map(|&id| m.global(id).constants()) {
        finder.find(m, constant, &mut |id| wanted.push(id));
    }
    wanted.extend(taken_blocks.iter().map(|taken| taken.0));
    while !wanted.is_empty() {
        let round: Vec<Unread<'_>> = wanted.drain(..).filter_map(|id| unread.remove(&id)).collect();
        let functions: Vec<GlobalId> = round.iter().map(|it| it.definition.function).collect();
        read_bodies(m, tables, round, taken_blocks)?;
        for body in functions.into_iter().filter_map(|id| m.body(id)) {
            finder.find_in_body(m, body, &mut |id| wanted.push(id));
        }
    }
    for id in unread.into_keys() {
        (m.global_mut(id).linkage, m.global_mut(id).comdat) = (Linkage::External, None);
    }
    Ok(())
}

fn read_bodies(
    m: &mut Module,
    tables: &Tables,
    unread: Vec<Unread<'_>>,
    taken_blocks: &mut Vec<TakenBlock>,
) -> Result<()> {
    let definitions: Vec<&Definition> = unread.iter().map(|it| it.definition).collect();
    let functions = unread.into_par_iter().map_init(
        || FunctionReader::new(m, tables),
        |reader, Unread { definition, block, segment }| {
            let name = m.bytes(m.global(definition.function).name());
            reader.read(definition, block, segment).map_err(|error| error.in_function(name))
        },
    );
    for (definition, function) in definitions.iter().zip(in_order(functions)?) {
        m.set_body(definition.function, Some(function.body));
        m.global_mut(definition.function).metadata.extend(function.metadata);
        taken_blocks.extend(function.taken_blocks);
    }
    Ok(())
}

fn label_blocks(m: &mut Module, taken_blocks: &[TakenBlock]) -> Result<()> {
    for &(function, label) in taken_blocks {
        let body = m.body_mut(function).filter(|body| (label.0 as usize) < body.block_count());
        let body = body.ok_or_else(|| invalid("a blockaddress names a block that does not exist"))?;
        body.set_label(BasicBlock::from_u32(label.0), label);
    }
    Ok(())
}

/// All results, or the error that comes first in the file however the threads were timed.
fn in_order<T: Send>(results: impl IndexedParallelIterator<Item = Result<T>>) -> Result<Vec<T>> {
    results.collect::<Vec<_>>().into_iter().collect()
}

#[cfg(test)]
mod tests;
