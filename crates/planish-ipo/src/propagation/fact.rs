//! The lattice: what is known so far of one value.

use planish_ir::{Module, Type, Value};
use smallvec::SmallVec;

/// Structs with more fields are known as a whole or not at all.
const MAX_FIELDS: u64 = 8;

type Fields = SmallVec<[Value; MAX_FIELDS as usize]>;

/// Facts only ever move down this list. Among constants, `poison` gives way to `undef`, and both to any other.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub(super) enum Fact {
    /// No run that has been found computes it.
    #[default]
    Unseen,
    Constant(Value),
    /// A struct of which some fields are constants. The others are `undef` here.
    Partly(Value),
    Varying,
}

impl Fact {
    pub fn constant(self) -> Option<Value> {
        if let Fact::Constant(value) = self { Some(value) } else { None }
    }

    /// What holds of a value of which either of the two does.
    #[inline]
    pub fn merge(self, m: &Module, other: Fact) -> Fact {
        match (self, other) {
            (Fact::Unseen, only) | (only, Fact::Unseen) => only,
            (Fact::Varying, _) | (_, Fact::Varying) => Fact::Varying,
            _ if self == other => self,
            (Fact::Constant(weak), only) | (only, Fact::Constant(weak)) if weak.is_poison() => only,
            (Fact::Constant(weak), only) | (only, Fact::Constant(weak)) if weak.is_undef() => only,
            (Fact::Constant(value) | Fact::Partly(value), _) => {
                self.merge_fields(m, m.constant_type(value), other).unwrap_or(Fact::Varying)
            }
        }
    }

    fn merge_fields(self, m: &Module, ty: Type, other: Fact) -> Option<Fact> {
        let merge = |(first, second): (Value, Value)| match () {
            _ if first == second || second.is_poison() => first,
            _ if first.is_poison() => second,
            _ => m.undef(m.constant_type(first)),
        };
        let fields: Fields = self.fields(m, ty)?.into_iter().zip(other.fields(m, ty)?).map(merge).collect();
        Some(Fact::of_fields(m, ty, &fields))
    }

    /// One field of a struct.
    pub fn field(self, m: &Module, index: u64) -> Fact {
        let Fact::Partly(known) = self else { return Fact::Varying };
        m.element(known, index).filter(|field| !field.is_undef()).map_or(Fact::Varying, Fact::Constant)
    }

    /// A struct of type `ty` with one field replaced.
    pub fn with_field(self, m: &Module, ty: Type, index: u64, field: Fact) -> Option<Fact> {
        let mut fields = self.fields(m, ty)?;
        let slot = fields.get_mut(index as usize)?;
        *slot = field.constant().unwrap_or_else(|| m.undef(m.constant_type(*slot)));
        Some(Fact::of_fields(m, ty, &fields))
    }

    fn fields(self, m: &Module, ty: Type) -> Option<Fields> {
        let count = m.element_count(ty).filter(|&count| ty.is_struct() && count <= MAX_FIELDS)?;
        let whole = if let Fact::Constant(known) | Fact::Partly(known) = self { known } else { m.undef(ty) };
        (0..count).map(|index| m.element(whole, index)).collect()
    }

    fn of_fields(m: &Module, ty: Type, fields: &[Value]) -> Fact {
        match fields.iter().filter(|field| field.is_undef()).count() {
            0 => Fact::Constant(m.aggregate(ty, fields)),
            varying if varying == fields.len() => Fact::Varying,
            _ => Fact::Partly(m.aggregate(ty, fields)),
        }
    }
}
