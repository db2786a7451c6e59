use std::collections::BTreeSet;

use super::{Inputs, tabulate};
use crate::Case;

pub(super) const CASES: &[fn(&mut Inputs) -> Case] = &[
    tree_sum,
    largest,
    first_smallest,
    single_pass_sum,
    tree_scan,
    shuffle_scan,
    histogram,
    compact,
    bitonic_sort,
    radix_sort,
    count_distinct,
    breadth_first_step,
];

fn values(inputs: &mut Inputs, small: usize) -> Vec<i32> {
    inputs.integers(inputs.size(small, 1 << 20), -1000..1000)
}

fn sums_of_chunks(values: &[i32], size: usize) -> Vec<i32> {
    values.chunks(size).map(|chunk| chunk.iter().sum()).collect()
}

fn running_sums(values: &[i32], size: usize) -> Vec<i32> {
    let mut sums = values.to_vec();
    (0..sums.len()).filter(|i| i % size != 0).for_each(|i| sums[i] += sums[i - 1]);
    sums
}

fn sorted_chunks<T: Ord + Clone>(values: &[T], size: usize) -> Vec<T> {
    let mut sorted = values.to_vec();
    sorted.chunks_mut(size).for_each(<[T]>::sort);
    sorted
}

fn tree_sum(inputs: &mut Inputs) -> Case {
    let values = values(inputs, 200);
    let case = Case::new("tree_sum", values.len(), 128).sharing(128 * 4);
    case.count(values.len()).input(&values).output(&sums_of_chunks(&values, 128))
}

fn largest(inputs: &mut Inputs) -> Case {
    let values = values(inputs, 700);
    let largest = values.iter().copied().fold(0, i32::max);
    Case::new("largest", values.len() / 8, 64).count(values.len()).input(&values).output(&[largest])
}

fn first_smallest(inputs: &mut Inputs) -> Case {
    let values: Vec<u32> = inputs.integers(inputs.size(500, 1 << 20), 1 << 30..1 << 32);
    let best = (0..).zip(&values).map(|(index, &value)| u64::from(value) << 32 | index).fold(u64::MAX, u64::min);
    Case::new("first_smallest", values.len() / 8, 64).count(values.len()).input(&values).changed(&[u64::MAX], &[best])
}

fn single_pass_sum(inputs: &mut Inputs) -> Case {
    let values = values(inputs, 192);
    let case = Case::new("single_pass_sum", values.len(), 64).input(&values).output(&sums_of_chunks(&values, 64));
    case.output(&[0u32]).output(&[values.iter().sum::<i32>()])
}

fn tree_scan(inputs: &mut Inputs) -> Case {
    let values = values(inputs, 256);
    let sums = running_sums(&values, 128);
    Case::new("tree_scan", values.len() / 2, 64).input(&values).output(&tabulate(sums.len(), |i| sums[i] - values[i]))
}

fn shuffle_scan(inputs: &mut Inputs) -> Case {
    let values = values(inputs, 256);
    Case::new("shuffle_scan", values.len(), 128).input(&values).output(&running_sums(&values, 128))
}

fn histogram(inputs: &mut Inputs) -> Case {
    let bytes: Vec<u8> = inputs.integers(inputs.size(1000, 1 << 22), 0..256);
    let mut counts = [0; 256];
    bytes.iter().for_each(|&byte| counts[usize::from(byte)] += 1);
    Case::new("histogram", bytes.len() / 10, 64).count(bytes.len()).input(&bytes).output(&counts)
}

fn compact(inputs: &mut Inputs) -> Case {
    let values = values(inputs, 128);
    let positive = |chunk: &[i32]| chunk.iter().copied().filter(|&value| value > 0).collect::<Vec<_>>();
    let kept: Vec<i32> =
        values.chunks(32).flat_map(|warp| positive(warp).into_iter().chain([0; 32]).take(32)).collect();
    let counts: Vec<i32> = values.chunks(64).map(|block| positive(block).len() as i32).collect();
    Case::new("compact", values.len(), 64).input(&values).output(&kept).output(&counts)
}

fn bitonic_sort(inputs: &mut Inputs) -> Case {
    let (keys, block) = (inputs.integers::<u32>(inputs.size(128, 1 << 20), 0..1 << 32), inputs.size(64, 512));
    Case::new("bitonic_sort", keys.len(), block).sharing(block * 4).changed(&keys, &sorted_chunks(&keys, block))
}

fn radix_sort(inputs: &mut Inputs) -> Case {
    let keys: Vec<u8> = inputs.integers(inputs.size(128, 1 << 20), 0..256);
    Case::new("radix_sort", keys.len(), 128).changed(&keys, &sorted_chunks(&keys, 32))
}

fn count_distinct(inputs: &mut Inputs) -> Case {
    let size = inputs.size(256, 1 << 19);
    let keys: Vec<i32> = inputs.integers(size - 20, 1..size as i64);
    let count = keys.iter().collect::<BTreeSet<_>>().len() as i32;
    let case = Case::new("count_distinct", keys.len(), 128).count(keys.len()).count(size);
    case.input(&keys).scratch(size * 4).output(&[count])
}

fn breadth_first_step(inputs: &mut Inputs) -> Case {
    let nodes = inputs.size(120, 1 << 19);
    let starts = inputs.list_starts(nodes);
    let targets: Vec<i32> = inputs.integers(starts[nodes] as usize, 0..nodes as i64);
    let before: Vec<i32> = inputs.integers(nodes, -4..2).into_iter().map(|level: i32| level.max(-1)).collect();
    let mut after = before.clone();
    for edge in (0..nodes).filter(|&node| before[node] == 1).flat_map(|node| starts[node]..starts[node + 1]) {
        let level = &mut after[targets[edge as usize] as usize];
        *level = if *level < 0 { 2 } else { *level };
    }
    let case = Case::new("breadth_first_step", nodes, 64).count(nodes).count(1);
    case.input(&starts).input(&targets).changed(&before, &after)
}
