//! Statements, branches and exceptions.

use super::Generator;
use super::types::{Ty, Val};
use crate::fuzz::choices::{Chooses, pick_recent};

const DEPTH_LIMIT: usize = 4;

/// A function gets no more nested statements once its text is this long.
const TEXT_LIMIT: usize = 10_000;

pub const LANDING_PAD: &str = "{ ptr, i32 }";

impl Generator {
    pub(super) fn statement(&mut self) {
        let nests = u32::from(self.rng.usize(..DEPTH_LIMIT) >= self.scope.depth && self.text.body.len() < TEXT_LIMIT);
        let boost = if self.is_numerical && self.scope.depth == 0 { 12 } else { 1 };
        let statement = self.weighted::<fn(&mut Self)>(&[
            (8, Self::assignment),
            (4, Self::declaration),
            (2, Self::copy),
            (2 * nests, Self::punning),
            (4, Self::call_statement),
            (2, Self::show_value),
            (3, Self::early_exit),
            (2 * nests * boost, Self::isomorphic_statements),
            (5 * nests, Self::conditional),
            (nests, Self::switch),
            (nests, Self::try_statement),
            (nests, Self::labelled_block),
            (6 * nests, Self::general_loop),
            (8 * nests * boost, Self::kernel_loop),
            (nests, Self::search_loop),
            (2 * nests * boost, Self::transfer_loop),
            (nests * u32::from(!self.scope.is_sealed), Self::escape),
            (nests, Self::bit_loop),
            (nests, Self::fragile_loop),
        ]);
        statement(self);
    }

    pub(super) fn statements(&mut self) {
        (0..self.rng.usize(1..4)).for_each(|_| self.statement());
    }

    /// Runs `write`, and then forgets what it has declared.
    pub(super) fn nested<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.clone();
        self.scope.depth += 1;
        let result = write(self);
        for local in self.scope.lifetimes.split_off(outer.lifetimes.len()) {
            self.line(format_args!("call void @llvm.lifetime.end.p0({local})"));
        }
        self.scope = outer;
        result
    }

    /// Writes a block that goes on to `next`.
    fn arm(&mut self, label: &str, next: &str, write: impl FnOnce(&mut Self)) {
        self.start_block(label);
        self.nested(write);
        self.jump(next);
    }

    pub(super) fn when(&mut self, condition: &Val, write: impl FnOnce(&mut Self)) {
        let (then, after) = (self.name("then"), self.name("after"));
        self.branch(condition, &then, &after);
        self.arm(&then, &after, write);
        self.start_block(&after);
    }

    pub(super) fn either(&mut self, condition: &Val, write: impl Fn(&mut Self)) {
        let (then, otherwise, after) = (self.name("then"), self.name("else"), self.name("after"));
        self.branch(condition, &then, &otherwise);
        self.arm(&then, &after, &write);
        self.arm(&otherwise, &after, &write);
        self.start_block(&after);
    }

    /// Starts a block that nothing leads to, after a statement that does not go on.
    pub(super) fn start_dead_block(&mut self) {
        let label = self.name("dead");
        self.start_block(&label);
    }

    fn show_value(&mut self) {
        let ty = self.some_type();
        let value = self.value(ty);
        self.see(&value);
    }

    fn conditional(&mut self) {
        let condition = self.condition();
        match self.rng.u32(..6) {
            0..=2 => self.when(&condition, Self::statements),
            3 | 4 => self.either(&condition, Self::statements),
            // The arms differ only in their flags and constants, so that their code can be shared.
            _ => {
                let rng = self.rng.fork();
                self.either(&condition, |this| {
                    (this.rng, this.scope.lane) = (rng.clone(), usize::from(this.text.block.starts_with("else")));
                    let boldness = std::mem::replace(&mut this.boldness, 7 * this.scope.lane as u32);
                    this.statement();
                    this.boldness = boldness;
                });
            }
        }
    }

    pub(super) fn early_exit(&mut self) {
        let condition = self.condition();
        self.when(&condition, |this| {
            match pick_recent(&mut this.rng, &this.scope.exits).filter(|_| !this.one_in(6)) {
                Some(label) => this.jump(&label),
                None if this.one_in(3) && !this.is_for_gpu => {
                    let value = this.expression(Ty::I32, 0);
                    this.call_or_invoke(format_args!("void @raise({value})"), "");
                    this.line(format_args!("unreachable"));
                }
                None => this.return_values(),
            }
            this.start_dead_block();
        });
    }

    fn labelled_block(&mut self) {
        let label = self.name("out");
        self.nested(|this| {
            this.scope.exits.push(label.clone());
            this.statements();
        });
        self.fall_into(&label);
    }

    fn switch(&mut self) {
        let ty = Some(self.some_int()).filter(|ty| ty.bits >= 8).unwrap_or(Ty::I32);
        let subject = if self.one_in(3) { self.value(ty) } else { self.count(ty, self.bound.min(7)) };
        let (first, stride, after) = (self.rng.i128(-2..3), self.pick(&[1, 1, 2, 5]), self.name("after"));
        let labels: Vec<_> = (0..self.rng.usize(2..6)).map(|_| self.name("case")).chain([after.clone()]).collect();
        let case = |(label, index): (_, i128)| format!("{}, label %{label} ", ty.number(first + index * stride));
        let cases: String = labels.iter().zip(0..).map(case).collect();
        let default = self.pick(&labels);
        // Cases that only set one variable become selects and tables.
        let target = pick_recent(&mut self.rng, &self.scope.variables).filter(|_| self.one_in(2));
        self.line(format_args!("switch {subject}, label %{default} [{cases}]"));
        for [label, next] in labels.array_windows() {
            let next = if self.one_in(4) { next } else { &after };
            self.arm(label, next, |this| match &target {
                Some(target) => {
                    let value = this.constant(target.ty);
                    this.store(&value, target);
                }
                None => this.statement(),
            });
        }
        self.start_block(&after);
    }

    fn try_statement(&mut self) {
        // An inner handler that passed exceptions on would have to know the outer one's clauses.
        let clause = match self.scope.handler {
            Some(_) => "catch ptr null",
            None => self.pick(&["catch ptr null", "cleanup", "catch ptr @_ZTIj", "catch ptr @_ZTIx"]),
        };
        let attempt = |this: &mut Self| {
            this.statement();
            this.call_statement();
            this.early_exit();
        };
        self.handling(clause, attempt, Self::statement);
    }

    /// Writes `attempt`, and a landing pad with one clause for its calls.
    pub(super) fn handling(&mut self, clause: &str, attempt: impl FnOnce(&mut Self), handle: impl FnOnce(&mut Self)) {
        if self.is_for_gpu {
            return self.nested(attempt);
        }
        let (pad, after) = (self.name("pad"), self.name("after"));
        self.nested(|this| {
            this.scope.handler = Some(pad.clone());
            attempt(this);
        });
        self.jump(&after);
        self.arm(&pad, &after, |this| {
            let landed = this.name("%landed");
            this.line(format_args!("{landed} = landingpad {LANDING_PAD} {clause}"));
            let resume = |this: &mut Self| {
                this.line(format_args!("resume {LANDING_PAD} {landed}"));
                this.start_dead_block();
            };
            if clause == "cleanup" {
                this.assignment();
                return resume(this);
            }
            if let Some(type_info) = clause.strip_prefix("catch ptr @") {
                let selector = this.emit(Ty::I32, format_args!("extractvalue {LANDING_PAD} {landed}, 1"));
                let wanted = this.emit(Ty::I32, format_args!("call i32 @llvm.eh.typeid.for.p0(ptr @{type_info})"));
                let is_other = this.emit(Ty::BOOL, format_args!("icmp ne {selector}, {}", wanted.name));
                this.when(&is_other, resume);
            }
            let exception = this.emit(Ty::POINTER, format_args!("extractvalue {LANDING_PAD} {landed}, 0"));
            let thrown = this.emit(Ty::I32, format_args!("call i32 @catch({exception})"));
            this.scope.values.push(thrown);
            handle(this);
        });
        self.start_block(&after);
    }
}
