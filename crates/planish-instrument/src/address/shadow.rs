//! Shadow memory: one byte for each granule, which is 0 if all of it may be used, the count if only its first bytes may,
//! and negative if none may.

use planish_ir::{Align, Builder, Flags, Int, Opcode, Type, Value};

/// The bytes of memory that one shadow byte describes.
pub const GRANULE: u64 = 8;
/// Where the shadow of address 0 is.
const SHADOW_OFFSET: i64 = 0x7fff_8000;
/// So many equal shadow bytes are written by the runtime.
const LONG_RUN: u64 = 64;

// Why a granule of the stack may not be used. The runtime names a fault after these.
pub const LEFT_OF_FRAME: u8 = 0xf1;
pub const BETWEEN_VARIABLES: u8 = 0xf2;
pub const RIGHT_OF_FRAME: u8 = 0xf3;
pub const RETURNED: u8 = 0xf5;
pub const OUT_OF_SCOPE: u8 = 0xf8;

/// Arithmetic on addresses, which the runtime takes as 64-bit integers.
pub trait Addresses {
    fn word(&self, value: u64) -> Value;
    fn address_of(&mut self, pointer: Value) -> Value;
    fn plus(&mut self, address: Value, bytes: i64) -> Value;
    /// A pointer to the shadow byte of an address.
    fn shadow_of(&mut self, address: Value) -> Value;
    /// `count` shadow bytes as one integer, from `skipped` bytes after `shadow` on.
    fn load_shadow(&mut self, shadow: Value, skipped: u64, count: u64) -> Value;
}

impl Addresses for Builder<'_> {
    fn word(&self, value: u64) -> Value {
        self.module.int_of(Type::I64, value.into())
    }

    fn address_of(&mut self, pointer: Value) -> Value {
        self.cast(Opcode::PtrToInt, pointer, Type::I64)
    }

    fn plus(&mut self, address: Value, bytes: i64) -> Value {
        if bytes == 0 { address } else { self.binary(Opcode::Add, Flags::empty(), address, self.word(bytes as u64)) }
    }

    fn shadow_of(&mut self, address: Value) -> Value {
        let granule = self.binary(Opcode::LShr, Flags::empty(), address, self.word(GRANULE.ilog2().into()));
        let shadow = self.plus(granule, SHADOW_OFFSET);
        self.cast(Opcode::IntToPtr, shadow, Type::PTR)
    }

    fn load_shadow(&mut self, shadow: Value, skipped: u64, count: u64) -> Value {
        let pointer = self.offset(Flags::empty(), shadow, skipped as i64);
        self.load(Type::int(8 * count as u32), pointer, Align::ONE).into()
    }
}

/// A row of granules that get the same shadow byte.
#[derive(Clone, Copy)]
pub struct Stripe {
    pub byte: u8,
    pub granules: u64,
    /// Whether their shadow has that value already.
    pub is_there: bool,
}

impl Stripe {
    pub fn new(byte: u8, granules: u64) -> Stripe {
        Stripe { byte, granules, is_there: false }
    }

    /// The shadow of an object of this size.
    pub fn usable(size: u64) -> [Stripe; 2] {
        let rest = size % GRANULE;
        [Stripe::new(0, size / GRANULE), Stripe::new(rest as u8, (rest != 0).into())]
    }
}

/// Writes stripes, one after the other, from `first` bytes after `shadow` on.
pub fn paint(builder: &mut Builder<'_>, shadow: Value, first: u64, stripes: impl IntoIterator<Item = Stripe>) {
    let (mut start, mut pending) = (first, Vec::new());
    for stripe in stripes {
        if stripe.granules < LONG_RUN {
            pending.extend(std::iter::repeat_n(stripe, stripe.granules as usize));
            continue;
        }
        store_bytes(builder, shadow, start, &pending);
        start += std::mem::take(&mut pending).len() as u64;
        if !stripe.is_there {
            let pointer = builder.offset(Flags::empty(), shadow, start as i64);
            let arguments = [builder.address_of(pointer), builder.word(stripe.granules)];
            builder.call_named(format!("__asan_set_shadow_{:02x}", stripe.byte), Type::VOID, &arguments);
        }
        start += stripe.granules;
    }
    store_bytes(builder, shadow, start, &pending);
}

/// Writes one shadow byte for each element, with few stores.
fn store_bytes(builder: &mut Builder<'_>, shadow: Value, first: u64, bytes: &[Stripe]) {
    let mut done = 0;
    while let Some(skipped) = bytes[done..].iter().position(|byte| !byte.is_there) {
        let rest = &bytes[done + skipped..];
        let needed = rest.iter().take(8).rposition(|byte| !byte.is_there).map_or(1, |last| last + 1);
        let width = needed.next_power_of_two().min(1 << rest.len().ilog2());
        let bits = rest[..width].iter().rev().fold(0, |bits, byte| bits << 8 | u128::from(byte.byte));
        let pointer = builder.offset(Flags::empty(), shadow, (first + (done + skipped) as u64) as i64);
        builder.store(builder.module.int(Int::new(8 * width as u32, bits)), pointer, Align::ONE);
        done += skipped + width;
    }
}
