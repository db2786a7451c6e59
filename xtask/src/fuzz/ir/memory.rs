//! Places, and the statements that declare and copy them.

use planish_ir::Predicate;

use super::Generator;
use super::scope::{Array, Counter, Place};
use super::types::{Ty, Val};
use crate::fuzz::choices::{Chooses, pick_recent};

pub const RECORD_BYTES: usize = 32;

/// The largest factor of a counter in an index.
const STRIDE_LIMIT: usize = 4;

/// The elements that may be accessed from an index on, by a vector or by isomorphic statements.
const REACH: usize = 16;

impl Generator {
    /// How many elements every array has.
    pub(super) fn span(&self) -> usize {
        STRIDE_LIMIT * self.bound + 4 + REACH
    }

    /// One of the arrays, and of this type if there is one.
    fn array_among(&mut self, arrays: &[Array], ty: Ty) -> Option<Array> {
        let alike: Vec<_> = arrays.iter().filter(|array| array.element == ty.element()).cloned().collect();
        let choices = if alike.is_empty() || self.one_in(5) { arrays } else { &alike };
        pick_recent(&mut self.rng, choices)
    }

    pub(super) fn array(&mut self, ty: Ty) -> Option<Array> {
        self.array_among(&self.scope.arrays.clone(), ty)
    }

    /// A place that may be written, of this type or another.
    pub(super) fn place(&mut self, ty: Ty) -> Place {
        let element_odds = if self.scope.is_kernel { 9 } else { 4 };
        let place = match self.rng.u32(..11) {
            odds if odds < element_odds => self.element(ty),
            4 => self.field(),
            _ => None,
        };
        place.or_else(|| pick_recent(&mut self.rng, &self.scope.variables)).expect("every function has a variable")
    }

    pub(super) fn readable_place(&mut self, ty: Ty) -> Place {
        match self.array_among(&self.scope.tables.clone(), ty).filter(|_| self.one_in(8)) {
            Some(table) => self.element_of(&table, ty),
            None => self.place(ty),
        }
    }

    pub(super) fn element(&mut self, ty: Ty) -> Option<Place> {
        let cursor = pick_recent(&mut self.rng, &self.scope.cursors).filter(|_| !self.one_in(4));
        cursor.or_else(|| self.array(ty).map(|array| self.element_of(&array, ty)))
    }

    /// An element, or as many as `ty` has lanes. Integers are at times accessed as narrower ones.
    pub(super) fn element_of(&mut self, array: &Array, ty: Ty) -> Place {
        let index = self.index(ty.is_vector());
        let pointer = self.offset(array.element, &array.pointer, &index);
        let is_punned = ty.is_int() && array.element.is_int() && ty.is_usual() && ty.bits < array.element.bits;
        let element = if is_punned && self.one_in(4) { ty } else { array.element };
        Place::new(element.with_lanes(ty.lanes), pointer)
    }

    /// An element that exists only if a test has passed.
    pub(super) fn guarded_element(&mut self, ty: Ty) -> Option<Val> {
        let (array, span) = (self.array(ty)?, self.span());
        let counter = pick_recent(&mut self.rng, &self.scope.counters).filter(|_| self.scope.invariants.is_empty());
        let index = match counter {
            Some(counter) => {
                let (counter, inside) = (self.resize(&counter.value, 32, false), self.rng.usize(..=self.bound));
                self.with_number("add", &counter, span - inside)
            }
            None => self.invariant(Ty::I32).unwrap_or_else(|| self.expression(Ty::I32, 0)),
        };
        let exists = self.compare(Predicate::Ult, &index, &Ty::I32.number(span as i128));
        Some(self.only_if(&exists, &array.element.number(1), |this| {
            let pointer = this.offset(array.element, &array.pointer, &index);
            this.load(&Place::new(array.element, pointer))
        }))
    }

    fn index(&mut self, needs_room: bool) -> Val {
        let counter = match self.scope.is_kernel && !self.one_in(8) {
            true => self.scope.counters.last().cloned(),
            false => pick_recent(&mut self.rng, &self.scope.counters),
        };
        // Isomorphic statements go up, down or crosswise through their elements.
        let lane = self.scope.lane ^ self.pick(&[0, 0, 0, 0, 0, 1, 7]);
        let start = self.pick(&[0, 0, 0, 0, 1, 1, 2, 3]) + lane;
        match counter.filter(|_| self.scope.is_contiguous || !self.one_in(12)) {
            Some(counter) => self.affine_index(&counter, start, needs_room),
            None if self.one_in(3) => {
                let index = self.count(self.size_type, self.bound);
                self.with_number("add", &index, start)
            }
            None => self.size_type.number(start as i128),
        }
    }

    fn affine_index(&mut self, counter: &Counter, start: usize, needs_room: bool) -> Val {
        let (bits, is_signed) = (self.pick(&[self.size_type.bits, counter.value.ty.bits.max(16)]), self.rng.bool());
        let strided = u32::from(!self.scope.is_contiguous);
        let stride = self.weighted(&[(24, 1), (2 * strided, 2), (strided, 3), (strided, STRIDE_LIMIT)]);
        let scaled = |this: &mut Self, value| {
            let value = this.resize(value, bits, is_signed);
            if stride == 1 { value } else { this.with_number("mul", &value, stride) }
        };
        let steps = scaled(self, &counter.value);
        let index = match (self.rng.u32(..20), &counter.greatest) {
            (0, _) => self.binary("sub", &steps.ty.number((stride * self.bound + start) as i128), &steps),
            // The loop ends with the array, so that reading any further is out of bounds.
            (1 | 2 | 6, Some(greatest)) if !needs_room => {
                let greatest = scaled(self, greatest);
                let first = self.binary("sub", &steps.ty.number((self.span() - 1 - start) as i128), &greatest);
                self.binary("add", &first, &steps)
            }
            (3, _) if stride < STRIDE_LIMIT => {
                let row = pick_recent(&mut self.rng, &self.scope.counts).unwrap_or(steps.ty.number(1));
                let row = self.resize(&row, bits, false);
                self.binary("add", &steps, &row)
            }
            // The stride is known only at run time.
            (4, _) if stride == 1 && !self.scope.counts.is_empty() => {
                let count = self.resize(&self.scope.counts[self.scope.counts.len() - 1].clone(), bits, false);
                let stride = self.with_number("urem", &count, 3);
                self.binary("mul", &steps, &stride)
            }
            // The index may wrap in the middle of the loop.
            (5, _) => {
                let narrow = (self.span() - REACH).ilog2().min(8);
                let (steps, first) = (self.resize(&steps, narrow, false), self.constant(Ty::int(narrow)));
                let index = self.binary("add", &steps, &first);
                self.resize(&index, bits, false)
            }
            _ if start == 0 => steps,
            _ => self.with_number("add", &steps, start),
        };
        self.resize(&index, self.size_type.bits, is_signed)
    }

    /// A value from 0 to `limit`, which is at most the module's bound.
    pub(super) fn count(&mut self, ty: Ty, limit: usize) -> Val {
        let known = pick_recent(&mut self.rng, &self.scope.counts).filter(|_| !self.one_in(4));
        let count = match known {
            _ if self.one_in(4) => {
                let any = self.rng.usize(..=limit);
                return ty.number(self.pick(&[0, 1, 2, 3, 4, 8, 16, limit, limit, any, any, any]).min(limit) as i128);
            }
            Some(count) if limit == self.bound => count,
            _ => {
                let any = known.unwrap_or_else(|| self.expression(Ty::I32, 0));
                match self.rng.u32(..3) {
                    0 => self.with_number("and", &any, (1 << (limit + 1).ilog2()) - 1),
                    1 => self.intrinsic("umin", &[&any, &any.ty.number(limit as i128)]),
                    _ => self.with_number("urem", &any, limit + 1),
                }
            }
        };
        self.resize(&count, ty.bits, false)
    }

    fn field(&mut self) -> Option<Place> {
        let record = pick_recent(&mut self.rng, &self.scope.records)?;
        let ty = Some(self.some_type()).filter(|ty| ty.is_int() && ty.is_usual() && ty.bits * ty.lanes <= 128);
        let ty = ty.unwrap_or_else(|| Ty::int(8 << self.rng.u32(..4)));
        let (size, align) = (ty.bytes() * ty.lanes as usize, if self.one_in(8) { 1 } else { ty.bytes() });
        // Most fields lie in the first word, where they meet.
        let room = self.pick(&[8usize, 8, RECORD_BYTES]).saturating_sub(size);
        let offset = (self.rng.usize(..=room) + self.scope.lane * size) % (RECORD_BYTES - size + 1);
        let pointer = self.offset(Ty::I8, &record, &Ty::I32.number((offset / align * align) as i128));
        Some(Place { align, ..Place::new(ty, pointer) })
    }

    /// Writes and reads local records in overlapping pieces.
    pub(super) fn punning(&mut self) {
        self.nested(|this| {
            let records = [this.local_record(), this.local_record()];
            this.scope.records = records.into();
            for _ in 0..this.rng.usize(3..9) {
                let Some(field) = this.field() else { return };
                match this.rng.u32(..6) {
                    0 => this.copy(),
                    1 => {
                        let condition = this.condition();
                        this.when(&condition, |this| this.assign(&field));
                    }
                    2 | 3 => this.assign(&field),
                    _ => {
                        let value = this.load(&field);
                        this.see(&value);
                    }
                }
            }
        });
    }

    pub(super) fn assignment(&mut self) {
        let ty = self.working_type();
        let place = self.place(ty);
        self.assign(&place);
    }

    pub(super) fn assign(&mut self, place: &Place) {
        let mut value = self.value(place.ty);
        if self.one_in(3) {
            let name = if place.ty.is_float() { "fadd" } else { self.pick(&["add", "add", "xor", "sub"]) };
            let old = self.load(place);
            value = self.binary(name, &old, &value);
        }
        self.store(&value, place);
    }

    pub(super) fn declaration(&mut self) {
        let ty = self.some_type();
        match self.rng.u32(..10) {
            0 if self.scope.repeats == 1 && ty.is_usual() => {
                let array = self.local_array(ty.element());
                self.scope.arrays.push(array);
            }
            1 | 2 => {
                let record = self.local_record();
                self.scope.records.push(record);
            }
            3 => {
                let (one, other, condition) = (self.place(ty), self.place(ty), self.condition());
                if one.ty == other.ty {
                    let pointer = self.select(&condition, &one.pointer, &other.pointer);
                    self.scope.variables.push(Place { pointer, align: one.align.min(other.align), ..one });
                }
            }
            _ => {
                let (value, place) = (self.value(ty), Place::new(ty, self.scoped_alloca(ty, 1, ty.bytes())));
                self.store(&value, &place);
                self.scope.variables.push(place);
            }
        }
    }

    /// Lets a pointer out through a global, and later has a function write through that.
    pub(super) fn escape(&mut self) {
        let place = self.place(self.types[0]);
        if place.ty.is_int() && place.ty.is_usual() {
            self.line(format_args!("store {}, ptr @escaped", place.pointer));
            self.assign(&place);
            self.line(format_args!("call void @poke()"));
            let value = self.load(&place);
            self.see(&value);
        }
    }

    /// A local that may live only until the end of the enclosing statement.
    fn scoped_alloca(&mut self, ty: Ty, count: usize, align: usize) -> Val {
        let local = match count {
            1 => self.alloca(format_args!("{ty}"), align),
            _ => self.alloca(format_args!("[{count} x {ty}]"), align),
        };
        if self.one_in(2) {
            self.line(format_args!("call void @llvm.lifetime.start.p0({local})"));
            self.scope.lifetimes.push(local.clone());
        }
        local
    }

    pub(super) fn local_array(&mut self, element: Ty) -> Array {
        let size = self.size_type.number((self.span() * element.bytes()) as i128);
        let pointer = match self.one_in(4) && !self.is_for_gpu {
            true => self.emit(Ty::POINTER, format_args!("call ptr @malloc({size})")),
            false => self.scoped_alloca(element, self.span(), element.bytes()),
        };
        match self.array(element).filter(|source| source.element == element) {
            Some(source) => self.transfer("memcpy", &pointer, &source.pointer, &size),
            None => self.transfer("memset", &pointer, &Ty::I8.number(0x41), &size),
        }
        Array { pointer, element, objects: self.own_object(), slack: 0 }
    }

    /// The [`Array::objects`] of an array that nothing else in the function overlaps.
    pub(super) fn own_object(&self) -> u64 {
        (Array::OUTSIDE + 1) << (self.text.names_made % 32)
    }

    pub(super) fn local_record(&mut self) -> Val {
        let (record, size) = (self.scoped_alloca(Ty::I8, RECORD_BYTES, 8), Ty::I32.number(RECORD_BYTES as i128));
        match pick_recent(&mut self.rng, &self.scope.records).filter(|_| !self.one_in(3)) {
            Some(source) => self.transfer("memcpy", &record, &source, &size),
            None => {
                let byte = self.expression(Ty::I8, 0);
                self.transfer("memset", &record, &byte, &size);
            }
        }
        record
    }

    pub(super) fn transfer(&mut self, name: &str, to: &Val, from: &Val, size: &Val) {
        let source = if name == "memset" { "" } else { ".p0" };
        self.line(format_args!("call void @llvm.{name}.p0{source}.{}({to}, {from}, {size}, i1 false)", size.ty));
    }

    /// A pointer to at least `size` bytes of integers, and whether they are in a record.
    fn bytes(&mut self, size: usize) -> Option<(Val, bool)> {
        if size <= REACH / 2 && self.one_in(2) {
            let array = self.array(Ty::I8).filter(|array| array.element.is_int())?;
            let index = self.index(true);
            return Some((self.offset(array.element, &array.pointer, &index), false));
        }
        let record = pick_recent(&mut self.rng, &self.scope.records)?;
        let offset = self.rng.usize(..=RECORD_BYTES - size) & self.pick(&[!0, !3, !7]);
        Some((self.offset(Ty::I8, &record, &Ty::I32.number(offset as i128)), true))
    }

    pub(super) fn copy(&mut self) {
        let limit = self.pick(&[1, 2, 3, 4, 4, 8, 8, 8, 12, 16, 24, RECORD_BYTES]);
        let (Some((to, to_record)), Some((from, from_record))) = (self.bytes(limit), self.bytes(limit)) else { return };
        let size = match self.one_in(4) {
            true => self.count(self.size_type, limit.min(self.bound)),
            false => self.size_type.number(limit as i128),
        };
        if self.one_in(4) {
            let byte = if self.one_in(2) { Ty::I8.number(0) } else { self.value(Ty::I8) };
            return self.transfer("memset", &to, &byte, &size);
        }
        self.transfer(if to_record == from_record { "memmove" } else { "memcpy" }, &to, &from, &size);
    }
}
