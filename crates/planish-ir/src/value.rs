//! Operands.

use std::num::NonZeroU32;

use crate::{GlobalId, Inst, Int, Type};

const PAYLOAD_BITS: u32 = 28;
const PAYLOAD_MASK: u32 = (1 << PAYLOAD_BITS) - 1;

const LOCAL: u32 = 1;
const GLOBAL: u32 = 2;
pub(crate) const UNDEF: u32 = 3;
pub(crate) const POISON: u32 = 4;
pub(crate) const ZERO: u32 = 5;
pub(crate) const OTHER_CONSTANT: u32 = 6;
/// This tag and the five above it are inline integers of the `SMALL_WIDTHS`.
const SMALL_INT: u32 = 8;
const SMALL_WIDTHS: [u32; 8] = [1, 8, 16, 32, 64, 128, 128, 128];

/// An operand: an instruction or argument of some body, a global, or a constant.
///
/// Equal constants are equal words. Small integers of the usual widths live in the word itself.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Value(NonZeroU32);

impl Value {
    /// `i1 false`.
    pub const FALSE: Value = Value::new(SMALL_INT, 0);
    /// `i1 true`.
    pub const TRUE: Value = Value::new(SMALL_INT, PAYLOAD_MASK);
    /// `ptr null`, the first constant of every module.
    pub const NULL: Value = Value::new(ZERO, 0);

    #[inline]
    pub(crate) const fn new(tag: u32, payload: u32) -> Value {
        debug_assert!(payload <= PAYLOAD_MASK);
        Value(NonZeroU32::new(tag << PAYLOAD_BITS | payload).expect("no tag is zero"))
    }

    #[inline]
    fn tag(self) -> u32 {
        self.0.get() >> PAYLOAD_BITS
    }

    #[inline]
    fn payload(self) -> u32 {
        self.0.get() & PAYLOAD_MASK
    }

    /// `i1 true` or `i1 false`.
    #[inline]
    pub fn bool(truth: bool) -> Value {
        if truth { Value::TRUE } else { Value::FALSE }
    }

    /// The inline form of an integer, if it has one.
    #[inline]
    pub(crate) fn small(width: u32, signed: i128) -> Option<Value> {
        let code = match width {
            1 => 0,
            8 | 16 | 32 | 64 | 128 => width.trailing_zeros() - 2,
            _ => return None,
        };
        let limit = 1 << (PAYLOAD_BITS - 1);
        (-limit..limit).contains(&signed).then(|| Value::new(SMALL_INT + code, signed as u32 & PAYLOAD_MASK))
    }

    /// The width and the signed value of an inline integer. Use [`Module::as_int`](crate::Module::as_int) to see all.
    #[inline]
    pub fn as_small_int(self) -> Option<(u32, i32)> {
        let unused = 32 - PAYLOAD_BITS;
        let width = || SMALL_WIDTHS[(self.tag() % SMALL_INT) as usize];
        (self.tag() >= SMALL_INT).then(|| (width(), (self.0.get() << unused) as i32 >> unused))
    }

    #[inline]
    pub(crate) fn small_int(self) -> Option<Int> {
        self.as_small_int().map(|(width, signed)| Int::from_signed(width, signed.into()))
    }

    #[inline]
    pub(crate) fn small_int_type(self) -> Option<Type> {
        self.as_small_int().map(|(width, _)| Type::int(width))
    }

    /// The constant's place in the module's table, if it is kept there.
    #[inline]
    pub(crate) fn constant_index(self) -> Option<u32> {
        (UNDEF..=OTHER_CONSTANT).contains(&self.tag()).then_some(self.payload())
    }

    /// The instruction or argument that this is.
    #[inline]
    pub fn as_inst(self) -> Option<Inst> {
        (self.tag() == LOCAL).then(|| Inst::from_u32(self.payload()))
    }

    /// The global whose address this is.
    #[inline]
    pub fn as_global(self) -> Option<GlobalId> {
        (self.tag() == GLOBAL).then(|| GlobalId::from_u32(self.payload()))
    }

    /// Whether this is anything but an instruction or argument. Globals are constants.
    #[inline]
    pub fn is_constant(self) -> bool {
        self.tag() != LOCAL
    }

    /// Whether this is `undef`, and not `poison`.
    #[inline]
    pub fn is_undef(self) -> bool {
        self.tag() == UNDEF
    }

    /// Whether this is `poison`.
    #[inline]
    pub fn is_poison(self) -> bool {
        self.tag() == POISON
    }

    /// Whether this is `undef` or `poison`.
    #[inline]
    pub fn is_undef_or_poison(self) -> bool {
        self.is_undef() || self.is_poison()
    }

    /// Whether this is the all-zero constant of its type: `0`, `+0.0`, `null`, `zeroinitializer` or `none`.
    #[inline]
    pub fn is_zero(self) -> bool {
        self.tag() == ZERO || (self.tag() >= SMALL_INT && self.payload() == 0)
    }

    /// Whether this could be or contain the address of a global.
    #[inline]
    pub(crate) fn may_mention_globals(self) -> bool {
        matches!(self.tag(), GLOBAL | OTHER_CONSTANT)
    }
}

impl From<Inst> for Value {
    #[inline]
    fn from(inst: Inst) -> Value {
        Value::new(LOCAL, inst.as_u32())
    }
}

impl From<GlobalId> for Value {
    #[inline]
    fn from(global: GlobalId) -> Value {
        Value::new(GLOBAL, global.as_u32())
    }
}

impl PartialEq<Inst> for Value {
    #[inline]
    fn eq(&self, inst: &Inst) -> bool {
        *self == Value::from(*inst)
    }
}

impl std::fmt::Debug for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let kinds = ["", "inst", "global", "undef", "poison", "zero", "constant"];
        match self.small_int() {
            Some(int) => int.fmt(f),
            None => write!(f, "{}{}", kinds[self.tag() as usize], self.payload()),
        }
    }
}
