use std::f64::consts::FRAC_1_SQRT_2;

use super::{Inputs, dot, tabulate};
use crate::Case;

pub(super) const CASES: &[fn(&mut Inputs) -> Case] = &[
    heat_step,
    window_sum,
    blur,
    softmax,
    layer_norm,
    gelu,
    rotate_pairs,
    attention,
    n_body,
    black_scholes,
    bounce,
    nearest_centre,
    brightness,
];

fn on_square(kernel: &str, n: usize) -> Case {
    Case::planar(kernel, [n.div_ceil(16), n.div_ceil(8)], [16, 8]).count(n)
}

fn heat_step(inputs: &mut Inputs) -> Case {
    let n = inputs.size(20, 2048);
    let from = inputs.floats(n * n);
    let is_inside = |i: usize| [i % n, i / n].iter().all(|coordinate| (1..n - 1).contains(coordinate));
    let around = |i: usize| from[i - 1] + from[i + 1] + from[i - n] + from[i + n];
    let to = tabulate(n * n, |i| if is_inside(i) { from[i] + 0.125 * (around(i) - 4.0 * from[i]) } else { 0.0 });
    on_square("heat_step", n).value(0.125f32).input(&from).output(&to)
}

fn window_sum(inputs: &mut Inputs) -> Case {
    let n = inputs.size(128, 1 << 20);
    let from: Vec<i32> = inputs.integers(n + 6, -1000..1000);
    Case::new("window_sum", n, 64).input(&from).output(&tabulate(n, |i| from[i..i + 7].iter().sum::<i32>()))
}

fn blur(inputs: &mut Inputs) -> Case {
    const BINOMIAL: [f32; 5] = [0.0625, 0.25, 0.375, 0.25, 0.0625];
    let n = inputs.size(11, 768);
    let from = inputs.floats(n * n);
    let near = |centre: usize, step: usize| (centre + step).saturating_sub(2).min(n - 1);
    let term =
        |i: usize, down, across| BINOMIAL[down] * BINOMIAL[across] * from[near(i / n, down) * n + near(i % n, across)];
    let to = tabulate(n * n, |i| (0..25).map(|tap| term(i, tap / 5, tap % 5)).sum::<f32>());
    on_square("blur", n).input(&from).output(&to)
}

fn softmax_of(scores: &[f32]) -> Vec<f32> {
    let sum: f64 = scores.iter().map(|&score| f64::from(score).exp()).sum();
    scores.iter().map(|&score| (f64::from(score).exp() / sum) as f32).collect()
}

fn softmax(inputs: &mut Inputs) -> Case {
    let (rows, width) = (inputs.size(2, 2048), inputs.size(100, 1024));
    let from = inputs.floats(rows * width);
    let to: Vec<f32> = from.chunks(width).flat_map(softmax_of).collect();
    Case::new("softmax", rows * 64, 64).count(width).input(&from).output(&to)
}

fn layer_norm(inputs: &mut Inputs) -> Case {
    let (rows, width) = (inputs.size(2, 2048), inputs.size(100, 1024));
    let (from, gain, bias) = (inputs.floats(rows * width), inputs.floats(width), inputs.floats(width));
    let normalised = |row: &[f32]| {
        let mean = row.iter().sum::<f32>() / width as f32;
        let variance = row.iter().map(|x| f64::from(x - mean).powi(2)).sum::<f64>() / width as f64;
        tabulate(width, |i| (row[i] - mean) / (variance + 1e-5).sqrt() as f32 * gain[i] + bias[i])
    };
    let to: Vec<f32> = from.chunks(width).flat_map(normalised).collect();
    Case::new("layer_norm", rows * 64, 64).count(width).input(&from).input(&gain).input(&bias).output(&to)
}

fn gelu(inputs: &mut Inputs) -> Case {
    let values = inputs.floats(inputs.size(100, 1 << 21));
    let gelu = |&x: &f32| 0.5 * x * (1.0 + (0.797_884_6 * (x + 0.044715 * x * x * x)).tanh());
    let result: Vec<f32> = values.iter().map(gelu).collect();
    Case::new("gelu", values.len(), 128).count(values.len()).changed(&values, &result)
}

fn rotate_pairs(inputs: &mut Inputs) -> Case {
    let n = inputs.size(64, 1 << 20);
    let (mut angles, pairs) = (inputs.floats(n), inputs.floats(2 * n));
    angles.iter_mut().step_by(8).take(8).for_each(|angle| *angle *= 1e9);
    let turned = |(pair, &angle): (&[f32], &f32)| {
        let (sine, cosine) = angle.sin_cos();
        [pair[0] * cosine - pair[1] * sine, pair[0] * sine + pair[1] * cosine]
    };
    let result: Vec<f32> = pairs.chunks(2).zip(&angles).flat_map(turned).collect();
    Case::new("rotate_pairs", n, 64).input(&angles).changed(&pairs, &result)
}

fn attention(inputs: &mut Inputs) -> Case {
    const WIDTH: usize = 8;
    let (queries, keys) = (inputs.size(32, 8192), inputs.size(7, 128));
    let (query, key, value) =
        (inputs.floats(queries * WIDTH), inputs.floats(keys * WIDTH), inputs.floats(keys * WIDTH));
    let attend = |query: &[f32]| {
        let weights = softmax_of(&tabulate(keys, |k| dot(query, &key[k * WIDTH..][..WIDTH])));
        tabulate(WIDTH, |d| (0..keys).map(|k| weights[k] * value[k * WIDTH + d]).sum::<f32>())
    };
    let result: Vec<f32> = query.chunks(WIDTH).flat_map(attend).collect();
    Case::new("attention", queries, 32).count(keys).input(&query).input(&key).input(&value).output(&result)
}

fn n_body(inputs: &mut Inputs) -> Case {
    let n = inputs.size(64, 2048);
    let mut bodies = inputs.floats(4 * n);
    bodies.iter_mut().skip(3).step_by(4).for_each(|mass| *mass = mass.abs() / n as f32);
    let pull_on = |own: &[f32]| {
        bodies.chunks(4).fold([0.0; 4], |[x, y, z, w], other| {
            let apart = [0, 1, 2].map(|axis| other[axis] - own[axis]);
            let strength = other[3] * (dot(&apart, &apart) + 0.25).powf(-1.5);
            [x + apart[0] * strength, y + apart[1] * strength, z + apart[2] * strength, w]
        })
    };
    let pulls: Vec<f32> = bodies.chunks(4).flat_map(pull_on).collect();
    Case::new("n_body", n, 32).count(n).input(&bodies).output(&pulls)
}

fn black_scholes(inputs: &mut Inputs) -> Case {
    let (n, rate, volatility) = (inputs.size(64, 1 << 19), 0.02, 0.3);
    let (price, strike, years) =
        (inputs.doubles(n, 5.0..30.0), inputs.doubles(n, 1.0..40.0), inputs.doubles(n, 0.25..9.0));
    let normal_below = |x: f64| 0.5 * libm::erfc(-x * FRAC_1_SQRT_2);
    let call = tabulate(n, |i| {
        let spread = volatility * years[i].sqrt();
        let upper = ((price[i] / strike[i]).ln() + rate * years[i]) / spread + spread / 2.0;
        price[i] * normal_below(upper) - strike[i] * (-rate * years[i]).exp() * normal_below(upper - spread)
    });
    let case = Case::new("black_scholes", n, 64).value(rate).value(volatility);
    case.input(&price).input(&strike).input(&years).output(&call)
}

fn bounce(inputs: &mut Inputs) -> Case {
    let (n, gravity, step, bounce) = (inputs.size(300, 1 << 21), 9.75f32, 0.125f32, 0.5f32);
    let (heights, speeds) = (inputs.floats(n), inputs.floats(n));
    let speed = |i: usize| speeds[i] - gravity * step;
    let height = |i: usize| heights[i] + speed(i) * step;
    let new_speeds = tabulate(n, |i| if height(i) < 0.0 { -speed(i) * bounce } else { speed(i) });
    let case = Case::new("bounce", n / 4, 64).changed(&heights, &tabulate(n, |i| height(i).abs()));
    case.changed(&speeds, &new_speeds).count(n).value(gravity).value(step).value(bounce).in_one_struct()
}

fn nearest_centre(inputs: &mut Inputs) -> Case {
    let (n, count) = (inputs.size(64, 1 << 16), inputs.size(7, 64));
    let (points, centres) = (inputs.integers::<i32>(4 * n, -99..99), inputs.integers::<i32>(4 * count, -99..99));
    let distance =
        |i: usize, centre: usize| (0..4).map(|d| (points[4 * i + d] - centres[4 * centre + d]).pow(2)).sum::<i32>();
    let nearest = tabulate(n, |i| (0..count).min_by_key(|&centre| distance(i, centre)).unwrap_or(0) as i32);
    Case::new("nearest_centre", n, 64).count(count).input(&points).input(&centres).output(&nearest)
}

fn brightness(inputs: &mut Inputs) -> Case {
    let n = inputs.size(64, 1 << 20);
    let pixels: Vec<u8> = inputs.integers(4 * n, 0..256);
    let result = tabulate(n, |i| {
        let [red, green, blue, alpha] = [0, 1, 2, 3].map(|channel| u32::from(pixels[4 * i + channel]));
        ((((77 * red + 150 * green + 29 * blue) >> 8) * alpha) as f32 / 65025.0).powf(0.45)
    });
    Case::new("brightness", n, 64).value(0.45f32).input(&pixels).output(&result)
}
