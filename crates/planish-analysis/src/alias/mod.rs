//! Alias analysis: whether two accesses may overlap, and what an instruction may do to a location.
//!
//! A value that both sides of a question mention is taken to be one value, so neither pointer may be from another
//! iteration of a loop in which it changes.

mod effects;
mod location;
mod tags;

pub use location::{Extent, MemoryLocation, Transfer};
use planish_ir::{Inst, ModRef, Opcode, Value};
use smallvec::SmallVec;
pub use tags::common_type_tag;

use crate::capture::EscapeCache;
use crate::{Address, FunctionView, ObjectKind};

/// How many values are looked at to find the objects that a phi or `select` chooses among.
const MAX_CHOICES: usize = 12;

/// How two locations lie to each other.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Alias {
    /// They do not overlap, or neither is written while both are in use.
    No,
    /// Nothing is known.
    May,
    /// The second starts this many bytes after the first, and they may overlap.
    Partial(i64),
    /// They start at the same address.
    Must,
}

/// Answers questions about the memory of the functions of one module. It costs nothing to make.
///
/// Its answers stay right while instructions are simplified, replaced, moved to other blocks or erased and while edges are
/// removed. After other edits, and between functions, call [`AliasAnalysis::clear`].
#[derive(Default)]
pub struct AliasAnalysis {
    escapes: EscapeCache,
    tags: tags::TagCache,
}

impl AliasAnalysis {
    /// Forgets what is known of the current function.
    #[inline]
    pub fn clear(&mut self) {
        self.escapes.clear();
    }

    /// Forgets what is known of one local object, which has gained uses.
    pub fn forget(&mut self, object: Inst) {
        self.escapes.forget(object);
    }

    /// How two locations lie to each other.
    #[inline]
    pub fn alias(&mut self, f: FunctionView<'_>, first: &MemoryLocation, second: &MemoryLocation) -> Alias {
        if first.base == second.base {
            return at_distance(second.offset.wrapping_sub(first.offset), first.extent, second.extent);
        }
        self.alias_of_different_bases(f, first, second)
    }

    fn alias_of_different_bases(&mut self, f: FunctionView<'_>, a: &MemoryLocation, b: &MemoryLocation) -> Alias {
        if a.object == b.object {
            return match compare_addresses(f, a, b) {
                Alias::May if self.tags.are_separate(f.module, a.tags, b.tags) => Alias::No,
                found => found,
            };
        }
        let is_separate = self.tags.are_separate(f.module, a.tags, b.tags) || self.objects_differ(f, a, b);
        if is_separate { Alias::No } else { Alias::May }
    }

    /// How code may access a local object before the function returns, other than through pointers derived from it.
    pub fn access_escaped(&mut self, f: FunctionView<'_>, object: Inst) -> ModRef {
        self.escapes.access_escaped(f, object)
    }

    /// The same, up to and during `inst`.
    pub fn access_escaped_by(&mut self, f: FunctionView<'_>, object: Inst, inst: Inst) -> ModRef {
        self.escapes.access_escaped_by(f, object, inst)
    }

    fn objects_differ(&mut self, f: FunctionView<'_>, a: &MemoryLocation, b: &MemoryLocation) -> bool {
        let [first, second] = [a, b].map(|location| Object::of(f, location.object, location.extent));
        if first.kind != ObjectKind::Choice && second.kind != ObjectKind::Choice {
            return self.are_distinct(f, first, second);
        }
        let Some(firsts) = choices(f, first) else { return false };
        let Some(seconds) = choices(f, second) else { return false };
        firsts.iter().all(|&a| seconds.iter().all(|&b| a.value != b.value && self.are_distinct(f, a, b)))
    }

    fn are_distinct(&mut self, f: FunctionView<'_>, first: Object, second: Object) -> bool {
        (first.kind.is_identified() && second.kind.is_identified())
            || self.is_out_of_reach(f, first, second)
            || self.is_out_of_reach(f, second, first)
    }

    /// Whether an access to `other` cannot be one to `object`.
    #[inline]
    fn is_out_of_reach(&mut self, f: FunctionView<'_>, object: Object, other: Object) -> bool {
        let is_too_small = || other.extent.bytes().zip(f.object_size(object.value)).is_some_and(|(a, size)| a > size);
        match (object.kind, other.kind, object.value.as_inst().zip(other.value.as_inst())) {
            (kind, ObjectKind::Argument | ObjectKind::Constant, _) if kind.is_local() => true,
            (kind, ObjectKind::Foreign, Some((local, source))) if kind.is_local() => {
                self.escapes.access_escaped_by(f, local, source).is_empty() || is_too_small()
            }
            (ObjectKind::Global, ObjectKind::Argument | ObjectKind::Foreign, _) if is_unescaped(f, object, other) => {
                true
            }
            (ObjectKind::Stack | ObjectKind::Global, ..) => is_too_small(),
            _ => false,
        }
    }
}

/// Whether a variable's address cannot have got to where `other` comes from. Within a function it may come to pass through
/// vectors and integers.
fn is_unescaped(f: FunctionView<'_>, variable: Object, other: Object) -> bool {
    let is_detour = |inst| matches!(f.body.opcode(inst), Opcode::ExtractElement | Opcode::IntToPtr);
    variable.value.as_global().and_then(|id| f.module.global(id).variable()).is_some_and(|it| it.is_unescaped)
        && !other.value.as_inst().is_some_and(is_detour)
}

/// An underlying object, and how much of it is accessed.
#[derive(Clone, Copy)]
struct Object {
    value: Value,
    kind: ObjectKind,
    extent: Extent,
}

impl Object {
    #[inline]
    fn of(f: FunctionView<'_>, value: Value, extent: Extent) -> Object {
        Object { value, kind: f.object_kind(value), extent }
    }
}

impl FunctionView<'_> {
    /// The one object that `pointer` points into, whichever way its phis and selects go.
    pub fn sole_object(self, pointer: Value) -> Option<Value> {
        match choices(self, Object::of(self, self.underlying_object(pointer), Extent::Anywhere))?[..] {
            [only] => Some(only.value),
            _ => None,
        }
    }
}

/// The objects that `root` may be, none of them a phi or `select`.
fn choices(f: FunctionView<'_>, root: Object) -> Option<SmallVec<[Object; 4]>> {
    let (mut seen, mut found) = (SmallVec::<[Value; MAX_CHOICES]>::from_slice(&[root.value]), SmallVec::new());
    let mut next = 0;
    while let Some(&value) = seen.get(next) {
        next += 1;
        let object = Object::of(f, value, root.extent);
        let Some(choice) = value.as_inst().filter(|_| object.kind == ObjectKind::Choice) else {
            found.push(object);
            continue;
        };
        let arms = &f.body.operands(choice)[usize::from(f.body.opcode(choice) == Opcode::Select)..];
        for &arm in Some(arms).filter(|arms| arms.len() <= MAX_CHOICES)? {
            let source = f.underlying_object(arm);
            if !seen.contains(&source) {
                (seen.len() < MAX_CHOICES).then(|| seen.push(source))?;
            }
        }
    }
    Some(found)
}

/// How two ranges lie when the second starts `distance` bytes after the first.
#[inline]
fn at_distance(distance: i64, first: Extent, second: Extent) -> Alias {
    let (lower, upper) = if distance >= 0 { (first, second) } else { (second, first) };
    match lower {
        Extent::Bytes(size) if size <= distance.unsigned_abs() && upper != Extent::Anywhere => Alias::No,
        _ if distance == 0 => Alias::Must,
        _ => Alias::Partial(distance),
    }
}

/// Compares two locations in one object by the arithmetic of their addresses.
fn compare_addresses(f: FunctionView<'_>, first: &MemoryLocation, second: &MemoryLocation) -> Alias {
    let (from, to) = (f.address(first.base), f.address(second.base));
    if from.base != to.base {
        return Alias::May;
    }
    // A pointer with no offset of its own does not say how wide the arithmetic is.
    let width = from.width.min(to.width);
    let difference = Address { width, ..to }.minus(&from);
    let distance = i128::from(difference.offset) + i128::from(second.offset) - i128::from(first.offset);
    let Some(distance) = i64::try_from(distance).ok().filter(|bytes| bytes.unsigned_abs() >> (width - 1) == 0) else {
        return Alias::May;
    };
    if difference.indices.is_empty() {
        return at_distance(distance, first.extent, second.extent);
    }
    let is_apart = is_apart_by_sign(&difference, distance, first.extent, second.extent)
        || is_apart_by_stride(&difference, distance, first.extent, second.extent);
    if is_apart { Alias::No } else { Alias::May }
}

/// Whether the variables can only widen a gap that the constant `distance` leaves.
fn is_apart_by_sign(difference: &Address, distance: i64, first: Extent, second: Extent) -> bool {
    let widens = |index: &crate::ScaledIndex| index.is_non_negative && (index.scale > 0) == (distance >= 0);
    difference.is_exact && difference.indices.iter().all(widens) && at_distance(distance, first, second) == Alias::No
}

/// Whether both ranges fit side by side in the stride that all variables move by.
fn is_apart_by_stride(difference: &Address, distance: i64, first: Extent, second: Extent) -> bool {
    let (Extent::Bytes(first), Extent::Bytes(second)) = (first, second) else { return false };
    // Only a power of two survives wrapping.
    let step = |scale: i64| if difference.is_exact { scale.unsigned_abs() } else { 1 << scale.trailing_zeros() };
    let stride = difference.indices.iter().fold(0, |stride, index| greatest_common_divisor(stride, step(index.scale)));
    let position = i128::from(distance).rem_euclid(stride.into()) as u64;
    first <= position && second <= stride - position
}

fn greatest_common_divisor(mut first: u64, mut second: u64) -> u64 {
    while second != 0 {
        (first, second) = (second, first % second);
    }
    first
}
