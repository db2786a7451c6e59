//! Loads, stores and copies.

use std::ops::Range;

use planish_ir::{Access, Align, Constant, GlobalKind, ModRef, Type, Value};
use smallvec::smallvec;

use crate::lanes::{Lane, Lanes, lane_count, mask};
use crate::machine::Machine;
use crate::memory::Storage;
use crate::{Step, require, unsupported};

/// Bytes that may be accessed.
pub(crate) struct Span {
    pub object: usize,
    pub range: Range<usize>,
}

impl Machine<'_> {
    /// Gives every global its address and its first contents.
    pub fn place_globals(&mut self) -> Step {
        let m = self.m;
        for &id in m.globals() {
            let (global, ty) = (m.global(id), m.global(id).value_type);
            self.globals[id] = match &global.kind {
                GlobalKind::Function(_) => self.memory.allocate(Storage::Function(id), 0, 1, 0)?,
                GlobalKind::Variable(variable) => {
                    let storage = if variable.is_constant { Storage::Constant } else { Storage::Variable };
                    let align = global.align.unwrap_or_else(|| m.preferred_align(ty));
                    self.memory.allocate(storage, m.alloc_size(ty).unwrap_or(0).into(), align.bytes(), 0)?
                }
                GlobalKind::Alias(_) | GlobalKind::IFunc(_) => continue,
            };
        }
        for &id in m.globals() {
            if let GlobalKind::Alias(target) = m.global(id).kind {
                self.globals[id] = self.constant(target)?[0].bits;
            }
        }
        let initializer = |&id| Some((id, m.global(id).variable()?.initializer.filter(|value| !value.is_zero())?));
        m.globals().iter().filter_map(initializer).try_for_each(|(id, value)| self.initialise(self.globals[id], value))
    }

    fn initialise(&mut self, address: u128, value: Value) -> Step {
        if let Some(Constant::Bytes(bytes)) = self.m.constant_data(value) {
            self.memory.object_mut(address).bytes.copy_from_slice(bytes);
            return Ok(());
        }
        let lanes = self.constant(value)?;
        self.write(self.memory.number(address), 0, self.m.constant_type(value), &lanes)
    }

    /// Checks all that an access promises.
    pub fn reach(&mut self, pointer: Lane, size: u128, access: Access, kind: ModRef) -> Step<Span> {
        let address = self.defined(pointer, "an address is poison")?;
        let span = Span { object: self.memory.number(address), range: self.memory.range(address, size)? };
        require(address.trailing_zeros() >= access.align.log2(), "an access is misaligned")?;
        let object = &self.memory.objects[span.object];
        if kind == ModRef::WRITE {
            require(object.storage != Storage::Constant, "a constant is written")?;
            require(!object.is_dormant, "a local is written outside its lifetime")?;
        }
        if access.volatile && object.storage == Storage::Variable {
            self.behaviour.volatile_bytes += size as u64;
        }
        self.check_permission(pointer, span.object, kind)?;
        Ok(span)
    }

    fn size(&self, ty: Type) -> Step<usize> {
        self.m.store_size(ty).map_or_else(|| unsupported(ty), |size| Ok(size as usize))
    }

    pub fn load(&mut self, pointer: Lane, ty: Type, access: Access) -> Step<Lanes> {
        let span = self.reach(pointer, self.size(ty)? as u128, access, ModRef::READ)?;
        self.read(span.object, span.range.start, ty)
    }

    pub fn store(&mut self, pointer: Lane, ty: Type, lanes: &[Lane], access: Access) -> Step {
        let span = self.reach(pointer, self.size(ty)? as u128, access, ModRef::WRITE)?;
        // Optimisers copy bytes as wide integers, through which poison in one part of an object spreads to others.
        if self.settings.forgives && span.range.len() < self.memory.objects[span.object].bytes.len() {
            let cleanse = |&lane| Ok(Lane::new(self.defined(lane, "poison is stored in a part of an object")?));
            let lanes = lanes.iter().map(cleanse).collect::<Step<Lanes>>()?;
            return self.write(span.object, span.range.start, ty, &lanes);
        }
        self.write(span.object, span.range.start, ty, lanes)
    }

    /// The offset and the type of each part of an aggregate, or of a vector of whole bytes.
    fn parts(&self, ty: Type) -> Step<Option<Vec<(usize, Type)>>> {
        let m = self.m;
        if let (Some(offsets), Some(body)) = (m.field_offsets(ty), m.struct_body(ty)) {
            return Ok(Some(offsets.iter().map(|&offset| offset as usize).zip(body.fields.iter().copied()).collect()));
        }
        let Some((element, count)) = m.sequence(ty) else { return Ok(None) };
        let bits = if ty.is_vector() { self.width(element)?.into() } else { 8 * m.alloc_size(element).unwrap_or(0) };
        Ok(bits.is_multiple_of(8).then(|| (0..count).map(|index| ((index * bits / 8) as usize, element)).collect()))
    }

    /// The width of the integer that a scalar, or a vector that has no [`Self::parts`], is stored as.
    fn packed_width(&self, ty: Type) -> Step<u32> {
        let width = self.width(ty)? * lane_count(self.m, ty) as u32;
        if width <= 128 { Ok(width) } else { unsupported(ty) }
    }

    fn read(&self, object: usize, start: usize, ty: Type) -> Step<Lanes> {
        if ty.is_vector() || ty.is_aggregate() {
            let Some(parts) = self.parts(ty)? else {
                let packed = self.packed_width(ty)?;
                return Ok(self.reinterpret(&self.read(object, start, Type::int(packed))?, packed, self.width(ty)?));
            };
            let mut lanes = Lanes::new();
            for (offset, part) in parts {
                lanes.extend(self.read(object, start + offset, part)?);
            }
            return Ok(lanes);
        }
        let (object, width) = (&self.memory.objects[object], self.width(ty)?);
        let range = start..start + width.div_ceil(8) as usize;
        let (bytes, append) = (object.bytes[range.clone()].iter(), |bits: u128, &byte| bits << 8 | u128::from(byte));
        let bits = if self.memory.big_endian { bytes.fold(0, append) } else { bytes.rfold(0, append) };
        let poison = object.poison(range).iter().find_map(|&poison| poison);
        Ok(smallvec![Lane { poison, ..Lane::new(bits & mask(width)) }.poisoned_if(object.is_dormant, self.here)])
    }

    fn write(&mut self, object: usize, start: usize, ty: Type, mut lanes: &[Lane]) -> Step {
        if ty.is_vector() || ty.is_aggregate() {
            let Some(parts) = self.parts(ty)? else {
                let packed = self.packed_width(ty)?;
                return self.write(object, start, Type::int(packed), &self.reinterpret(lanes, self.width(ty)?, packed));
            };
            return parts.into_iter().try_for_each(|(offset, part)| {
                let own = lanes.split_off(..lane_count(self.m, part)).expect("a value has all its lanes");
                self.write(object, start + offset, part, own)
            });
        }
        let size = self.width(ty)?.div_ceil(8) as usize;
        let (object, range) = (&mut self.memory.objects[object], start..start + size);
        object.bytes[range.clone()].copy_from_slice(&lanes[0].bits.to_le_bytes()[..size]);
        if self.memory.big_endian {
            object.bytes[range.clone()].reverse();
        }
        object.set_poison(range, lanes[0].poison);
        Ok(())
    }

    /// Copies bytes, which may overlap.
    pub fn copy(&mut self, to: Lane, from: Lane, size: u128, volatile: bool) -> Step {
        let access = Access { volatile, ..Access::plain(Align::ONE) };
        let (from, to) = (self.reach(from, size, access, ModRef::READ)?, self.reach(to, size, access, ModRef::WRITE)?);
        let source = &self.memory.objects[from.object];
        let (bytes, poison) = (source.bytes[from.range.clone()].to_vec(), source.poison(from.range).to_vec());
        let everywhere = source.is_dormant.then_some(self.here);
        let target = &mut self.memory.objects[to.object];
        target.bytes[to.range.clone()].copy_from_slice(&bytes);
        target.set_poison(to.range.clone(), everywhere);
        to.range.zip(poison).for_each(|(at, poison)| target.set_poison(at..at + 1, poison.or(everywhere)));
        Ok(())
    }

    pub fn fill(&mut self, to: Lane, byte: Lane, size: u128, volatile: bool) -> Step {
        let span = self.reach(to, size, Access { volatile, ..Access::plain(Align::ONE) }, ModRef::WRITE)?;
        let poison =
            if self.settings.forgives { self.defined(byte, "poison fills memory").map(|_| None)? } else { byte.poison };
        let object = &mut self.memory.objects[span.object];
        object.bytes[span.range.clone()].fill(byte.bits as u8);
        object.set_poison(span.range, poison);
        Ok(())
    }
}
