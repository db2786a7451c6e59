use std::f64::consts::TAU;

use rustc_apfloat::ieee::{Half, Single};
use rustc_apfloat::{Float, FloatConvert};

use super::{Inputs, dot, tabulate};
use crate::Case;

pub(super) const CASES: &[fn(&mut Inputs) -> Case] = &[
    saxpy,
    add_quads,
    scale_halves,
    dot_product,
    |inputs| product(inputs, "matrix_product", 21, 16, [16, 16]),
    |inputs| product(inputs, "tiled_product", 21, 16, [16, 16]),
    |inputs| product(inputs, "register_product", 32, 32, [64, 1]),
    transpose,
    quantised_rows,
    sparse_rows,
    fourier,
];

fn saxpy(inputs: &mut Inputs) -> Case {
    let n = inputs.size(700, 1 << 22);
    let (x, y) = (inputs.floats(n), inputs.floats(n));
    let result = tabulate(n, |i| 2.5 * x[i] + y[i]);
    Case::new("saxpy", n / 6, 128).count(n).value(2.5f32).input(&x).changed(&y, &result)
}

fn add_quads(inputs: &mut Inputs) -> Case {
    let quads = inputs.size(100, 1 << 20);
    let (a, b) = (inputs.floats(4 * quads), inputs.floats(4 * quads));
    Case::new("add_quads", quads, 128).count(quads).input(&a).input(&b).output(&tabulate(4 * quads, |i| a[i] + b[i]))
}

fn scale_halves(inputs: &mut Inputs) -> Case {
    let n = inputs.size(100, 1 << 20);
    let x = inputs.floats(n);
    let to_half = |i: usize| FloatConvert::<Half>::convert(Single::from_bits(x[i].to_bits().into()), &mut false);
    let halves = tabulate(n, |i| to_half(i).value.to_bits() as u16);
    let result = tabulate(n, |i| x[i] * 1.5 + x[n - 1 - i]);
    Case::new("scale_halves", n, 128).count(n).value(1.5f32).input(&halves).output(&result)
}

fn dot_product(inputs: &mut Inputs) -> Case {
    let n = inputs.size(900, 1 << 22);
    let (x, y) = (inputs.floats(n), inputs.floats(n));
    Case::new("dot_product", n / 8, 64).count(n).input(&x).input(&y).output(&[dot(&x, &y)])
}

/// Each block computes a square of `side` by `side` results.
fn product(inputs: &mut Inputs, kernel: &str, small: usize, side: usize, block: [usize; 2]) -> Case {
    let n = inputs.size(small, 384);
    let (a, b) = (inputs.floats(n * n), inputs.floats(n * n));
    let columns = transposed(&b, n);
    let c = tabulate(n * n, |i| dot(&a[i / n * n..][..n], &columns[i % n * n..][..n]));
    Case::planar(kernel, [n.div_ceil(side); 2], block).count(n).input(&a).input(&b).output(&c)
}

fn transposed(matrix: &[f32], n: usize) -> Vec<f32> {
    tabulate(n * n, |i| matrix[i % n * n + i / n])
}

fn transpose(inputs: &mut Inputs) -> Case {
    let n = inputs.size(64, 2048);
    let from = inputs.floats(n * n);
    Case::planar("transpose", [n / 32; 2], [32, 8]).count(n).input(&from).output(&transposed(&from, n))
}

fn quantised_rows(inputs: &mut Inputs) -> Case {
    let (rows, columns) = (inputs.size(4, 4096), inputs.size(210, 1024));
    let weights: Vec<i8> = inputs.integers(rows * columns, -128..128);
    let (scales, x) = (inputs.floats(rows), inputs.floats(columns));
    let row = |row: usize| tabulate(columns, |column| f32::from(weights[row * columns + column]));
    let y = tabulate(rows, |i| dot(&row(i), &x) * scales[i]);
    Case::new("quantised_rows", rows * 32, 64).count(columns).input(&weights).input(&scales).input(&x).output(&y)
}

fn sparse_rows(inputs: &mut Inputs) -> Case {
    let rows = inputs.size(100, 1 << 19);
    let starts = inputs.list_starts(rows);
    let entries = starts[rows] as usize;
    let columns: Vec<i32> = inputs.integers(entries, 0..rows as i64);
    let (values, x) = (inputs.doubles(entries, -1.0..1.0), inputs.doubles(rows, -1.0..1.0));
    let term = |entry: i32| values[entry as usize] * x[columns[entry as usize] as usize];
    let y = tabulate(rows, |row| (starts[row]..starts[row + 1]).map(term).sum::<f64>());
    Case::new("sparse_rows", rows, 64).count(rows).input(&starts).input(&columns).input(&values).input(&x).output(&y)
}

fn fourier(inputs: &mut Inputs) -> Case {
    const POINTS: usize = 64;
    let blocks = inputs.size(2, 2048);
    let from = inputs.floats(blocks * POINTS * 2);
    let turns = tabulate(POINTS, |step| (-TAU * step as f64 / POINTS as f64).sin_cos());
    let part = |signal: &[f32], frequency: usize, is_imaginary: bool| {
        let terms = signal.chunks(2).enumerate().map(|(time, point)| {
            let ((sine, cosine), x, y) = (turns[time * frequency % POINTS], f64::from(point[0]), f64::from(point[1]));
            if is_imaginary { x * sine + y * cosine } else { x * cosine - y * sine }
        });
        terms.sum::<f64>() as f32
    };
    let transform = |signal| tabulate(POINTS * 2, |i| part(signal, i / 2, i % 2 == 1));
    let to: Vec<f32> = from.chunks(POINTS * 2).flat_map(transform).collect();
    Case::new("fourier", blocks * 32, 32).input(&from).output(&to)
}
