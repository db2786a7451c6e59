//! The loads and stores of a loop that is being flattened: where they are, and whether they need their masks.

use std::rc::Rc;

use planish_analysis::value_facts::ValueFacts;
use planish_analysis::{Extension, ScaledIndex};
use planish_induction::{Affine, Count, Linear, Reading};
use planish_ir::{Align, Inst, Opcode, Value};
use smallvec::SmallVec;

use super::flatten::{Flattener, Mask};
use super::plan::{Access, Layout, Refusal, Step};
use super::shape::{BlockSet, UNCOUNTED, covers_all_paths, leading_to};
use crate::graph::NodeId;

/// An index with more values than this reaches so far that a check for overlap would hardly ever pass.
const MAX_TABLE: u128 = 1 << 16;

impl Flattener<'_, '_, '_> {
    pub fn access(&mut self, inst: Inst, mut mask: Mask) -> Result<NodeId, Refusal> {
        let (m, body) = (self.f.module, self.f.body);
        let (pointer, stored) = match *body.operands(inst) {
            [value, pointer] => (pointer, Some(value)),
            ref operands => (operands[0], None),
        };
        let ty = stored.map_or(body.ty(inst), |value| self.f.type_of(value));
        let size = m.store_size(ty).expect("the screen lets only lanes through") as i64;
        let address = self.address(pointer, size);
        let mut align = body.operation(inst).access().align.at_offset(size as u64);
        if !self.plan.shape.searches.is_empty() {
            // The lanes after the one that ends a search are loaded too.
            address
                .as_ref()
                .and_then(|it| self.stays_inside_object(pointer, it, size))
                .filter(|&is_safe| is_safe)
                .ok_or(UNCOUNTED)?;
            (mask, align) = (None, Align::ONE);
        } else if mask.is_some() && stored.is_none() && self.is_always_readable(pointer, address.as_deref(), size) {
            (mask, align) = (None, Align::ONE);
        }

        let operands = [Some(pointer), stored].into_iter().flatten().map(|operand| self.node(operand));
        let operands: SmallVec<[NodeId; 3]> = operands.chain(mask).collect();
        let layout = match address.as_ref().and_then(|address| address.stride()) {
            _ if self.plan.graph[operands[0]].is_uniform && mask.is_none() => Layout::Invariant,
            Some(stride) if stride.unsigned_abs() == size as u64 => Layout::Adjacent { is_reversed: stride < 0 },
            _ => Layout::Scattered,
        };
        let step = if stored.is_some() { Step::Store(layout) } else { Step::Load(layout) };
        let node = self.plan.graph.special(step, ty, &operands);
        self.plan.graph[node].is_uniform = layout == Layout::Invariant && stored.is_none();
        let enclosure = address.is_none().then(|| self.enclosure(pointer, size)).flatten();
        let position = self.position(body.block_of(inst));
        let blocks = (1 << position, leading_to(body, self.blocks, position));
        self.plan.accesses.push(Access {
            inst,
            blocks,
            enclosure,
            node,
            address,
            ty,
            size,
            align,
            is_store: stored.is_some(),
        });
        Ok(node)
    }

    fn address(&mut self, pointer: Value, size: i64) -> Option<Rc<Affine>> {
        let proven = self.induction.affine(pointer);
        let is_proven = proven.is_some();
        let mut address = proven.or_else(|| self.assumed.affine(pointer))?;
        let is_guessed = self.liberties.guesses_strides && self.may_be_one_element(&address, size);
        if is_guessed {
            let guess = (std::mem::replace(&mut address.step, Linear::constant(size.into())), size);
            self.plan.assumed_steps.extend(Some(guess).filter(|guess| !self.plan.assumed_steps.contains(guess)));
        }
        let address = Rc::new(address);
        if is_guessed || !is_proven {
            self.nodes.insert(pointer, self.plan.graph.counter(address.clone(), self.f.type_of(pointer)));
        }
        Some(address)
    }

    /// Whether an address moves by a variable number of elements that is not the number of iterations, as it is down
    /// a column of a square matrix.
    fn may_be_one_element(&self, address: &Affine, size: i64) -> bool {
        let shape = &self.plan.shape;
        let is_comparable =
            address.base.is_some_and(|base| self.f.module.index_type(self.f.type_of(base)) == shape.index_type);
        let elements =
            address.step.divided(size).filter(|it| it.term_count() == 1 && it.constant_part() == 0 && is_comparable);
        elements.is_some_and(|elements| {
            let is_count =
                |count: &Count| count.as_modular()?.minus(&elements)?.wrapped(count.width.min(32)).as_constant();
            shape.latch_counts.iter().find_map(is_count).is_none()
                && [2, 3].into_iter().all(|it| elements.divided(it).is_none())
        })
    }

    /// Memory that holds all that a pointer without a form can reach: by the ranges of its indices, or else its object.
    fn enclosure(&mut self, pointer: Value, size: i64) -> Option<(Rc<Affine>, i64)> {
        let (f, address) = (self.f, self.f.address(pointer));
        let reach = |(least, greatest): (i128, i128), index: &ScaledIndex| {
            let reading = Reading::signed_if(index.extension == Extension::Signed);
            let range =
                ValueFacts::new(f.module, f.body, f.id).range(index.value).filter(|it| it.span() < MAX_TABLE)?;
            let (low, high) = range.bounds(reading == Reading::Signed);
            let [low, high] = [low, high].map(|end| reading.of(end).checked_mul(index.scale.into()));
            Some((least.checked_add(low?.min(high?))?, greatest.checked_add(low?.max(high?))?))
        };
        let by_indices = address.indices.iter().try_fold((address.offset.into(), address.offset.into()), reach);
        let by_indices = by_indices
            .filter(|_| address.base != pointer)
            .map(|(low, high)| (address.base, low, high + i128::from(size)));
        let object = f.underlying_object(pointer);
        let (base, first, end) = by_indices.or_else(|| Some((object, 0, f.object_size(object)?.into())))?;
        let base = self.induction.affine(base)?;
        let size = i32::try_from(end.checked_sub(first)?).ok()?;
        Some((Rc::new(Affine { start: base.start.offset(first)?, ..base }), size.into()))
    }

    /// Whether a conditional load may as well be made in every iteration.
    fn is_always_readable(&mut self, pointer: Value, address: Option<&Affine>, size: i64) -> bool {
        let Some(address) = address.filter(|_| !self.f.is_sanitised()) else { return false };
        let (f, mut users): (_, BlockSet) = (self.f, 0);
        let goes_by_form = self.is_inside(pointer);
        for (position, &block) in self.blocks.iter().enumerate() {
            for inst in f.body.insts(block).filter(|&inst| matches!(f.body.opcode(inst), Opcode::Load | Opcode::Store))
            {
                let other = f.body.operands(inst)[usize::from(f.body.opcode(inst) == Opcode::Store)];
                let is_large = || f.location_of(inst).and_then(|it| it.extent.bytes()) >= Some(size as u64);
                let is_same =
                    other == pointer || (goes_by_form && self.induction.affine(other).as_ref() == Some(address));
                if is_same && is_large() {
                    users |= 1 << position;
                }
            }
        }
        covers_all_paths(f.body, self.blocks, users) || self.stays_inside_object(pointer, address, size) == Some(true)
    }

    /// Whether the loop computes a value. Such an address is made anew from its form, without its flags.
    fn is_inside(&self, value: Value) -> bool {
        value.as_inst().is_some_and(|inst| self.blocks.contains(&self.f.body.block_of(inst)))
    }

    fn stays_inside_object(&mut self, pointer: Value, address: &Affine, size: i64) -> Option<bool> {
        // The ranges that bound an address do not hold for poison, which cannot be loaded from.
        let (f, root) = (self.f, if self.is_inside(pointer) { address.base? } else { pointer });
        let is_defined = |value| {
            ValueFacts::new(f.module, f.body, f.id).is_well_defined(value)
                || (f.type_of(value).is_pointer() && f.is_dereferenceable(value, 1, Align::ONE))
        };
        (is_defined(root) && address.start.values().all(is_defined)).then_some(())?;
        let object = self.f.underlying_object(address.base?);
        let first = address.start.minus(&self.induction.affine(object)?.start)?;
        let last =
            first.offset(i128::from(address.stride()?).checked_mul((self.plan.shape.max_trip_count - 1).into())?)?;
        let room = i128::from(self.f.dereferenceable_bytes(object)) - i128::from(size);
        Some(
            [first, last].iter().all(|end| self.induction.is_non_negative(end) && self.induction.is_at_most(end, room)),
        )
    }
}
