//! The state spaces. Each has addresses of its own, so that an access through the wrong one fails.

use anyhow::{Context, Result, bail, ensure};

use super::program::Space;

/// Each space but the global one takes this many addresses, and so does each global buffer.
const REGION: u64 = 1 << 28;
const FIRST_BUFFER: u64 = 1 << 40;

/// A generic address of shared, constant, local or parameter memory is this much above its own.
const WINDOW: u64 = 0x7f << 48;
const SMALL_SPACES: [Space; 4] = [Space::Shared, Space::Const, Space::Local, Space::Param];

/// The address of function number zero.
pub(super) const FUNCTIONS: u64 = 5 * REGION;

/// Where shared memory whose size the launch gives starts.
pub(super) const DYNAMIC_SHARED: u64 = 48 << 10;

/// What memory holds before it is written.
pub(super) const UNWRITTEN: u8 = 0xcd;

/// The first address of a space other than the global one.
pub(super) fn start_of(space: Space) -> u64 {
    SMALL_SPACES.iter().position(|&small| small == space).map_or(FIRST_BUFFER, |index| (index as u64 + 1) * REGION)
}

pub(super) fn to_generic(space: Space, address: u64) -> u64 {
    if space == Space::Global { address } else { address.wrapping_add(WINDOW) }
}

pub(super) fn from_generic(space: Space, address: u64) -> u64 {
    if space == Space::Global { address } else { address.wrapping_sub(WINDOW) }
}

/// The space that a generic address lies in.
pub(super) fn space_of(generic: u64) -> Space {
    let is_inside = |&space: &Space| from_generic(space, generic).wrapping_sub(start_of(space)) < REGION;
    SMALL_SPACES.into_iter().find(is_inside).unwrap_or(Space::Global)
}

/// The space of an address that a module's variable has.
pub(super) fn home_of(address: u64) -> Space {
    if address >= FIRST_BUFFER { Space::Global } else { space_of(address.wrapping_add(WINDOW)) }
}

#[derive(Clone)]
struct Buffer {
    bytes: Vec<u8>,
    /// For each byte, the kinds of access that it has had in this launch.
    history: Vec<u8>,
}

/// How memory is accessed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    Read = 0,
    Write = 1,
    NonCoherentRead = 2,
}

/// All memory but the threads' own.
#[derive(Clone, Default)]
pub(super) struct Image {
    buffers: Vec<Buffer>,
    constant: Vec<u8>,
    pub shared: Vec<u8>,
    pub parameters: Vec<u8>,
}

impl Image {
    /// Adds a variable, and gives its address.
    pub fn allocate(&mut self, space: Space, bytes: Vec<u8>, align: u64) -> u64 {
        let memory = match space {
            Space::Shared => &mut self.shared,
            Space::Const => &mut self.constant,
            _ => {
                self.buffers.push(Buffer { history: vec![0; bytes.len()], bytes });
                return FIRST_BUFFER + (self.buffers.len() as u64 - 1) * REGION;
            }
        };
        let offset = memory.len().next_multiple_of(align as usize);
        memory.resize(offset, 0);
        memory.extend(bytes);
        start_of(space) + offset as u64
    }

    /// The global buffer that starts at an address.
    pub fn buffer(&self, address: u64) -> &[u8] {
        &self.buffers[((address - FIRST_BUFFER) / REGION) as usize].bytes
    }

    /// `size` bytes, which must be aligned to their size, at an address in `space` or at a generic one.
    pub fn access<'a>(
        &'a mut self,
        local: &'a mut [u8],
        space: Option<Space>,
        address: u64,
        size: u64,
        access: Access,
    ) -> Result<&'a mut [u8]> {
        let (space, address) = match space {
            // The parameters of calls lie in the frame.
            Some(Space::Param) if address < start_of(Space::Param) => (Space::Local, address),
            Some(space) => (space, address),
            None => (space_of(address), from_generic(space_of(address), address)),
        };
        ensure!(address % size == 0, "an access of {size} bytes at {address:#x} is misaligned");
        let offset = address.wrapping_sub(start_of(space));
        let range = |offset: u64| offset as usize..offset.saturating_add(size) as usize;
        let bytes = match space {
            Space::Const | Space::Param if access == Access::Write => bail!("{space:?} memory cannot be written"),
            Space::Shared => self.shared.get_mut(range(offset)),
            Space::Const => self.constant.get_mut(range(offset)),
            Space::Param => self.parameters.get_mut(range(offset)),
            Space::Local => local.get_mut(range(offset)),
            Space::Global => match self.buffers.get_mut((offset / REGION) as usize) {
                Some(buffer) => buffer.access(range(offset % REGION), access)?,
                None => None,
            },
        };
        bytes.with_context(|| format!("{address:#x} is outside {space:?} memory"))
    }
}

impl Buffer {
    fn access(&mut self, range: std::ops::Range<usize>, access: Access) -> Result<Option<&mut [u8]>> {
        for history in self.history.get_mut(range.clone()).filter(|_| access != Access::Read).unwrap_or_default() {
            *history |= access as u8;
            ensure!(*history == access as u8, "the kernel writes memory that it reads with ld.global.nc");
        }
        Ok(self.bytes.get_mut(range))
    }
}

pub(super) fn read_bits(bytes: &[u8]) -> u64 {
    let mut word = [0; 8];
    word[..bytes.len()].copy_from_slice(bytes);
    u64::from_le_bytes(word)
}

pub(super) fn write_bits(bytes: &mut [u8], bits: u64) {
    bytes.copy_from_slice(&bits.to_le_bytes()[..bytes.len()]);
}
