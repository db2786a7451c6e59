//! The code that vectorisers and idiom recognisers look for.

use super::Generator;
use super::scope::Place;
use super::types::{Ty, Val};
use crate::fuzz::choices::{Chooses, pick_recent};

const INTEGER_REDUCTIONS: &[&str] =
    &["add", "add", "add", "sub", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax"];

/// A variable that only one statement of a loop mentions.
struct Accumulator {
    place: Place,
    /// It is a float that holds a small integer, so that its operations may be fast and still give one result.
    is_exact: bool,
}

impl Generator {
    pub(super) fn kernel_loop(&mut self) {
        let accumulators: Vec<_> = (0..self.pick(&[0, 0, 0, 1, 1, 2])).map(|_| self.accumulator()).collect();
        let was_kernel = std::mem::replace(&mut self.scope.is_kernel, true);
        self.some_loop(|this| {
            this.scope.is_contiguous = this.one_in(2);
            let statements = this.pick(&[0, 0, 1, 2]) + usize::from(accumulators.is_empty());
            (0..statements).for_each(|_| this.kernel_statement());
            accumulators.iter().for_each(|accumulator| this.accumulate(accumulator));
        });
        self.scope.is_kernel = was_kernel;
        for Accumulator { place, is_exact } in accumulators {
            let total = self.load(&place);
            let total = if is_exact { self.cast("fptosi", &total, Ty::I32) } else { total };
            self.see(&total);
            self.scope.values.push(total);
        }
    }

    /// A loop that fills or copies arrays, or nearly so.
    pub(super) fn transfer_loop(&mut self) {
        self.some_loop(|this| {
            (this.scope.is_kernel, this.scope.is_contiguous) = (true, true);
            match this.rng.u32(..8) {
                0 => {
                    let condition = this.condition();
                    this.when(&condition, Self::fill_or_copy_element);
                }
                1 => this.kernel_statement(),
                2 => this.fill_or_copy_element(),
                _ => {}
            }
            this.fill_or_copy_element();
        });
    }

    /// A loop that computes elements from elements.
    pub(super) fn update_loop(&mut self) {
        self.some_loop(|this| {
            (this.scope.is_kernel, this.scope.is_contiguous) = (true, !this.one_in(4));
            for _ in 0..this.pick(&[1, 1, 2]) {
                let (source, place) = (this.target_element(), this.target_element());
                let (loaded, term) = (this.load(&source), this.expression(place.ty, 1));
                let loaded = this.convert(loaded, place.ty);
                let sum = this.binary("add", &loaded, &term);
                this.store(&sum, &place);
            }
        });
    }

    /// A loop that keeps the place of its best element, twice over.
    pub(super) fn search_loop(&mut self) {
        let ty = self.some_type().element();
        let Some(array) = self.array(ty) else { return };
        let ty = array.element;
        let first = self.element_of(&array, ty).pointer;
        let second = if self.one_in(4) { self.element_of(&array, ty).pointer } else { first.clone() };
        let places = [self.local(&first), self.local(&second)];
        self.some_loop(|this| {
            this.scope.is_kernel = true;
            let (best, place, predicate) = (this.load(&places[0]), this.element_of(&array, ty), this.predicate(ty));
            let (old, new) = (this.load(&Place::new(ty, best)), this.load(&place));
            let is_better = this.compare(predicate, &new, &old);
            for kept in &places {
                let old = this.load(kept);
                let better = this.select(&is_better, &place.pointer, &old);
                this.store(&better, kept);
            }
            if this.one_in(4) {
                this.kernel_statement();
            }
        });
        for kept in &places {
            let pointer = self.load(kept);
            let best = self.load(&Place::new(ty, pointer));
            self.see(&best);
        }
    }

    fn accumulator(&mut self) -> Accumulator {
        let ty = self.some_type().element();
        let is_exact = ty.is_float() && !self.one_in(3);
        let first = if is_exact || self.one_in(2) { ty.number(self.rng.i128(-1..3)) } else { self.expression(ty, 0) };
        Accumulator { place: self.local(&first), is_exact }
    }

    fn kernel_statement(&mut self) {
        let statement = self.weighted::<fn(&mut Self)>(&[
            (10, Self::assign_element),
            (3, Self::fill_or_copy_element),
            (4, Self::assign_element_at_times),
            (1, Self::isomorphic_statements),
            (1, Self::assignment),
            (1, Self::early_exit),
        ]);
        statement(self);
    }

    fn target_element(&mut self) -> Place {
        let ty = self.working_type();
        self.element(ty).unwrap_or_else(|| self.place(ty))
    }

    fn assign_element(&mut self) {
        let place = self.target_element();
        self.assign(&place);
    }

    fn assign_element_at_times(&mut self) {
        let (condition, place) = (self.condition(), self.target_element());
        match self.rng.u32(..4) {
            0 => self.either(&condition, |this| this.assign(&place)),
            1 => self.either(&condition, Self::assign_element),
            _ => self.when(&condition, |this| this.assign(&place)),
        }
    }

    fn fill_or_copy_element(&mut self) {
        let place = self.target_element();
        let value = match self.element(place.ty).filter(|source| source.ty == place.ty && self.one_in(2)) {
            Some(source) => self.load(&source),
            None if place.ty.is_float() => self.constant(place.ty),
            None => place.ty.number(self.pick(&[0, 0, -1, 0x2121_2121_2121_2121, 0x0121])),
        };
        self.store(&value, &place);
    }

    fn accumulate(&mut self, Accumulator { place, is_exact }: &Accumulator) {
        let (ty, old) = (place.ty, self.load(place));
        let term = if *is_exact { self.value(Ty::I8) } else { self.value(ty) };
        let new = match self.rng.u32(..12) {
            _ if *is_exact => self.fast_step(&old, &term),
            // The last element that passes a test, or whether any does.
            0 | 1 => {
                let counter = pick_recent(&mut self.rng, &self.scope.counters).filter(|_| self.one_in(2));
                let found = counter.map(|counter| self.convert(counter.value, ty)).unwrap_or_else(|| self.constant(ty));
                let condition = self.condition();
                self.select(&condition, &found, &old)
            }
            // Each iteration uses the term of the one before.
            2 | 3 => {
                self.scope.values.extend([old.clone(), old.clone(), old]);
                self.assign_element();
                term
            }
            4 => {
                let predicate = self.predicate(ty);
                let is_better = self.compare(predicate, &term, &old);
                self.select(&is_better, &term, &old)
            }
            style => {
                let name = self.pick(if ty.is_float() { &["fadd", "fmul", "maximum"] } else { INTEGER_REDUCTIONS });
                match style {
                    5 | 6 => {
                        let condition = self.condition();
                        self.only_if(&condition, &old, |this| this.combine(name, &old, &term))
                    }
                    7 => self.combine(name, &term, &old),
                    _ => self.combine(name, &old, &term),
                }
            }
        };
        self.store(&new, place);
    }

    fn fast_step(&mut self, old: &Val, byte: &Val) -> Val {
        let (ty, term) = (old.ty, self.cast("sitofp", byte, old.ty));
        match self.pick(&["fadd", "fadd", "fsub", "minnum", "maxnum"]) {
            name @ ("fadd" | "fsub") => self.emit(ty, format_args!("{name} fast {old}, {}", term.name)),
            name => self.emit(ty, format_args!("call fast {ty} @llvm.{name}.{}({old}, {term})", ty.mangled())),
        }
    }

    /// The same expression on neighbouring elements. The results are stored side by side, or combined.
    pub(super) fn isomorphic_statements(&mut self) {
        let ty = self.some_type().element();
        let Some(array) = self.array(ty) else { return };
        let (ty, lanes, depth) = (array.element, self.pick(&[2, 2, 3, 4, 4, 4, 8]), self.pick(&[0, 1, 1, 2]));
        let (is_combined, stores_last) = (self.one_in(4), self.rng.bool());
        let (rng, outer, mut results) = (self.rng.fork(), self.scope.clone(), Vec::new());
        for lane in 0..lanes {
            (self.rng, self.scope.is_kernel, self.scope.lane) = (rng.clone(), true, lane);
            let (value, place) = (self.expression(ty, depth), self.element_of(&array, ty));
            match is_combined || stores_last {
                true => results.push((value, place)),
                false => self.store(&value, &place),
            }
            self.scope = outer.clone();
        }
        match is_combined {
            true => self.combine_all(results.into_iter().map(|(value, _)| value).collect()),
            false => results.iter().for_each(|(value, place)| self.store(value, place)),
        }
    }

    fn combine_all(&mut self, mut values: Vec<Val>) {
        let ty = values[0].ty;
        let mut name = if ty.is_float() { "fadd" } else { self.pick(INTEGER_REDUCTIONS) };
        let bits = ty.bits * values.len() as u32;
        // As when a word is assembled from bytes.
        if ty.is_int() && bits <= 128 && self.one_in(2) {
            if self.one_in(2) {
                values.reverse();
            }
            for (index, value) in values.iter_mut().enumerate() {
                let wide = self.resize(value, bits.next_power_of_two(), false);
                *value = self.with_number("shl", &wide, index * ty.bits as usize);
            }
            name = "or";
        }
        let total = values.into_iter().reduce(|total, value| self.combine(name, &total, &value));
        self.see(&total.expect("there are several lanes"));
    }
}
