//! Attribute lists, against the signature that they describe.

mod function;
mod strings;
mod value;

use planish_ir::{AttrKind, AttrKinds, AttrList, AttrSet, FunctionType, MemoryClass, ModRef, Module, Places};
use planish_ir::{Position, Type};

pub(crate) use self::value::ALL_FLOAT_CLASSES;
use crate::checker::Checker;
use crate::report::{Locate, Verdict};
use crate::typing::check_cast;

/// The attributes that at most one parameter may have.
const UNIQUE: [AttrKind; 6] = {
    use AttrKind::*;
    [Nest, Returned, StructRet, SwiftSelf, SwiftAsync, SwiftError]
};

impl Checker<'_> {
    /// Checks the attributes of a function or call of type `ty`, those of variadic arguments aside.
    pub fn check_attributes(&mut self, list: AttrList, ty: Type, signature: &FunctionType) -> Verdict {
        if list == AttrList::EMPTY || self.sound.attribute_lists.contains(&(list, ty)) {
            return Ok(());
        }
        let (m, data) = (self.m, self.m.attr_data(list));
        self.check_value_attributes(data.set(Position::Result), signature.result, Places::RESULT)
            .about(|| "the result")?;
        self.check_parameter_attributes(list, signature, &signature.params, 0)?;
        if !self.sound.function_attributes.contains(&data.set(Position::Function)) {
            function::check_alone(m, list)?;
            self.sound.function_attributes.insert(data.set(Position::Function));
        }
        function::check_against_signature(m, list, ty, signature)?;
        ensure!(
            !data.param_kinds().has(AttrKind::Writable)
                || data.memory().get(MemoryClass::Argument).contains(ModRef::WRITE),
            "a `writable` parameter needs `memory` to allow writing through arguments"
        );
        self.sound.attribute_lists.insert((list, ty));
        Ok(())
    }

    /// Checks the attributes of the parameters or arguments of these `types`, from number `first` on.
    pub fn check_parameter_attributes(
        &mut self,
        list: AttrList,
        signature: &FunctionType,
        types: &[Type],
        first: usize,
    ) -> Verdict {
        let (m, data) = (self.m, self.m.attr_data(list));
        let mut earlier = AttrKinds::default();
        for (index, &ty) in types.iter().enumerate() {
            let kinds = data.kinds(Position::Param(index));
            if index >= first {
                self.check_value_attributes(data.set(Position::Param(index)), ty, Places::PARAM)
                    .about(|| format!("parameter {index}"))?;
                if let Some(kind) = UNIQUE.into_iter().find(|&kind| (kinds & earlier).has(kind)) {
                    refuse!("only one parameter can be `{}`", kind.name());
                }
                ensure!(
                    !kinds.has(AttrKind::StructRet) || index < signature.params.len().min(2),
                    "`sret` must be on the first or second fixed parameter"
                );
                ensure!(!kinds.has(AttrKind::InAlloca) || index + 1 == types.len(), "`inalloca` must come last");
                ensure!(
                    !kinds.has(AttrKind::Returned) || converts_losslessly(m, ty, signature.result),
                    "a `returned` parameter must have the type of the result"
                );
            }
            earlier = earlier | kinds;
        }
        Ok(())
    }

    fn check_value_attributes(&mut self, set: AttrSet, ty: Type, place: Places) -> Verdict {
        if set == AttrSet::EMPTY {
            return Ok(());
        }
        check_places(self.m, set, place)?;
        if !self.sound.value_attributes.contains(&(set, ty)) {
            value::check(self.m, &mut self.sound.storable_types, set, ty)?;
            self.sound.value_attributes.insert((set, ty));
        }
        Ok(())
    }
}

/// How many parameters a list says something about.
pub(crate) fn described_parameters(m: &Module, list: AttrList) -> usize {
    match m.attr_data(list).sets().last() {
        Some((Position::Param(index), _)) => index + 1,
        _ => 0,
    }
}

fn converts_losslessly(m: &Module, from: Type, to: Type) -> bool {
    let is_register = |ty: Type| ty.is_vector() || ty == Type::X86_AMX;
    from == to || (is_register(from) && is_register(to) && check_cast(m, planish_ir::Opcode::BitCast, from, to).is_ok())
}

fn check_places(m: &Module, set: AttrSet, place: Places) -> Verdict {
    for kind in m.attrs(set).iter().filter_map(planish_ir::Attr::kind) {
        ensure!(kind.places().contains(place), "the attribute `{}` cannot stand here", kind.name());
    }
    Ok(())
}

/// Checks that `kinds` has at most one of each group.
fn check_exclusive(kinds: AttrKinds, groups: &[&[AttrKind]]) -> Verdict {
    for group in groups {
        let mut present = group.iter().filter(|&&kind| kinds.has(kind));
        if let (Some(first), Some(second)) = (present.next(), present.next()) {
            refuse!("`{}` and `{}` exclude each other", first.name(), second.name());
        }
    }
    Ok(())
}
