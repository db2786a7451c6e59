//! A small calculator and some bookkeeping, written with enums, iterators and the standard collections.

use std::collections::{BTreeMap, BinaryHeap, HashMap, VecDeque};
use std::hint::black_box;
use std::iter::Peekable;
use std::str::Chars;

#[derive(Debug)]
enum Expression {
    Number(i128),
    Negated(Box<Expression>),
    Binary(char, Box<[Expression; 2]>),
}

#[derive(Debug)]
enum Fault {
    Unexpected(Option<char>),
    Arithmetic,
}

fn operand(text: &mut Peekable<Chars>) -> Result<Expression, Fault> {
    match text.next() {
        Some('-') => Ok(Expression::Negated(Box::new(operand(text)?))),
        Some('(') => {
            let inner = chain(text, &["+-", "*/^"])?;
            text.next_if_eq(&')').map(|_| inner).ok_or_else(|| Fault::Unexpected(text.next()))
        }
        Some(first @ '0'..='9') => {
            let digits = std::iter::successors(Some(first), |_| text.next_if(char::is_ascii_digit));
            digits.collect::<String>().parse().map(Expression::Number).map_err(|_| Fault::Arithmetic)
        }
        other => Err(Fault::Unexpected(other)),
    }
}

fn chain(text: &mut Peekable<Chars>, levels: &[&str]) -> Result<Expression, Fault> {
    let [operators, tighter @ ..] = levels else { return operand(text) };
    let mut left = chain(text, tighter)?;
    while let Some(operator) = text.next_if(|&next| operators.contains(next)) {
        left = Expression::Binary(operator, Box::new([left, chain(text, tighter)?]));
    }
    Ok(left)
}

fn evaluate(expression: &Expression) -> Option<i128> {
    match expression {
        Expression::Number(value) => Some(*value),
        Expression::Negated(inner) => evaluate(inner)?.checked_neg(),
        Expression::Binary(operator, sides) => {
            let (left, right) = (evaluate(&sides[0])?, evaluate(&sides[1])?);
            match operator {
                '+' => left.checked_add(right),
                '-' => left.checked_sub(right),
                '*' => left.checked_mul(right),
                '/' => left.checked_div(right),
                _ => left.checked_pow(right.try_into().ok()?),
            }
        }
    }
}

fn main() {
    for text in ["1+2*3", "-(7-10)^5/2", "2^126+1", "2^127", "4/(2-2)", "(1+é", "(3"] {
        let parsed = chain(&mut black_box(text).chars().peekable(), &["+-", "*/^"]);
        println!("{text:>12} {:?}", parsed.and_then(|tree| evaluate(&tree).ok_or(Fault::Arithmetic)));
    }

    let step = |x: &u32| Some(x.wrapping_mul(22_695_477).wrapping_add(1).rotate_left(9));
    let mut numbers: Vec<u32> = std::iter::successors(Some(black_box(7)), step).take(3000).collect();
    let mut groups = HashMap::<u8, Vec<u16>>::new();
    for number in &numbers {
        groups.entry(number.to_le_bytes()[1] % 9).or_default().push(*number as u16);
    }
    let peaks: BTreeMap<_, _> = groups.into_iter().map(|(key, group)| (key, BinaryHeap::from(group).pop())).collect();
    println!("{peaks:x?}");

    numbers.sort_by_key(|number| number % 1000);
    numbers.dedup_by_key(|number| *number % 1000);
    let mut window = VecDeque::with_capacity(5);
    let mut drift = 0.0;
    for pair in numbers.chunks_exact(2).rev().step_by(3) {
        window.push_back(f64::from(pair[0].abs_diff(pair[1])).sqrt());
        drift += if window.len() > 4 { window.pop_front().unwrap_or(0.0) - window[1] } else { 1.0 };
    }
    let casts = [f32::NAN, -1.5, 300.7, f32::INFINITY].map(|value| (value as u8, black_box(value) as i16));
    println!("{} {drift:.3} {casts:?} {}", numbers.len(), "Größe".to_uppercase());
}
