//! The rows for the copies of whole tensors and for tensor memory, whose operands vary in number.

use super::pattern::{Captures, matches};
use super::rows::TENSOR_MEMORY;
use super::{Row, group};

/// `count` is the number of the call's arguments.
pub(super) fn row(name: &str, count: usize) -> Option<Row> {
    match name.strip_prefix("cp.async.bulk.tensor.") {
        Some(name) => tensor_copy(name, count),
        None => tensor_memory(name.strip_prefix("tcgen05.")?),
    }
}

/// The modifier and the operand that a flag, operand number `flag`, switches on.
fn optional(flag: usize, modifier: &str, operand: usize) -> [String; 2] {
    [format!("#[{flag}:|{modifier}]"), format!("#[{flag}:|, ${operand}]")]
}

fn tensor_copy(name: &str, count: usize) -> Option<Row> {
    let captures = &mut Captures::new();
    let pattern = "{g2s,s2g,prefetch,reduce}{,.add,.min,.max,.inc,.dec,.and,.or,.xor}.{tile,im2col}.{1,2,3,4,5}d";
    matches(pattern, name, captures).then_some(())?;
    let (kind, operation, mode, rank) = (captures[0], captures[1], captures[2], captures[3].parse::<usize>().ok()?);
    let is_store = matches!(kind, "s2g" | "reduce");
    let offset_count = if mode == "tile" { 0 } else { rank.checked_sub(3)? + 1 } * usize::from(!is_store);
    let pointer_count = if kind == "g2s" { 3 } else { 1 + usize::from(is_store) };
    let next = pointer_count + rank + offset_count;
    let start = format!("={}{}{}", "a".repeat(pointer_count), "r".repeat(rank), "h".repeat(offset_count));
    let tensor = format!("[${}, {}]", pointer_count - 1, group(pointer_count, rank));
    let offsets =
        if offset_count == 0 { String::new() } else { format!(", {}", group(next - offset_count, offset_count)) };
    if kind == "g2s" {
        let [multicast, receivers] = optional(next + 2, ".multicast::cluster", next);
        let [hint, policy] = optional(next + 3, ".L2::cache_hint", next + 1);
        // Before LLVM 21 there was no last argument for the group of blocks.
        let (last, blocks) = match count > next + 4 {
            true => ("i", format!("#[{}:|.cta_group::1|.cta_group::2]", next + 4)),
            false => ("", String::new()),
        };
        let modifiers =
            format!("{rank}d.shared::cluster.global.{mode}.mbarrier::complete_tx::bytes{multicast}{hint}{blocks}");
        let text = format!("cp.async.bulk.tensor.{modifiers} [$0], {tensor}, [$1]{offsets}{receivers}{policy}");
        return Some(Row::new(format!("{start}hlii{last}"), text, 90, 80));
    }
    let [hint, policy] = optional(next + 1, ".L2::cache_hint", next);
    let text = if is_store {
        let (verb, mode) =
            (if kind == "reduce" { "cp.reduce" } else { "cp" }, mode.replace("im2col", "im2col_no_offs"));
        format!("{verb}.async.bulk.tensor.{rank}d.global.shared::cta{operation}.{mode}.bulk_group{hint} {tensor}, [$0]")
    } else {
        format!("cp.async.bulk.prefetch.tensor.{rank}d.L2.global.{mode}{hint} {tensor}{offsets}")
    };
    Some(Row::new(format!("{start}li"), text + &policy, 90, 80))
}

/// A load or store of tensor memory.
fn tensor_memory(name: &str) -> Option<Row> {
    let captures = &mut Captures::new();
    matches("{ld,st}.{16x64b,16x128b,16x256b,32x32b,16x32bx2}.x{128,16,1,2,32,4,64,8}", name, captures).then_some(())?;
    let (shape, repeats) = (captures[1], captures[2].parse::<usize>().ok()?);
    let count = repeats * [("16x128b", 2), ("16x256b", 4)].into_iter().find(|it| it.0 == shape).map_or(1, |it| it.1);
    // The shape with two halves has an operand for the distance between them.
    let (data, halves) = ("r".repeat(count), usize::from(shape == "16x32bx2"));
    let (letter, flag) = ("i".repeat(halves), count + 1 + halves);
    let distance = |operand: usize| format!(", ${operand}").repeat(halves);
    let (letters, packing, operands) = match captures[0] {
        "ld" => {
            (format!("{data}=a{letter}i"), "pack", format!("{}, [${count}]{}", group(0, count), distance(count + 1)))
        }
        _ => (format!("=a{letter}{data}i"), "unpack", format!("[$0]{}, {}", distance(1), group(1 + halves, count))),
    };
    let text =
        format!("tcgen05.{}.sync.aligned.{shape}.x{repeats}#[{flag}:|.{packing}::16b].b32 {operands}", captures[0]);
    Some(Row { only: TENSOR_MEMORY, ..Row::new(letters, text, 100, 86) })
}
