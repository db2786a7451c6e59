//! The headers of loops.

use planish_ir::Predicate::{self, Ne, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};

use super::Generator;
use super::scope::{Counter, Place};
use super::types::{Ty, Val};
use crate::fuzz::choices::Chooses;

/// How often a statement may be run by the loops around it.
const REPEAT_LIMIT: usize = 400;

/// Where a loop tests its variable.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Top,
    /// Before the loop, and at its bottom.
    Guarded,
    /// Only at the bottom.
    Bottom,
    /// Only at the bottom, but the value from before the step.
    BottomLate,
}

/// A variable that changes by the same amount in each iteration.
struct Induction {
    place: Place,
    step: Val,
    /// What it steps over, if it is a pointer.
    element: Option<Ty>,
}

/// A loop goes on while its first induction stands in this relation to `end`.
struct Header {
    inductions: Vec<Induction>,
    predicate: Predicate,
    end: Val,
    form: Form,
    /// Which induction may serve as an index, and its greatest value.
    counter: Option<(usize, Option<Val>)>,
}

impl Generator {
    pub(super) fn general_loop(&mut self) {
        self.some_loop(Self::statements);
    }

    pub(super) fn some_loop(&mut self, body: impl FnOnce(&mut Self)) {
        let limit = (REPEAT_LIMIT / self.scope.repeats).clamp(2, self.bound);
        let shape = self.weighted::<fn(&mut Self, usize) -> Option<Header>>(&[
            (8, Self::upward_header),
            (3, Self::downward_header),
            (3, Self::wrapping_header),
            (2, Self::pointer_header),
        ]);
        let Some(mut header) = shape(self, limit).or_else(|| self.upward_header(limit)) else { return };
        if self.one_in(4) {
            let ty = self.some_int();
            let (start, step) =
                (self.expression(ty, 0), if self.one_in(2) { self.constant(ty) } else { self.value(ty) });
            header.inductions.push(self.induction(&start, step));
        }
        self.scope.invariant = self.one_in(3).then(|| self.condition());
        let invariant = |this: &mut Self| {
            let ty = this.some_int();
            this.expression(ty, 0)
        };
        self.scope.invariants = (0..self.pick(&[0, 0, 2])).map(|_| invariant(self)).collect();
        self.write_loop(&header, limit, body);
        for Induction { place, .. } in header.inductions.iter().filter(|induction| induction.element.is_none()) {
            let last = self.load(place);
            if self.one_in(4) {
                self.see(&last);
            }
            self.scope.values.push(last);
        }
    }

    /// A loop that counts from 0 to below `end`.
    pub(super) fn plain_loop(&mut self, end: usize, body: impl FnOnce(&mut Self, &Val)) {
        let inductions = vec![self.induction(&Ty::I32.number(0), Ty::I32.number(1))];
        let counter = Some((0, None));
        let header = Header { inductions, predicate: Ult, end: Ty::I32.number(end as i128), form: Form::Top, counter };
        self.write_loop(&header, 1, |this| {
            let counter = this.scope.counters.last().expect("the loop has a counter").value.clone();
            body(this, &counter);
        });
    }

    fn induction(&mut self, start: &Val, step: Val) -> Induction {
        Induction { place: self.local(start), step, element: None }
    }

    /// A type that holds the module's bound as a positive number.
    fn counter_type(&mut self) -> Ty {
        Ty::int(self.pick(&[if self.bound < 120 { 8 } else { 16 }, 16, 32, 32, 32, 64, 64]))
    }

    fn tested_first(&mut self) -> Form {
        self.pick(&[Form::Top, Form::Top, Form::Guarded])
    }

    fn upward_header(&mut self, limit: usize) -> Option<Header> {
        let (ty, predicate) = (self.counter_type(), self.pick(&[Slt, Slt, Slt, Ult, Ult, Ne, Ne, Sle, Ule]));
        let end = self.count(ty, limit);
        let start = if predicate == Ne || !self.one_in(3) { ty.number(0) } else { self.count(ty, limit) };
        let step = if predicate == Ne { 1 } else { self.pick(&[1, 1, 1, 1, 1, 2, 3, 4]) };
        let step = if predicate != Ne && self.one_in(6) {
            let is_one = self.condition();
            self.select(&is_one, &ty.number(1), &ty.number(step + 1))
        } else {
            ty.number(step)
        };
        let greatest =
            if matches!(predicate, Sle | Ule) { end.clone() } else { self.binary("add", &end, &ty.number(-1)) };
        let (inductions, form) = (vec![self.induction(&start, step)], self.tested_first());
        Some(Header { inductions, predicate, end, form, counter: Some((0, Some(greatest))) })
    }

    fn downward_header(&mut self, limit: usize) -> Option<Header> {
        let (ty, predicate) = (self.counter_type(), self.pick(&[Sgt, Sge, Sge, Ne, Ugt]));
        let (start, is_signed) = (self.count(ty, limit), predicate.is_signed());
        let end = if predicate == Ne || !self.one_in(3) { ty.number(0) } else { self.count(ty, limit) };
        let step = if is_signed { self.pick(&[-1, -1, -1, -2, -3]) } else { -1 };
        let (inductions, form) = (vec![self.induction(&start, ty.number(step))], self.tested_first());
        Some(Header { inductions, predicate, end, form, counter: Some((0, Some(start))) })
    }

    /// The variable starts anywhere, takes any step, and may wrap. It meets its end within `limit` steps.
    fn wrapping_header(&mut self, limit: usize) -> Option<Header> {
        let ty = if self.one_in(2) { Ty::I8 } else { Some(self.some_int()).filter(|ty| ty.bits > 3)? };
        let start = if self.one_in(2) { self.constant(ty) } else { self.expression(ty, 0) };
        let small = self.pick(&[1, 1, 1, 2, 3, 4, 7, 16, -1, -1, -2, -3, -8]);
        let is_small = !self.one_in(4);
        let step = if is_small { ty.number(small) } else { self.value(ty) };
        let predicate = match (self.rng.u32(..6), small > 0) {
            (0 | 1, _) => Ne,
            (2, true) if is_small => self.pick(&[Sle, Ule]),
            (2, false) if is_small => self.pick(&[Sge, Uge]),
            (_, true) => self.pick(&[Slt, Ult]),
            (_, false) => self.pick(&[Sgt, Ugt]),
        };
        let form = self.pick(&[Form::Top, Form::Top, Form::Guarded, Form::Bottom, Form::BottomLate]);
        let steps = self.count(ty, limit - 2);
        let steps = if form == Form::Bottom { self.with_number("add", &steps, 1) } else { steps };
        let distance = self.binary("mul", &steps, &step);
        let mut end = self.binary("add", &start, &distance);
        if is_small && predicate != Ne && self.one_in(2) {
            let overshoot = self.rng.i128(0..small.abs()) * small.signum();
            end = self.binary("add", &end, &ty.number(overshoot));
        }
        let index = self.counter_type();
        let inductions = vec![self.induction(&start, step), self.induction(&index.number(0), index.number(1))];
        Some(Header { inductions, predicate, end, form, counter: Some((1, None)) })
    }

    fn pointer_header(&mut self, limit: usize) -> Option<Header> {
        let (count, step) = (self.count(self.size_type, limit), self.pick(&[1, 1, 1, 2, -1]));
        let distance = self.binary("mul", &count, &count.ty.number(step));
        let (mut inductions, mut ends) = (Vec::new(), Vec::new());
        for _ in 0..self.rng.usize(1..4) {
            let ty = self.some_type();
            let array = self.array(ty)?;
            let first = self.rng.usize(..3) + if step < 0 { limit } else { 0 };
            let start = self.offset(array.element, &array.pointer, &count.ty.number(first as i128));
            ends.push(self.offset(array.element, &start, &distance));
            inductions
                .push(Induction { element: Some(array.element), ..self.induction(&start, count.ty.number(step)) });
        }
        let (predicate, form) = (self.pick(&[Ne, if step < 0 { Ugt } else { Ult }]), self.tested_first());
        Some(Header { inductions, predicate, end: ends.swap_remove(0), form, counter: None })
    }

    /// Perhaps a pointer of the loop, and an end of its own that it may meet first or step over.
    fn second_end(&mut self, header: &Header, limit: usize) -> Option<(Place, Val)> {
        let pointer = header.inductions.iter().rfind(|it| it.element.is_some()).filter(|_| self.one_in(3))?;
        let (start, count) = (self.load(&pointer.place), self.count(self.size_type, limit));
        let bytes = self.with_number("mul", &count, 2);
        Some((pointer.place.clone(), self.offset(Ty::I8, &start, &bytes)))
    }

    fn write_loop(&mut self, header: &Header, limit: usize, body: impl FnOnce(&mut Self)) {
        let [top, inside, latch, after] = ["loop", "body", "latch", "after"].map(|stem| self.name(stem));
        let variable = &header.inductions[0].place;
        // Both tests of a guarded loop have one style.
        let (style, second_end) = (self.rng.u32(..12), self.second_end(header, limit));
        match header.form {
            Form::Bottom | Form::BottomLate => self.jump(&inside),
            Form::Top | Form::Guarded => {
                self.fall_into(&top);
                let value = self.load(variable);
                self.loop_test(header, style, &value, [&inside, &after], "");
            }
        }
        self.start_block(&inside);
        if let Some((pointer, end)) = second_end {
            let (pointer, onward) = (self.load(&pointer), self.name("onward"));
            let goes_on = self.compare(Ne, &pointer, &end);
            self.line(format_args!("br {goes_on}, label %{onward}, label %{after}"));
            self.start_block(&onward);
        }
        let before = self.load(variable);
        self.nested(|this| {
            this.scope.repeats *= limit;
            this.scope.exits.extend([latch.clone(), after.clone(), after.clone()]);
            this.bring_into_scope(header);
            body(this);
        });
        self.fall_into(&latch);
        header.inductions.iter().for_each(|induction| self.advance(induction));
        let hints = self.loop_hints();
        match header.form {
            Form::Top => self.line(format_args!("br label %{top}{hints}")),
            Form::BottomLate => self.loop_test(header, style, &before, [&inside, &after], &hints),
            Form::Guarded | Form::Bottom => {
                let value = self.load(variable);
                self.loop_test(header, style, &value, [&inside, &after], &hints);
            }
        }
        self.start_block(&after);
    }

    fn bring_into_scope(&mut self, header: &Header) {
        self.scope.cursors.clear();
        for (index, induction) in header.inductions.iter().enumerate() {
            let value = self.load(&induction.place);
            match (induction.element, &header.counter) {
                (Some(element), _) => self.scope.cursors.push(Place::new(element, value)),
                (None, Some((counter, greatest))) if *counter == index => {
                    if !self.scope.is_kernel && value.ty.bits > 8 {
                        self.scope.counts.insert(0, value.clone());
                    }
                    self.scope.counters.push(Counter { value, greatest: greatest.clone() });
                }
                (None, _) => self.scope.values.push(value),
            }
        }
    }

    fn advance(&mut self, Induction { place, step, element }: &Induction) {
        let value = self.load(place);
        let next = match element {
            Some(element) => self.offset(*element, &value, step),
            None => self.binary("add", &value, step),
        };
        self.store(&next, place);
    }

    fn loop_test(&mut self, header: &Header, style: u32, value: &Val, [inside, after]: [&str; 2], hints: &str) {
        let (predicate, mut operands) = (header.predicate, [value.clone(), header.end.clone()]);
        if value.ty.is_int() && value.ty.bits < 64 && style.is_multiple_of(3) {
            let bits = if value.ty.bits < 32 { 32 } else { 64 };
            operands = operands.map(|operand| self.resize(&operand, bits, predicate.is_signed()));
        }
        let [value, end] = &operands;
        let (condition, [if_true, if_false]) = match style / 3 {
            0 => (self.compare(predicate.inverse(), value, end), [after, inside]),
            1 => (self.compare(predicate.swapped(), end, value), [inside, after]),
            _ => (self.compare(predicate, value, end), [inside, after]),
        };
        self.line(format_args!("br {condition}, label %{if_true}, label %{if_false}{hints}"));
    }

    /// The attachment that pragmas would give a loop, if any. Those for vectors also allow floats to be reordered.
    fn loop_hints(&mut self) -> String {
        let (factor, has_floats) = (self.pick(&[2, 3, 4, 8]), self.types.iter().any(|ty| ty.is_float()));
        let hint = match self.rng.u32(..12) {
            0 => format!(r#"!{{!"llvm.loop.unroll.count", i32 {factor}}}"#),
            1..=3 if self.scope.is_kernel && !has_floats => format!(
                r#"!{{!"llvm.loop.vectorize.enable", i1 true}}, !{{!"llvm.loop.vectorize.width", i32 {}}}"#,
                factor & !1
            ),
            4 | 5 => r#"!{!"llvm.loop.mustprogress"}"#.to_owned(),
            _ => return String::new(),
        };
        let node = self.name("!");
        self.top_level(format_args!("{node} = distinct !{{{node}, {hint}}}"));
        format!(", !llvm.loop {node}")
    }

    /// A loop with an invariant condition that is poison whenever no iteration gets as far as testing it.
    pub(super) fn fragile_loop(&mut self) {
        let (any, count) = (self.expression(Ty::I32, 0), self.count(Ty::I32, self.bound));
        let amount = self.with_number("mul", &any, 9);
        let (fits, power) = (self.compare(Ult, &amount, &Ty::I32.number(32)), self.binary("lshr", &any, &amount));
        let (end, condition) = (self.select(&fits, &count, &Ty::I32.number(0)), self.compare(Ult, &power, &count));
        self.some_loop(|this| {
            let Some(counter) = this.scope.counters.last().cloned() else { return };
            let counter = this.resize(&counter.value, 32, false);
            let is_reached = this.compare(Ult, &counter, &end);
            this.assignment();
            this.when(&is_reached, |this| {
                this.see(&counter);
                this.when(&condition, |this| this.see(&count));
            });
        });
    }

    /// A loop that counts the bits of a value.
    pub(super) fn bit_loop(&mut self) {
        let (ty, first_count) = (self.some_int(), self.pick(&[0, 0, 5]));
        if ty.bits == 1 || self.scope.repeats * ty.bits as usize > 4 * REPEAT_LIMIT {
            return;
        }
        let (start, count_type) = (self.value(ty), self.counter_type());
        let (bits, count) = (self.local(&start), self.induction(&count_type.number(first_count), count_type.number(1)));
        let variable = Induction { place: bits.clone(), step: ty.number(0), element: None };
        let form = self.pick(&[Form::Top, Form::Guarded, Form::Bottom, Form::BottomLate]);
        let header =
            Header { inductions: vec![variable, count], predicate: Ne, end: ty.number(0), form, counter: None };
        self.write_loop(&header, ty.bits as usize, |this| {
            let value = this.load(&bits);
            let opcode = this.pick(&["add", "lshr", "shl"]);
            let mut next = this.binary(opcode, &value, &ty.number(if opcode == "add" { -1 } else { 1 }));
            if opcode == "add" {
                next = this.binary("and", &value, &next);
            }
            this.store(&next, &bits);
        });
        let count = self.load(&header.inductions[1].place);
        self.see(&count);
    }
}
