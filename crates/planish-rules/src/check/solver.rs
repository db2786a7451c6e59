//! Proves rules at real widths with Z3.

use super::floats::Format;
use super::formula::{Binary, Formula, Node, Term};
use super::refinement::Refinement;
use super::{Counterexample, Failure, Instance};
use crate::syntax::{Op, Predicate, Rule};
use easy_smt::{Context, ContextBuilder, Response, SExpr};
use std::io;

/// A running `z3` process.
pub struct Solver {
    z3: Context,
    effort: u32,
}

impl Solver {
    /// Starts `z3`. It gives up on a query after `effort` of its own units of work, so answers do not depend on timing.
    pub fn start(effort: u32) -> io::Result<Solver> {
        // The last gives every NaN the same bits. No rule can tell NaNs apart.
        let arguments = ["-smt2", "-in", "rewriter.hi_fp_unspecified=true"];
        Ok(Solver { z3: ContextBuilder::new().solver("z3").solver_args(arguments).build()?, effort })
    }

    /// Whether `rule` was proved at all mixes of `widths`; false if the solver gave up on one.
    pub fn prove(&mut self, rule: &Rule, widths: &[u32]) -> Result<bool, Failure> {
        for instance in Instance::all(rule, widths) {
            self.z3.push()?;
            let proved = self.prove_instance(&instance);
            self.z3.pop()?;
            if !proved? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn prove_instance(&mut self, instance: &Instance) -> Result<bool, Failure> {
        let Refinement { formula, broken, .. } = Refinement::of(instance);
        for &(_, input) in &formula.inputs {
            let sort = self.z3.bit_vec_sort(self.z3.numeral(formula.width(input)));
            self.z3.declare_const(name(input), sort)?;
        }
        self.z3.assert(self.z3.atom(claim(&formula, broken)))?;
        self.z3.set_option(":rlimit", self.z3.numeral(self.effort))?;
        let lowering = if instance.rule.has_floats() { "simplify fpa2bv" } else { "" };
        self.z3.raw_send(
            self.z3.atom(format!("(check-sat-using (then {lowering} simplify solve-eqs bit-blast aig sat))")),
        )?;
        let answer = self.z3.raw_recv()?;
        self.z3.set_option(":rlimit", self.z3.numeral(0))?;
        match self.response(answer)? {
            Response::Unsat => Ok(true),
            Response::Unknown => Ok(false),
            Response::Sat => Err(Counterexample::failure(instance, formula.assignments(&self.model(&formula)?))),
        }
    }

    fn response(&self, answer: SExpr) -> io::Result<Response> {
        match self.z3.display(answer).to_string().as_str() {
            "sat" => Ok(Response::Sat),
            "unsat" => Ok(Response::Unsat),
            "unknown" => Ok(Response::Unknown),
            other => Err(io::Error::other(format!("it answered {other}"))),
        }
    }

    fn model(&mut self, formula: &Formula) -> io::Result<Vec<u64>> {
        let mut values = vec![0; formula.terms.len()];
        for &(_, input) in &formula.inputs {
            let (_, value) = self.z3.get_value(vec![self.z3.atom(name(input))])?[0];
            values[input.index()] = self.z3.get_u64(value).ok_or_else(|| io::Error::other("unreadable model"))?;
        }
        Ok(values)
    }
}

fn name(term: Term) -> String {
    format!("t{}", term.index())
}

/// SMT-LIB text that says that `goal` is true.
fn claim(formula: &Formula, goal: Term) -> String {
    let terms = formula.terms.iter().enumerate().take(goal.index() + 1);
    let bindings: Vec<String> = terms
        .filter_map(|(index, &(node, width))| Some(format!("(let ((t{index} {})) ", spell(formula, node, width)?)))
        .collect();
    format!("{}(= {} #b1){}", bindings.concat(), name(goal), ")".repeat(bindings.len()))
}

fn spell(formula: &Formula, node: Node, width: u32) -> Option<String> {
    Some(match node {
        Node::Input(_) => return None,
        Node::Number(number) => format!("(_ bv{} {width})", number as u128 & (u128::MAX >> (128 - width))),
        Node::Binary(op, a, b) => {
            let operands = format!("{} {}", name(a), name(b));
            match op {
                Binary::Arithmetic(op) => format!("(bv{} {operands})", op.name()),
                Binary::Test(Predicate::Eq) => format!("(ite (= {operands}) #b1 #b0)"),
                Binary::Test(predicate) => format!("(ite (bv{predicate:?} {operands}) #b1 #b0)").to_lowercase(),
            }
        }
        Node::Rounded(op, operands) => spell_rounded(formula, op, operands, Format::of(width)),
        Node::Choose(condition, a, b) => format!("(ite (= {} #b1) {} {})", name(condition), name(a), name(b)),
        Node::Resize(a) if width <= formula.width(a) => format!("((_ extract {} 0) {})", width - 1, name(a)),
        Node::Resize(a) => format!("((_ zero_extend {}) {})", width - formula.width(a), name(a)),
        Node::SignExtend(a) => format!("((_ sign_extend {}) {})", width - formula.width(a), name(a)),
    })
}

fn spell_rounded(formula: &Formula, op: Op, operands: [Term; 3], format: Format) -> String {
    let to_fp = |Format { exponent, fraction }| format!("{exponent} {}", fraction + 1);
    let float = |term| format!("((_ to_fp {}) {})", to_fp(Format::of(formula.width(term))), name(term));
    let operand = |&term: &Term| if op.takes_floats() { float(term) } else { name(term) };
    let operator = match op {
        Op::Fma | Op::FMulAdd => "fp.fma".to_owned(),
        Op::FpExt | Op::FpTrunc | Op::SiToFp => format!("(_ to_fp {})", to_fp(format)),
        Op::UiToFp => format!("(_ to_fp_unsigned {})", to_fp(format)),
        _ => format!("fp.{}", &op.name()[1..]),
    };
    let operands: Vec<String> = operands[..op.arity()].iter().map(operand).collect();
    format!("(fp.to_ieee_bv ({operator} RNE {}))", operands.join(" "))
}
