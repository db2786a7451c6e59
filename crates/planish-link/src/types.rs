//! Types of one module as types of another. As in LLVM, named structs with the same fields become one.

use planish_ir::{Module, StructBody, Symbol, TargetType, Type, TypeKind};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::{Error, carry};

/// The named structs of the result.
#[derive(Default)]
pub(crate) struct Structs {
    by_body: FxHashMap<StructBody, Type>,
    by_name: FxHashMap<Symbol, Type>,
}

/// The types of the result for the named structs of one input.
pub(crate) type StructMap = FxHashMap<Type, Type>;

impl Structs {
    /// Finds or makes a type for every named struct of `source`, inner ones first.
    pub fn import(&mut self, source: &Module, result: &Module) -> Result<StructMap, Error> {
        let name = |ty: Type| source.struct_name(ty).unwrap_or_default();
        let mut stack: Vec<Type> = source.named_structs().collect();
        stack.sort_by_key(|&ty| std::cmp::Reverse((name(ty).is_empty(), source.bytes(name(ty)))));
        let (mut map, mut entered) = (StructMap::default(), FxHashSet::default());
        while let Some(&ty) = stack.last() {
            let height = stack.len();
            if !map.contains_key(&ty) {
                push_unmapped_structs(source, ty, &map, &mut stack);
            }
            if stack.len() == height {
                stack.pop();
                if !map.contains_key(&ty) {
                    let body = source.struct_body(ty).map(|body| StructBody {
                        fields: body.fields.iter().map(|&field| translate_type(field, source, result, &map)).collect(),
                        packed: body.packed,
                    });
                    map.insert(ty, self.find_or_add(result, carry(name(ty), source, result), body));
                }
            } else if !entered.insert(ty) {
                return Err(Error::RecursiveType(source.text(name(ty)).into_owned()));
            }
        }
        Ok(map)
    }

    fn find_or_add(&mut self, m: &Module, name: Symbol, body: Option<StructBody>) -> Type {
        let namesake = self.by_name.get(&name).copied();
        let Some(body) = body else { return namesake.unwrap_or_else(|| self.add(m, name)) };
        if let Some(&known) = self.by_body.get(&body) {
            return known;
        }
        let ty = namesake.filter(|&ty| m.struct_body(ty).is_none()).unwrap_or_else(|| self.add(m, name));
        m.set_struct_body(ty, body.clone());
        self.by_body.insert(body, ty);
        ty
    }

    fn add(&mut self, m: &Module, wanted: Symbol) -> Type {
        let numbered = |number: usize| m.symbol([m.bytes(wanted), format!(".{number}").as_bytes()].concat());
        let mut names = std::iter::once(wanted).chain((self.by_name.len()..).map(numbered));
        let name = names.find(|name| !self.by_name.contains_key(name)).unwrap_or_default();
        let ty = m.new_named_struct(name);
        if !name.is_empty() {
            self.by_name.insert(name, ty);
        }
        ty
    }
}

/// Pushes the named structs that `ty` holds, directly or within literal types, whose depth the readers bound.
fn push_unmapped_structs(m: &Module, ty: Type, map: &StructMap, stack: &mut Vec<Type>) {
    for part in m.type_parts(ty) {
        if part.kind() != TypeKind::NamedStruct {
            push_unmapped_structs(m, part, map, stack);
        } else if !map.contains_key(&part) {
            stack.push(part);
        }
    }
}

/// The type of `to` that stands for a type of `from`.
pub(crate) fn translate_type(ty: Type, from: &Module, to: &Module, structs: &StructMap) -> Type {
    if ty.kind() == TypeKind::NamedStruct {
        return structs[&ty];
    }
    let parts: SmallVec<[Type; 8]> = from.type_parts(ty).map(|part| translate_type(part, from, to, structs)).collect();
    if let Some((_, count)) = from.sequence(ty) {
        match ty.kind() {
            TypeKind::Array => to.array_type(parts[0], count),
            kind => to.vector_type(parts[0], count as u32, kind == TypeKind::ScalableVector),
        }
    } else if let Some(body) = from.struct_body(ty) {
        to.struct_type(&parts, body.packed)
    } else if let Some(signature) = from.signature(ty) {
        to.function_type(parts[0], &parts[1..], signature.variadic)
    } else if let Some(target) = from.target_type_parts(ty) {
        to.target_type(TargetType {
            name: carry(target.name, from, to),
            types: parts[..].into(),
            ints: target.ints.clone(),
        })
    } else {
        ty
    }
}
