//! From an intrinsic's overloaded types to its function type, and back.

use smallvec::SmallVec;

use super::{IntrinsicFlags, TypePattern};
use crate::{Intrinsic, Module, Type, TypeKind};

/// The types in the overloaded slots of an intrinsic, in the order of its name's suffixes.
pub type OverloadedTypes = SmallVec<[Type; 4]>;

/// Why a function type is not one that an intrinsic can have.
#[derive(Clone, Copy, PartialEq, Eq, Debug, thiserror::Error)]
pub enum IntrinsicMismatch {
    /// The result does not fit.
    #[error("its result has the wrong type")]
    Result,
    /// The parameter at this position does not fit.
    #[error("its parameter {0} has the wrong type")]
    Parameter(usize),
    /// The intrinsic has this other number of parameters.
    #[error("it must have {0} parameters")]
    ParameterCount(usize),
    /// Only one of the two is variadic.
    #[error("it differs in whether it is variadic")]
    Variadic,
}

impl Module {
    /// The function type of an intrinsic, unless the overloaded types are too few or cannot give the derived ones.
    pub fn intrinsic_type(&self, intrinsic: Intrinsic, overloaded: &[Type]) -> Option<Type> {
        let info = intrinsic.info();
        let mut unused = overloaded.iter().copied();
        let resolve =
            |pattern: TypePattern| if pattern.opens_slot() { unused.next() } else { self.derive(pattern, overloaded) };
        let types: SmallVec<[Type; 8]> = info.patterns().map(resolve).collect::<Option<_>>()?;
        let (results, params) = types.split_at(info.results.len());
        let result = match *results {
            [] => Type::VOID,
            [only] => only,
            _ => self.struct_type(results, false),
        };
        Some(self.function_type(result, params, info.flags.contains(IntrinsicFlags::VARIADIC)))
    }

    /// The overloaded types with which an intrinsic has the function type `ty`.
    pub fn match_intrinsic(&self, intrinsic: Intrinsic, ty: Type) -> Result<OverloadedTypes, IntrinsicMismatch> {
        let (info, signature) = (intrinsic.info(), self.signature(ty).ok_or(IntrinsicMismatch::Result)?);
        let results = self.result_parts(&signature.result, info.results.len()).ok_or(IntrinsicMismatch::Result)?;
        if signature.params.len() != info.parameters.len() {
            return Err(IntrinsicMismatch::ParameterCount(info.parameters.len()));
        }
        let pairs = || info.patterns().zip(results.iter().chain(&signature.params).copied());
        let slots: OverloadedTypes = pairs().filter(|(pattern, _)| pattern.opens_slot()).map(|(_, ty)| ty).collect();
        match pairs().position(|(pattern, ty)| !self.fits(pattern, ty, &slots)) {
            Some(at) => {
                Err(at.checked_sub(results.len()).map_or(IntrinsicMismatch::Result, IntrinsicMismatch::Parameter))
            }
            None if signature.variadic != info.flags.contains(IntrinsicFlags::VARIADIC) => {
                Err(IntrinsicMismatch::Variadic)
            }
            None => Ok(slots),
        }
    }

    /// A result type as `count` separate results.
    fn result_parts<'a>(&'a self, result: &'a Type, count: usize) -> Option<&'a [Type]> {
        match count {
            0 => (*result == Type::VOID).then_some(&[]),
            1 => Some(std::slice::from_ref(result)),
            _ => {
                let body = self.struct_body(*result).filter(|body| !body.packed && body.fields.len() == count)?;
                (result.kind() == TypeKind::Struct).then_some(&body.fields)
            }
        }
    }

    fn fits(&self, pattern: TypePattern, ty: Type, slots: &[Type]) -> bool {
        let scalar = self.scalar_type(ty);
        match pattern {
            TypePattern::Any => true,
            TypePattern::AnyInt => scalar.is_int(),
            TypePattern::AnyFloat => scalar.is_float(),
            TypePattern::AnyPtr => ty.is_pointer(),
            TypePattern::AnyVector => ty.is_vector(),
            TypePattern::AnyPtrsLike(slot) => {
                ty.is_vector() && scalar.is_pointer() && self.with_scalar_type(slots[usize::from(slot)], scalar) == ty
            }
            derived => self.derive(derived, slots) == Some(ty),
        }
    }

    /// The type of a pattern that opens no slot.
    fn derive(&self, pattern: TypePattern, slots: &[Type]) -> Option<Type> {
        let slot = |number: u8| slots.get(usize::from(number)).copied();
        let vector = |number| slot(number).filter(|ty| ty.is_vector());
        Some(match pattern {
            TypePattern::I1 => Type::I1,
            TypePattern::I8 => Type::I8,
            TypePattern::I16 => Type::I16,
            TypePattern::I32 => Type::I32,
            TypePattern::I64 => Type::I64,
            TypePattern::Double => Type::DOUBLE,
            TypePattern::Ptr => Type::PTR,
            TypePattern::Token => Type::TOKEN,
            TypePattern::Metadata => Type::METADATA,
            TypePattern::Same(number) => slot(number)?,
            TypePattern::Element(number) => self.scalar_type(vector(number)?),
            TypePattern::Mask(number) => self.with_scalar_type(slot(number)?, Type::I1),
            TypePattern::Part(number, parts) => {
                let (whole, parts) = (vector(number)?, u64::from(parts));
                let (element, lanes) = self.sequence(whole).filter(|(_, lanes)| lanes % parts == 0)?;
                self.vector_type(element, (lanes / parts) as u32, whole.kind() == TypeKind::ScalableVector)
            }
            _ => return None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_signature_matches_itself() {
        let m = Module::new();
        let sample = |pattern| match pattern {
            TypePattern::AnyFloat => Type::DOUBLE,
            TypePattern::AnyPtr => Type::pointer(1),
            TypePattern::AnyVector => m.vector_type(Type::I32, 840, false),
            TypePattern::AnyPtrsLike(_) => m.vector_type(Type::PTR, 840, false),
            _ => Type::I32,
        };
        for &intrinsic in Intrinsic::ALL {
            let slots = intrinsic.info().patterns().filter(|pattern| pattern.opens_slot()).map(sample);
            let slots: OverloadedTypes = slots.collect();
            let ty = m.intrinsic_type(intrinsic, &slots).unwrap();
            assert_eq!(m.match_intrinsic(intrinsic, ty), Ok(slots), "{intrinsic:?}");
        }
    }

    #[test]
    fn a_mismatch_says_where() {
        let m = Module::new();
        let matched =
            |result, params: &[Type]| m.match_intrinsic(Intrinsic::SMax, m.function_type(result, params, false));
        assert_eq!(matched(Type::FLOAT, &[Type::FLOAT; 2]), Err(IntrinsicMismatch::Result));
        assert_eq!(matched(Type::I8, &[Type::I8, Type::I16]), Err(IntrinsicMismatch::Parameter(1)));
        assert_eq!(matched(Type::I8, &[Type::I8]), Err(IntrinsicMismatch::ParameterCount(2)));
    }
}
