//! A loop that shifts and exclusive-ors a fixed number of times, as a CRC does for each bit, becomes look-ups in tables.
//!
//! The loop is run on [symbolic bits](super::bit_sums). Each byte of its inputs then adds something to the result by
//! itself: nothing, a shifted copy, or an entry of a table.

use planish_analysis::value_facts::ValueFacts;
use planish_analysis::{FunctionView, Loop};
use planish_ir::{Body, Builder, Edge, Flags, GlobalId, Inst, Int, Opcode, Operation, Type, Value};
use planish_pass::FunctionContext;
use rustc_hash::FxHashMap;

use super::bit_sums::{Bit, Word, apply, constant, int_of};
use crate::snapshot::{Snapshot, wants_small_code};

const MAX_INSTRUCTIONS: usize = 40;
const MAX_ITERATIONS: usize = 64;
/// A table must do the work of this many iterations.
const ITERATIONS_PER_TABLE: usize = 8;

/// A byte of an input.
#[derive(Clone, Copy)]
struct Byte {
    value: Value,
    position: u32,
}

/// What some input bytes, exclusive-ored together, add to a result.
struct Term {
    bytes: Vec<Byte>,
    /// What each bit adds.
    columns: [Int; 8],
}

struct Run<'a> {
    f: FunctionView<'a>,
    snapshot: &'a Snapshot,
    words: FxHashMap<Value, Word>,
    /// Eight input bits each.
    bytes: Vec<Byte>,
}

pub(super) fn look_up(cx: &mut FunctionContext<'_>, snapshot: &Snapshot, this: Loop) -> Option<()> {
    let (f, forest) = (cx.view(), &snapshot.forest);
    (may_be_checksum(f, snapshot.insts(f.body, this)) && !wants_small_code(cx) && !f.module.target().is_gpu())
        .then_some(())?;
    forest.preheader(f.body, this)?;
    let mut run = Run { f, snapshot, words: FxHashMap::default(), bytes: Vec::new() };
    let iterations = run.all_iterations(this)?;
    let is_after = |body: &Body, user| !forest.contains(this, body.block_of(user));
    let is_needed_after = |&inst: &Inst| f.body.users(inst).any(|user| is_after(f.body, user));
    let results = snapshot.insts(f.body, this).filter(is_needed_after).map(|inst| {
        let word = &run.words[&inst.into()];
        (inst, int_of(word, |bit| bit.is_inverted), run.terms(word))
    });
    let results: Vec<(Inst, Int, Vec<Term>)> = results.collect();
    let tables = results.iter().flat_map(|result| &result.2).filter(|term| term.as_shift().is_none()).count();
    (1..=iterations / ITERATIONS_PER_TABLE).contains(&tables).then_some(())?;

    snapshot.report(cx, this, "checksums replaced", || "replaced a loop over bits with tables".to_owned());
    let (function, entrance) = (cx.id, snapshot.entrance(cx.body, this));
    for (inst, fixed, terms) in results {
        let mut b = cx.before(entrance);
        let (moved, looked_up): (Vec<Term>, Vec<Term>) = terms.into_iter().partition(|term| term.as_shift().is_some());
        let mut added = emit_moves(&mut b, &moved);
        added.extend(looked_up.iter().map(|term| term.emit_look_up(&mut b, function)));
        let result =
            added.into_iter().fold(b.module.int(fixed), |sum, it| b.binary(Opcode::Xor, Flags::empty(), it, sum));
        cx.body.replace_uses_if(inst, result, |body, one| is_after(body, one.user));
    }
    Some(())
}

fn may_be_checksum(f: FunctionView<'_>, insts: impl Iterator<Item = Inst> + Clone) -> bool {
    let mut opcodes = insts.map(|inst| f.body.opcode(inst));
    let is_plain = |opcode: Opcode| opcode.is_pure() || matches!(opcode, Opcode::Phi | Opcode::Br);
    opcodes.clone().enumerate().all(|(at, opcode)| at < MAX_INSTRUCTIONS && is_plain(opcode))
        && opcodes.any(|opcode| opcode == Opcode::Xor)
}

impl Run<'_> {
    /// The bits of a value. One from outside the loop becomes an input.
    fn word(&mut self, value: Value) -> Option<Word> {
        let f = self.f;
        if let Some(known) = self.words.get(&value).cloned().or_else(|| f.module.as_int(value).map(constant)) {
            return Some(known);
        }
        let width = f.type_of(value).int_width().filter(|&width| width <= 64)?;
        let used = width - ValueFacts::new(f.module, f.body, f.id).known_bits(value)?.leading_zeros();
        let first = 8 * self.bytes.len() as u32;
        self.bytes.extend((0..used).step_by(8).map(|position| Byte { value, position }));
        let input =
            |at| Some(Bit { inputs: if at < used { 1u128.checked_shl(first + at)? } else { 0 }, is_inverted: false });
        let word: Word = (0..width).map(input).collect::<Option<_>>()?;
        self.words.insert(value, word.clone());
        Some(word)
    }

    /// Runs a loop that only its latch leaves, with both arms of every branch, and counts the iterations.
    fn all_iterations(&mut self, this: Loop) -> Option<usize> {
        let (body, snapshot) = (self.f.body, self.snapshot);
        let (header, latch) = (snapshot.forest.header(this), snapshot.forest.latch(body, this)?);
        let condition = body.branch_condition(latch)?;
        let has_one_exit = snapshot.forest.exits(body, this).map(|exit| exit.0).eq([latch]);
        (has_one_exit && !snapshot.has_irreducible_cycle(body, this)).then_some(())?;
        let (back, leaves_if) =
            (usize::from(body.predecessors(header)[1].block == latch), body.successor(latch, 1) == header);
        for iteration in 1..=MAX_ITERATIONS {
            let edge = if iteration == 1 { 1 - back } else { back };
            let incoming = body.phis(header).map(|phi| Some((phi.into(), self.word(body.operand(phi, edge))?)));
            let incoming: Vec<(Value, Word)> = incoming.collect::<Option<_>>()?;
            self.words.extend(incoming);
            for inst in snapshot.insts(body, this) {
                match body.opcode(inst) {
                    Opcode::Br => {}
                    Opcode::Phi if body.block_of(inst) == header => {}
                    Opcode::Phi => {
                        self.run(inst, Operation::new(Opcode::Select, body.ty(inst)), &self.as_select(inst)?)?
                    }
                    _ => self.run(inst, body.operation(inst), body.operands(inst))?,
                }
            }
            if self.word(condition)?[0].as_constant()? == leaves_if {
                return Some(iteration);
            }
        }
        None
    }

    fn run(&mut self, inst: Inst, operation: Operation, operands: &[Value]) -> Option<()> {
        let operands: Vec<Word> = operands.iter().map(|&operand| self.word(operand)).collect::<Option<_>>()?;
        let operands: Vec<&[Bit]> = operands.iter().map(Vec::as_slice).collect();
        self.words.insert(inst.into(), apply(operation, &operands).filter(|word| word.len() <= 64)?);
        Some(())
    }

    /// The operands of the `select` that a phi is, if it joins the two arms of one branch.
    fn as_select(&self, phi: Inst) -> Option<[Value; 3]> {
        let (body, dominators) = (self.f.body, &self.snapshot.dominators);
        let (edges, fork) = (body.predecessors(body.block_of(phi)), dominators.parent(body.block_of(phi))?);
        let condition = body.branch_condition(fork).filter(|_| edges.len() == 2)?;
        let [if_true, if_false] = [0, 1].map(|arm| {
            let is_on_arm = |edge: &Edge| match edge.block == fork {
                true => edge.index as usize == arm,
                false => dominators.edge_dominates(body, fork, arm, edge.block),
            };
            edges.iter().position(is_on_arm).map(|at| body.operand(phi, at))
        });
        Some([condition, if_true?, if_false?])
    }

    fn terms(&self, result: &[Bit]) -> Vec<Term> {
        let mut terms: Vec<Term> = Vec::new();
        for (index, &byte) in self.bytes.iter().enumerate() {
            let columns = std::array::from_fn(|at| int_of(result, |bit| bit.inputs >> (8 * index + at) & 1 != 0));
            match terms.iter_mut().find(|term| term.columns == columns) {
                Some(term) => term.bytes.push(byte),
                None => terms.push(Term { bytes: vec![byte], columns }),
            }
        }
        terms.retain(|term| term.columns.iter().any(|column| !column.is_zero()));
        terms
    }
}

/// What the terms that only move bytes add, with one shift for all that move equally far.
fn emit_moves(b: &mut Builder<'_>, terms: &[Term]) -> Vec<Value> {
    let mut moves: Vec<(Value, i64, Int)> = Vec::new();
    for (term, to) in terms.iter().filter_map(|term| Some((term, term.as_shift()?))) {
        let mask = Int::new(term.columns[0].width(), 0xff << to);
        for &Byte { value, position } in &term.bytes {
            let distance = i64::from(to) - i64::from(position);
            match moves.iter_mut().find(|known| (known.0, known.1) == (value, distance)) {
                Some(known) => known.2 = known.2 | mask,
                None => moves.push((value, distance, mask)),
            }
        }
    }
    let emit = |(value, distance, mask): (Value, i64, Int)| {
        let lowered =
            b.binary(Opcode::LShr, Flags::empty(), value, b.module.int_of(b.type_of(value), (-distance).max(0).into()));
        let resized = b.resize(Opcode::ZExt, lowered, mask.ty());
        let raised = b.binary(Opcode::Shl, Flags::empty(), resized, b.module.int_of(mask.ty(), distance.max(0).into()));
        b.binary(Opcode::And, Flags::empty(), raised, b.module.int(mask))
    };
    moves.into_iter().map(emit).collect()
}

impl Term {
    /// Where the byte goes, if it is only moved.
    fn as_shift(&self) -> Option<u32> {
        let lowest = self.columns[0].exact_log2()?;
        (0..).zip(self.columns).all(|(at, column)| column.exact_log2() == Some(lowest + at)).then_some(lowest)
    }

    fn emit_look_up(&self, b: &mut Builder<'_>, function: GlobalId) -> Value {
        let m = b.module;
        let byte = self.bytes.iter().fold(m.zero(Type::I8), |sum, &Byte { value, position }| {
            let moved = b.binary(Opcode::LShr, Flags::empty(), value, m.int_of(b.type_of(value), position.into()));
            let byte = b.resize(Opcode::ZExt, moved, Type::I8);
            b.binary(Opcode::Xor, Flags::empty(), byte, sum)
        });
        let entry = |byte: u32| {
            let added = (0..).zip(self.columns).filter(|(at, _)| byte >> at & 1 != 0);
            m.int(added.fold(Int::zero(self.columns[0].width()), |sum, (_, column)| sum ^ column))
        };
        let entries: Vec<Value> = (0..256).map(entry).collect();
        // The loop only passed poison on, but a load from there would be undefined.
        let byte = b.freeze(byte);
        b.look_up(function, "checksum.table", &entries, byte)
    }
}
