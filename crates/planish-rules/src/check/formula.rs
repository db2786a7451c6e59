//! Formulas over bit vectors, with the total operations of SMT-LIB. Truth values are vectors of one bit.

use super::Assignment;
use crate::syntax::{Op, Predicate};
use std::collections::HashMap;

/// A term of a [`Formula`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Term(usize);

impl Term {
    pub fn index(self) -> usize {
        self.0
    }
}

/// What SMT-LIB has for bit vectors: the instructions from `add` to `xor`, and `==`, `<u` and `<s`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Binary {
    Arithmetic(Op),
    Test(Predicate),
}

impl From<Op> for Binary {
    fn from(op: Op) -> Binary {
        Binary::Arithmetic(op)
    }
}

impl From<Predicate> for Binary {
    fn from(predicate: Predicate) -> Binary {
        Binary::Test(predicate)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Node {
    Input(usize),
    /// Sign-extended or cut to the term's width.
    Number(i64),
    Binary(Binary, Term, Term),
    Choose(Term, Term, Term),
    /// Zero-extended or cut to the term's width.
    Resize(Term),
    SignExtend(Term),
    /// An operation that rounds to a float, as bits. Operands that it lacks repeat the last.
    Rounded(Op, [Term; 3]),
}

/// Terms in an order in which each follows its operands.
#[derive(Default)]
pub(super) struct Formula {
    pub terms: Vec<(Node, u32)>,
    pub inputs: Vec<(String, Term)>,
    known: HashMap<(Node, u32), Term>,
}

impl Formula {
    pub fn width(&self, term: Term) -> u32 {
        self.terms[term.0].1
    }

    pub fn term(&mut self, node: Node, width: u32) -> Term {
        *self.known.entry((node, width)).or_insert_with(|| {
            self.terms.push((node, width));
            Term(self.terms.len() - 1)
        })
    }

    /// The input called `name`, which is made on first use.
    pub fn input(&mut self, name: &str, width: u32) -> Term {
        if let Some(&(_, term)) = self.inputs.iter().find(|(known, _)| known == name) {
            return term;
        }
        let term = self.term(Node::Input(self.inputs.len()), width);
        self.inputs.push((name.to_owned(), term));
        term
    }

    pub fn number(&mut self, width: u32, value: i64) -> Term {
        self.term(Node::Number(value), width)
    }

    pub fn truth(&mut self, value: bool) -> Term {
        self.number(1, value.into())
    }

    pub fn binary(&mut self, op: impl Into<Binary>, a: Term, b: Term) -> Term {
        let op = op.into();
        let width = if matches!(op, Binary::Test(_)) { 1 } else { self.width(a) };
        self.term(Node::Binary(op, a, b), width)
    }

    pub fn with_number(&mut self, op: impl Into<Binary>, a: Term, number: i64) -> Term {
        let b = self.number(self.width(a), number);
        self.binary(op, a, b)
    }

    pub fn choose(&mut self, condition: Term, if_true: Term, if_false: Term) -> Term {
        self.term(Node::Choose(condition, if_true, if_false), self.width(if_true))
    }

    pub fn resize(&mut self, term: Term, width: u32, signed: bool) -> Term {
        let extends_sign = signed && width > self.width(term);
        self.term(if extends_sign { Node::SignExtend(term) } else { Node::Resize(term) }, width)
    }

    pub fn not(&mut self, term: Term) -> Term {
        self.with_number(Op::Xor, term, -1)
    }

    pub fn and(&mut self, a: Term, b: Term) -> Term {
        self.binary(Op::And, a, b)
    }

    pub fn or(&mut self, a: Term, b: Term) -> Term {
        let no = self.truth(false);
        if a == no || b == no { if a == no { b } else { a } } else { self.binary(Op::Or, a, b) }
    }

    pub fn differ(&mut self, a: Term, b: Term) -> Term {
        let equal = self.binary(Predicate::Eq, a, b);
        self.not(equal)
    }

    pub fn input_bits(&self) -> u32 {
        self.inputs.iter().map(|&(_, term)| self.width(term)).sum()
    }

    /// The inputs among `values`, which has one entry for each term.
    pub fn assignments(&self, values: &[u64]) -> Vec<Assignment> {
        let assignment = |(name, term): &(String, Term)| Assignment {
            name: name.clone(),
            width: self.width(*term),
            value: values[term.0],
        };
        self.inputs.iter().map(assignment).collect()
    }

    /// Calls `visit` with the values of all terms, for every input that makes `condition` true.
    pub fn for_each_model(&self, condition: Term, mut visit: impl FnMut(&[u64])) {
        let mut values = vec![0; self.terms.len()];
        for case in 0..1u64 << self.input_bits() {
            let mut unused_bits = case;
            for &(_, term) in &self.inputs {
                values[term.0] = unused_bits & mask(self.width(term));
                unused_bits >>= self.width(term);
            }
            (0..=condition.0).for_each(|index| values[index] = self.evaluate(index, &values));
            if values[condition.0] != 0 {
                (condition.0 + 1..self.terms.len()).for_each(|index| values[index] = self.evaluate(index, &values));
                visit(&values);
            }
        }
    }

    fn evaluate(&self, index: usize, values: &[u64]) -> u64 {
        let (node, width) = self.terms[index];
        let value = match node {
            Node::Input(_) => values[index],
            Node::Number(number) => number as u64,
            Node::Binary(op, a, b) => evaluate_binary(op, values[a.0], values[b.0], self.width(a)),
            Node::Choose(condition, a, b) => values[if values[condition.0] != 0 { a.0 } else { b.0 }],
            Node::Resize(a) => values[a.0],
            Node::SignExtend(a) => signed(values[a.0], self.width(a)) as u64,
            Node::Rounded(..) => unreachable!("floats are too wide to enumerate"),
        };
        value & mask(width)
    }
}

fn mask(width: u32) -> u64 {
    u64::MAX >> (64 - width)
}

fn signed(value: u64, width: u32) -> i64 {
    ((value << (64 - width)) as i64) >> (64 - width)
}

fn evaluate_binary(op: Binary, a: u64, b: u64, width: u32) -> u64 {
    let (signed_a, signed_b) = (signed(a, width), signed(b, width));
    let amount = b.min(63);
    let op = match op {
        Binary::Arithmetic(op) => op,
        Binary::Test(Predicate::Ult) => return (a < b).into(),
        Binary::Test(Predicate::Slt) => return (signed_a < signed_b).into(),
        Binary::Test(_) => return (a == b).into(),
    };
    match op {
        Op::Add => a.wrapping_add(b),
        Op::Sub => a.wrapping_sub(b),
        Op::Mul => a.wrapping_mul(b),
        Op::UDiv => a.checked_div(b).unwrap_or(u64::MAX),
        Op::SDiv => signed_a.checked_div(signed_b).unwrap_or(if signed_a < 0 { 1 } else { -1 }) as u64,
        Op::URem => a.checked_rem(b).unwrap_or(a),
        Op::SRem => signed_a.checked_rem(signed_b).unwrap_or(signed_a) as u64,
        Op::Shl => a << amount,
        Op::LShr => a >> amount,
        Op::AShr => (signed_a >> amount) as u64,
        Op::And => a & b,
        Op::Or => a | b,
        Op::Xor => a ^ b,
        _ => unreachable!("{op:?} is spelled out in other operations"),
    }
}
