//! Finds the module, its producer and its string table in a file.

use super::record::bytes;
use crate::bitstream::{Block, BlockReader, Entry, Operands};
use crate::codes::{MAGIC, STRING_ENTRY, WRAPPER_MAGIC, block, identification};
use crate::error::{Result, ensure, invalid, unsupported};

/// The parts of a file that matter. A symbol table for linkers may be there too, and is passed over.
#[derive(Default)]
pub struct Container<'a> {
    /// Such as `LLVM22.1.8`. It is filled in even if reading fails later.
    pub producer: Option<String>,
    pub strings: &'a [u8],
}

impl<'a> Container<'a> {
    /// Reads the outermost blocks and gives the module's.
    pub fn open(&mut self, file: &'a [u8]) -> Result<Block<'a>> {
        let stream = unwrap(file)?.strip_prefix(&MAGIC).ok_or_else(|| invalid("the magic number is missing"))?;
        let (mut reader, mut operands, mut module) = (BlockReader::top_level(stream), Operands::default(), None);
        // Archivers and the wrapper leave padding, which is too short for a block or else reads as an end marker.
        while reader.remaining_bits() > 64 {
            match reader.next(&mut operands)? {
                Entry::Block(found) if found.id == block::IDENTIFICATION => self.identify(found)?,
                Entry::Block(found) if found.id == block::STRING_TABLE => self.read_strings(found)?,
                Entry::Block(found) if found.id == block::MODULE && module.replace(found).is_some() => {
                    return Err(unsupported("the file holds more than one module"));
                }
                Entry::Block(_) | Entry::Record(_) => {}
                Entry::End => break,
            }
        }
        module.ok_or_else(|| invalid("the file holds no module"))
    }

    /// The major release of the LLVM that wrote the file.
    pub fn release(&self) -> Option<u32> {
        self.producer.as_ref()?.strip_prefix("LLVM")?.split('.').next()?.parse().ok()
    }

    fn identify(&mut self, block: Block<'a>) -> Result<()> {
        let (mut reader, mut operands) = (block.enter_alone(), Operands::default());
        while let Some(code) = reader.next_record(&mut operands)? {
            match (code, &*operands) {
                (identification::PRODUCER, name) => self.producer = Some(String::from_utf8_lossy(&bytes(name)).into()),
                (identification::EPOCH, &[epoch]) if epoch != 0 => return Err(unsupported(format!("epoch {epoch}"))),
                _ => {}
            }
        }
        Ok(())
    }

    fn read_strings(&mut self, block: Block<'a>) -> Result<()> {
        let mut reader = block.enter_alone();
        ensure(reader.next_record(&mut Operands::default())? == Some(STRING_ENTRY), "the string table is empty")?;
        self.strings = reader.blob();
        Ok(())
    }
}

/// Removes the header that Apple's targets put around bitcode: magic, version, offset, size and processor.
fn unwrap(file: &[u8]) -> Result<&[u8]> {
    if !file.starts_with(&WRAPPER_MAGIC) {
        return Ok(file);
    }
    let word = |index: usize| file.as_chunks().0.get(index).map(|&word| u32::from_le_bytes(word) as usize);
    let contents = || file.get(word(2)?..)?.get(..word(3)?);
    contents().ok_or_else(|| invalid("the wrapper header points outside the file"))
}
