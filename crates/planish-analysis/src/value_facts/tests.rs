//! Ranges and known bits against enumeration of every value of three bits.

use planish_ir::{Flags, Int, Opcode, Predicate};

use super::{KnownBits, Range, predicate_implies};
use crate::fold::{int_binary, overflows};

const WIDTH: u32 = 3;

fn ints() -> impl Iterator<Item = Int> + Clone {
    (0..1 << WIDTH).map(|bits| Int::new(WIDTH, bits))
}

fn pairs<T: Copy>(items: impl Iterator<Item = T> + Clone) -> impl Iterator<Item = (T, T)> + Clone {
    items.clone().flat_map(move |left| items.clone().map(move |right| (left, right)))
}

fn ranges() -> impl Iterator<Item = Range> + Clone {
    pairs(ints()).map(|(first, last)| Range::inclusive(first, last))
}

fn patterns() -> impl Iterator<Item = KnownBits> + Clone {
    pairs(ints()).filter(|&(zeros, ones)| (zeros & ones).is_zero()).map(|(zeros, ones)| KnownBits { zeros, ones })
}

fn fits(bits: KnownBits, int: Int) -> bool {
    (bits.zeros & int | bits.ones & !int).is_zero()
}

fn operations() -> impl Iterator<Item = (Opcode, Flags)> {
    let flags = [Flags::empty(), Flags::NUW, Flags::NSW, Flags::NUW | Flags::NSW, Flags::DISJOINT];
    let opcodes = Opcode::ALL.iter().copied().filter(|opcode| (Opcode::Add..=Opcode::Xor).contains(opcode));
    opcodes
        .flat_map(move |opcode| flags.map(|it| (opcode, it)))
        .filter(|(opcode, it)| opcode.allowed_flags().contains(*it))
}

/// The result, unless it is poison.
fn evaluate(opcode: Opcode, flags: Flags, left: Int, right: Int) -> Option<Int> {
    let result = int_binary(opcode, left, right)?;
    let wraps = |signed| match opcode {
        Opcode::Shl => int_binary(if signed { Opcode::AShr } else { Opcode::LShr }, result, right) != Some(left),
        _ => overflows(opcode, signed, left, right),
    };
    let is_poison = (flags.contains(Flags::NUW) && wraps(false))
        || (flags.contains(Flags::NSW) && wraps(true))
        || (flags.contains(Flags::DISJOINT) && !(left & right).is_zero());
    (!is_poison).then_some(result)
}

#[test]
fn arithmetic_on_ranges_covers_every_result() {
    for (opcode, flags) in operations() {
        for (left, right) in pairs(ranges()) {
            let range = left.binary(opcode, flags, right);
            for (x, y) in pairs(ints()).filter(|&(x, y)| left.contains(x) && right.contains(y)) {
                let result = evaluate(opcode, flags, x, y);
                assert!(result.is_none_or(|it| range.contains(it)), "{opcode:?} {flags:?} {left:?} {right:?}");
            }
        }
    }
}

#[test]
fn arithmetic_on_known_bits_covers_every_result() {
    for (opcode, flags) in operations() {
        for (left, right) in pairs(patterns()) {
            let bits = left.binary(opcode, flags, right);
            for (x, y) in pairs(ints()).filter(|&(x, y)| fits(left, x) && fits(right, y)) {
                let result = evaluate(opcode, flags, x, y);
                assert!(result.is_none_or(|it| fits(bits, it)), "{opcode:?} {flags:?} {left:?} {right:?}");
            }
        }
    }
}

#[test]
fn ranges_behave_as_sets() {
    for (a, b) in pairs(ranges()) {
        let (in_both, in_either) = (|it| a.contains(it) && b.contains(it), |it| a.contains(it) || b.contains(it));
        assert_eq!(a.overlaps(b), ints().any(in_both));
        assert_eq!(a.includes(b), ints().all(|it| a.contains(it) || !b.contains(it)));
        assert_eq!(a.intersect(b).is_some(), a.overlaps(b));
        assert!(ints().filter(|&it| in_both(it)).all(|it| a.intersect(b).unwrap().contains(it)), "{a:?} {b:?}");
        assert!(a.union(b).includes(a) && a.union(b).includes(b));
        let exact = ranges().find(|range| ints().all(|it| range.contains(it) == in_either(it)));
        assert_eq!(a.exact_union(b), exact, "{a:?} {b:?}");
    }
}

#[test]
fn comparisons_of_ranges_are_exact() {
    for &predicate in Predicate::INT {
        for (a, b) in pairs(ranges()) {
            let cases = pairs(ints()).filter(|&(x, y)| a.contains(x) && b.contains(y));
            let always = |truth| cases.clone().all(|(x, y)| predicate.holds(x, y) == truth);
            assert_eq!(a.compare(predicate, b), [true, false].into_iter().find(|&truth| always(truth)));
        }
        for &asked in Predicate::INT {
            let cases = pairs(ints()).filter(|&(x, y)| predicate.holds(x, y));
            let always = |truth| cases.clone().all(|(x, y)| asked.holds(x, y) == truth);
            assert_eq!(predicate_implies(predicate, asked), [true, false].into_iter().find(|&truth| always(truth)));
        }
    }
}

#[test]
fn conversions_keep_every_value() {
    for (range, int) in
        ranges().flat_map(|range| ints().filter(move |&it| range.contains(it)).map(move |it| (range, it)))
    {
        let bits = KnownBits::of_range(range);
        assert!(fits(bits, int) && bits.range().contains(int));
        for width in [1, 2, 4, 128] {
            for (signed, resized) in [(false, int.resize_unsigned(width)), (true, int.resize_signed(width))] {
                assert!(range.resize(width, signed).contains(resized) && fits(bits.resize(width, signed), resized));
            }
        }
    }
}
