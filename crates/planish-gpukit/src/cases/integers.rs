use super::{Inputs, tabulate};
use crate::Case;

pub(super) const CASES: &[fn(&mut Inputs) -> Case] = &[
    murmur,
    chacha,
    crc32,
    modular_power,
    mandelbrot,
    binary_search,
    median,
    edit_distance,
    accumulator_machine,
    recursion,
    indirect_calls,
    every_space,
];

const BLOCK: usize = 64;

fn threads(inputs: &Inputs) -> usize {
    inputs.size(BLOCK, 1 << 16)
}

fn murmur(inputs: &mut Inputs) -> Case {
    let (n, words) = (threads(inputs), inputs.size(11, 32));
    let data: Vec<u32> = inputs.integers(n * words, 0..1 << 32);
    let absorb = |hash: u32, word: &u32| {
        let word = word.wrapping_mul(0xcc9e_2d51).rotate_left(15).wrapping_mul(0x1b87_3593);
        (hash ^ word).rotate_left(13).wrapping_mul(5).wrapping_add(0xe654_6b64)
    };
    let hashes = tabulate(n, |i| {
        let hash = data[i * words..][..words].iter().fold(0, absorb) ^ (words as u32 * 4);
        let rounds = [(16, 0x85eb_ca6b), (13, 0xc2b2_ae35), (16, 1)];
        rounds.into_iter().fold(hash, |hash, (shift, factor)| (hash ^ hash >> shift).wrapping_mul(factor))
    });
    Case::new("murmur", n, BLOCK).count(words).input(&data).output(&hashes)
}

fn chacha(inputs: &mut Inputs) -> Case {
    let (n, key) = (inputs.size(32, 1 << 15), inputs.integers::<u32>(16, 0..1 << 32));
    let block = |counter: u32| {
        let start = tabulate(16, |i| if i == 12 { counter } else { key[i] });
        let mut x = start.clone();
        for (round, column) in (0..20).flat_map(|round| (0..4).map(move |column| (round, column))) {
            let [a, b, c, d] = [0, 1, 2, 3].map(|row| 4 * row + (column + row * (round % 2)) % 4);
            for (sum, term, mixed, turn) in [(a, b, d, 16), (c, d, b, 12), (a, b, d, 8), (c, d, b, 7)] {
                x[sum] = x[sum].wrapping_add(x[term]);
                x[mixed] = (x[mixed] ^ x[sum]).rotate_left(turn);
            }
        }
        tabulate(16, |i| x[i].wrapping_add(start[i]))
    };
    let stream: Vec<u32> = (0..n as u32).flat_map(block).collect();
    key.iter().fold(Case::new("chacha", n, 32), |case, &word| case.value(word)).in_one_struct().output(&stream)
}

fn crc32(inputs: &mut Inputs) -> Case {
    let (n, length) = (threads(inputs), inputs.size(13, 64));
    let bytes: Vec<u8> = inputs.integers(n * length, 0..256);
    let absorb =
        |sum: u32, &byte: &u8| (0..8).fold(sum ^ u32::from(byte), |sum, _| (sum >> 1) ^ ((sum & 1) * 0xedb8_8320));
    let sums: Vec<u32> = bytes.chunks(length).map(|bytes| !bytes.iter().fold(!0, absorb)).collect();
    Case::new("crc32", n, BLOCK).count(length).input(&bytes).output(&sums)
}

fn modular_power(inputs: &mut Inputs) -> Case {
    const PRIME: i64 = (1 << 61) - 1;
    let n = threads(inputs);
    let (bases, exponents) = (inputs.integers::<u64>(n, 0..PRIME), inputs.integers::<u32>(n, 0..1 << 12));
    let times = |a: u64, b: u64| (u128::from(a) * u128::from(b) % PRIME as u128) as u64;
    let factor = |i: usize, bit: u32| if exponents[i] >> bit & 1 == 1 { bases[i] } else { 1 };
    let powers = tabulate(n, |i| (0..12).rev().fold(1, |power, bit| times(times(power, power), factor(i, bit))));
    Case::new("modular_power", n, BLOCK).input(&bases).input(&exponents).output(&powers)
}

fn mandelbrot(inputs: &mut Inputs) -> Case {
    let (n, limit) = (inputs.size(8, 512), inputs.size(30, 200));
    let steps = tabulate(n * n, |i| {
        let (real, imaginary) =
            ((i % n * (3 << 12) / n) as i64 - (2 << 12), (i / n * (2 << 12) / n) as i64 - (1 << 12));
        let next = |&(x, y): &(i64, i64)| Some((((x * x - y * y) >> 12) + real, ((x * y) >> 11) + imaginary));
        let orbit = std::iter::successors(Some((0, 0)), next).take(limit);
        orbit.take_while(|(x, y)| x * x + y * y <= 4 << 24).count() as u16
    });
    Case::new("mandelbrot", n * n, BLOCK).count(n).count(limit).output(&steps)
}

fn binary_search(inputs: &mut Inputs) -> Case {
    let mut sorted: Vec<i64> = inputs.integers(inputs.size(300, 1 << 18), -1 << 40..1 << 40);
    sorted.sort_unstable();
    let wanted: Vec<i64> = inputs.integers(threads(inputs), -1 << 40..1 << 40);
    let positions = tabulate(wanted.len(), |i| sorted.partition_point(|&value| value < wanted[i]) as i32);
    Case::new("binary_search", wanted.len(), BLOCK).count(sorted.len()).input(&sorted).input(&wanted).output(&positions)
}

fn median(inputs: &mut Inputs) -> Case {
    let (n, count) = (threads(inputs), inputs.size(9, 31));
    let values: Vec<i16> = inputs.integers(n * count, -30_000..30_000);
    let medians: Vec<i16> = values.chunks(count).map(|own| *own.to_vec().select_nth_unstable(count / 2).1).collect();
    Case::new("median", n, BLOCK).count(count).input(&values).output(&medians)
}

fn edit_distance(inputs: &mut Inputs) -> Case {
    let (n, length) = (inputs.size(32, 1 << 14), inputs.size(7, 32));
    let (pattern, words) = (inputs.integers::<u8>(length, 0..3), inputs.integers::<u8>(n * length, 0..3));
    let next_row = |previous: Vec<i32>, letter: &u8| {
        (0..length).fold(vec![previous[0] + 1], |mut row, j| {
            row.push((previous[j] + i32::from(*letter != pattern[j])).min(previous[j + 1].min(row[j]) + 1));
            row
        })
    };
    let distance = |word: &[u8]| word.iter().fold((0..=length as i32).collect(), next_row)[length];
    let distances: Vec<i32> = words.chunks(length).map(distance).collect();
    Case::new("edit_distance", n, 32).count(length).input(&pattern).input(&words).output(&distances)
}

fn accumulator_machine(inputs: &mut Inputs) -> Case {
    let code: Vec<u8> = inputs.integers(inputs.size(40, 200), 0..256);
    let values: Vec<u32> = inputs.integers(threads(inputs), 0..1 << 32);
    let results = tabulate(values.len(), |i| {
        let (mut value, mut saved, mut next) = (values[i], 1, 0);
        while let Some(&byte) = code.get(next) {
            let operand = u32::from(byte >> 3);
            match byte & 7 {
                0 => value = value.wrapping_add(operand),
                1 => value = value.wrapping_mul(2 * operand + 1),
                2 => value ^= saved,
                3 => saved = value,
                4 => value = value.wrapping_add(value / (operand + 1)),
                5 => next += value as usize & 1,
                6 => value = value.wrapping_sub((value | 1).leading_zeros()),
                _ => value = !value,
            }
            next += 1;
        }
        value
    });
    Case::new("accumulator_machine", values.len(), BLOCK).count(code.len()).input(&code).changed(&values, &results)
}

fn extended_euclid(a: i32, b: i32) -> [i32; 3] {
    if b == 0 {
        return [a, 1, 0];
    }
    let [divisor, x, y] = extended_euclid(b, a % b);
    [divisor, y, x - a / b * y]
}

fn recursion(inputs: &mut Inputs) -> Case {
    let n = threads(inputs);
    // Small numbers keep the recursion within a GPU's default stack of 1 KiB.
    let (a, b) = (inputs.integers::<i32>(n, -100..100), inputs.integers::<i32>(n, 0..100));
    let results: Vec<i32> = (0..n).flat_map(|i| extended_euclid(a[i], b[i])).collect();
    Case::new("recursion", n, BLOCK).input(&a).input(&b).output(&results)
}

fn indirect_calls(inputs: &mut Inputs) -> Case {
    let n = threads(inputs);
    let sides: Vec<i16> = inputs.integers(3 * n, -999..999);
    let areas = tabulate(n, |i| {
        let [a, b, c] = [0, 1, 2].map(|side| f64::from(sides[3 * i + side]));
        [a * a, a * b, (a + b) * c / 2.0][i % 3] * 0.3
    });
    Case::new("indirect_calls", n, BLOCK).value(0.3).input(&sides).output(&areas)
}

fn every_space(inputs: &mut Inputs) -> Case {
    let values: Vec<i32> = inputs.integers(2 * threads(inputs), -1000..1000);
    let doubled = |i: usize| 2 * values[i / BLOCK * BLOCK..][..3].iter().sum::<i32>();
    let sums = tabulate(values.len(), |i| values[i] + doubled(i) + (i as i32 + 1 + 2) + (2 + 3 + 5));
    Case::new("every_space", values.len(), BLOCK).count(3).input(&values).output(&sums)
}
