//! The `target datalayout` string.

use crate::Type;

/// An alignment in bytes: a power of two, at most 2^32.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Default)]
pub struct Align(pub(crate) u8);

impl Align {
    /// No alignment.
    pub const ONE: Align = Align(0);
    /// The largest alignment.
    pub const MAX: Align = Align(32);

    /// The alignment of `bytes`, if that is a valid one.
    pub fn new(bytes: u64) -> Option<Align> {
        Align::from_log2(bytes.trailing_zeros()).filter(|_| bytes.is_power_of_two())
    }

    /// The alignment of `2^log2` bytes, if that is a valid one.
    pub fn from_log2(log2: u32) -> Option<Align> {
        (log2 <= Self::MAX.log2()).then_some(Align(log2 as u8))
    }

    /// The smallest alignment that is at least `bytes`.
    pub fn covering(bytes: u64) -> Align {
        bytes.checked_next_power_of_two().and_then(Align::new).unwrap_or(Align::MAX)
    }

    /// The alignment in bytes.
    pub fn bytes(self) -> u64 {
        1 << self.0
    }

    /// The number of low address bits that are zero.
    pub fn log2(self) -> u32 {
        self.0.into()
    }

    /// The alignment of an address `offset` bytes away from one with this alignment.
    pub fn at_offset(self, offset: u64) -> Align {
        Align(self.log2().min(offset.trailing_zeros()) as u8)
    }
}

/// The required and the preferred alignment of types of one width.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Spec {
    pub bits: u32,
    pub abi: Align,
    pub preferred: Align,
}

const fn spec(bits: u32, abi: u8, preferred: u8) -> Spec {
    Spec { bits, abi: Align(abi), preferred: Align(preferred) }
}

#[derive(Clone, Copy, Debug)]
struct PointerSpec {
    address_space: u32,
    spec: Spec,
    index_bits: u32,
}

/// A malformed data layout string.
#[derive(Debug, thiserror::Error)]
#[error("invalid data layout item '{item}': {reason}")]
pub struct DataLayoutError {
    item: String,
    reason: &'static str,
}

/// The target's sizes, alignments and address spaces.
#[derive(Clone, Debug)]
pub struct DataLayout {
    text: String,
    /// Whether the most significant byte comes first.
    pub big_endian: bool,
    /// The address space of allocas.
    pub alloca_address_space: u32,
    /// The address space of functions.
    pub program_address_space: u32,
    /// The default address space of global variables.
    pub globals_address_space: u32,
    /// The stack's natural alignment, if stated.
    pub stack_align: Option<Align>,
    /// The integer widths that the target computes in.
    pub native_widths: Vec<u32>,
    non_integral: Vec<u32>,
    pointers: Vec<PointerSpec>,
    ints: Vec<Spec>,
    pub(crate) floats: Vec<Spec>,
    pub(crate) vectors: Vec<Spec>,
    pub(crate) aggregate: Spec,
}

impl Default for DataLayout {
    fn default() -> Self {
        DataLayout {
            text: String::new(),
            big_endian: false,
            alloca_address_space: 0,
            program_address_space: 0,
            globals_address_space: 0,
            stack_align: None,
            native_widths: Vec::new(),
            non_integral: Vec::new(),
            pointers: vec![PointerSpec { address_space: 0, spec: spec(64, 3, 3), index_bits: 64 }],
            ints: vec![spec(8, 0, 0), spec(16, 1, 1), spec(32, 2, 2), spec(64, 2, 3)],
            floats: vec![spec(16, 1, 1), spec(32, 2, 2), spec(64, 3, 3), spec(128, 4, 4)],
            vectors: vec![spec(64, 3, 3), spec(128, 4, 4)],
            aggregate: spec(0, 0, 3),
        }
    }
}

type Parsed<T> = Result<T, &'static str>;

fn number(text: &str) -> Parsed<u32> {
    let digits = Some(text).filter(|text| !text.starts_with('+'));
    digits.and_then(|text| text.parse().ok()).filter(|&n| n < 1 << 24).ok_or("expected a 24-bit integer")
}

fn width(text: &str) -> Parsed<u32> {
    number(text).and_then(|bits| if bits == 0 { Err("a size must not be zero") } else { Ok(bits) })
}

fn alignment(text: &str) -> Parsed<Align> {
    let bits = number(text)?;
    let align = Align::new((bits / 8).into()).filter(|_| bits % 8 == 0 && bits < 1 << 16);
    align.ok_or("an alignment must be a power of two times 8 bits, below 65536")
}

fn alignments(bits: u32, abi: Align, preferred: Option<&&str>) -> Parsed<Spec> {
    let preferred = preferred.map_or(Ok(abi), |text| alignment(text))?;
    if preferred < abi {
        return Err("the preferred alignment is below the required one");
    }
    Ok(Spec { bits, abi, preferred })
}

impl DataLayout {
    /// Reads a data layout string.
    pub fn parse(text: &str) -> Result<DataLayout, DataLayoutError> {
        let mut layout = DataLayout { text: text.to_owned(), ..DataLayout::default() };
        for item in text.split('-').filter(|_| !text.is_empty()) {
            layout.apply(item).map_err(|reason| DataLayoutError { item: item.to_owned(), reason })?;
        }
        Ok(layout)
    }

    fn apply(&mut self, item: &str) -> Parsed<()> {
        let (letter, rest) = item.split_at_checked(1).ok_or("expected a letter")?;
        match (letter, rest.split(':').collect::<Vec<_>>().as_slice()) {
            ("e" | "E", [""]) => self.big_endian = letter == "E",
            ("A", [space]) => self.alloca_address_space = number(space)?,
            ("P", [space]) => self.program_address_space = number(space)?,
            ("G", [space]) => self.globals_address_space = number(space)?,
            ("S", [bits]) => self.stack_align = Some(alignment(bits)?),
            ("F", [rule]) => drop(alignment(rule.strip_prefix(['i', 'n']).ok_or("expected 'Fi' or 'Fn'")?)?),
            ("m", ["", "e" | "l" | "o" | "m" | "x" | "w" | "a"]) | ("s", _) => {}
            ("n", ["i", spaces @ ..]) if !spaces.is_empty() => {
                for space in spaces {
                    self.add_non_integral(number(space)?)?;
                }
            }
            ("n", widths) => self.native_widths = widths.iter().map(|bits| width(bits)).collect::<Parsed<_>>()?,
            ("a", ["" | "0", abi, rest @ ..]) if rest.len() <= 1 => {
                let abi = if *abi == "0" { Align::ONE } else { alignment(abi)? };
                self.aggregate = alignments(0, abi, rest.first())?;
            }
            ("i" | "f" | "v", [bits, abi, rest @ ..]) if rest.len() <= 1 => {
                self.set_primitive(letter, alignments(width(bits)?, alignment(abi)?, rest.first())?)?;
            }
            ("p", [space, bits, abi, rest @ ..]) if rest.len() <= 2 => {
                let spec = alignments(width(bits)?, alignment(abi)?, rest.first())?;
                self.set_pointer(space, spec, rest.get(1).map_or(Ok(spec.bits), |bits| width(bits))?)?;
            }
            _ => return Err("unknown or malformed specification"),
        }
        Ok(())
    }

    fn add_non_integral(&mut self, address_space: u32) -> Parsed<()> {
        self.non_integral.push(address_space);
        if address_space == 0 { Err("address space 0 cannot be non-integral") } else { Ok(()) }
    }

    fn set_primitive(&mut self, letter: &str, spec: Spec) -> Parsed<()> {
        let specs = match letter {
            "i" if spec.bits == 8 && spec.abi != Align::ONE => return Err("i8 must be aligned to 8 bits"),
            "i" => &mut self.ints,
            "f" => &mut self.floats,
            _ => &mut self.vectors,
        };
        match specs.binary_search_by_key(&spec.bits, |known| known.bits) {
            Ok(index) => specs[index] = spec,
            Err(index) => specs.insert(index, spec),
        }
        Ok(())
    }

    fn set_pointer(&mut self, space: &str, spec: Spec, index_bits: u32) -> Parsed<()> {
        let digits = space.trim_start_matches(['u', 'e']);
        let address_space = if digits.is_empty() { 0 } else { number(digits)? };
        if digits.len() < space.len() {
            self.add_non_integral(address_space)?;
        }
        if index_bits > spec.bits || spec.bits > Type::MAX_INT_WIDTH {
            return Err("the index is wider than the pointer, or the pointer than any integer");
        }
        let pointer = PointerSpec { address_space, spec, index_bits };
        match self.pointers.iter_mut().find(|known| known.address_space == address_space) {
            Some(known) => *known = pointer,
            None => self.pointers.push(pointer),
        }
        Ok(())
    }

    /// The string that this layout was read from.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    #[inline]
    fn pointer(&self, address_space: u32) -> &PointerSpec {
        self.pointers.iter().find(|known| known.address_space == address_space).unwrap_or(&self.pointers[0])
    }

    #[inline]
    pub(crate) fn pointer_spec(&self, address_space: u32) -> Spec {
        self.pointer(address_space).spec
    }

    #[inline]
    pub(crate) fn int_spec(&self, bits: u32) -> Spec {
        let widest = self.ints[self.ints.len() - 1];
        Spec { bits, ..self.ints.iter().copied().find(|spec| spec.bits >= bits).unwrap_or(widest) }
    }

    /// The width of pointers in an address space.
    #[inline]
    pub fn pointer_width(&self, address_space: u32) -> u32 {
        self.pointer(address_space).spec.bits
    }

    /// The width in which `getelementptr` computes offsets in an address space.
    #[inline]
    pub fn index_width(&self, address_space: u32) -> u32 {
        self.pointer(address_space).index_bits
    }

    /// Whether pointers of an address space have no stable integer value.
    pub fn is_non_integral(&self, address_space: u32) -> bool {
        self.non_integral.contains(&address_space)
    }

    /// Whether the target computes in integers of this width.
    pub fn is_native_width(&self, bits: u32) -> bool {
        self.native_widths.contains(&bits)
    }
}
