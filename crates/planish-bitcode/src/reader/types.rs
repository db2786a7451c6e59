//! The type table. Typed pointers become opaque ones, but what they pointed to is remembered for old records.

use planish_ir::{MAX_NESTING, Module, StructBody, Symbol, TargetType, Type, TypeKind};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::record::{Fields, SavedRecords, address_space, bytes, checked_name, int_type, lookup, undefined};
use crate::bitstream::{BlockReader, Operands};
use crate::codes::types as code;
use crate::encoding::{PRIMITIVE_TYPES, decode};
use crate::error::{Result, ensure, invalid, unknown, unsupported};

#[derive(Default)]
pub struct TypeTable {
    types: Vec<Type>,
    /// The id of what each typed pointer points to.
    pointees: FxHashMap<u64, u64>,
    /// The ids of each function type's parameters, in a file that has typed pointers.
    parameters: FxHashMap<u64, Box<[u64]>>,
}

impl TypeTable {
    pub fn read(m: &Module, mut reader: BlockReader<'_>) -> Result<Self> {
        // Only a named struct can be used before its record, so all of those are made first.
        let (mut operands, mut records) = (Operands::default(), SavedRecords::default());
        let (mut name, mut names, mut taken) = (Symbol::EMPTY, Vec::new(), FxHashSet::default());
        let mut builder = Builder { m, table: Self::default(), made: Vec::new() };
        while let Some(code) = reader.next_record(&mut operands)? {
            match code {
                code::COUNT => continue,
                code::NAME => {
                    name = checked_name(m, &bytes(&operands))?;
                    continue;
                }
                code::NAMED_STRUCT | code::OPAQUE => {
                    ensure(name.is_empty() || taken.insert(name), "two struct types have the same name")?;
                    builder.made.push(Some((m.new_named_struct(name), 0)));
                }
                _ => builder.made.push(None),
            }
            names.push(std::mem::take(&mut name));
            records.push(code, &operands);
        }
        for (id, ((code, fields), name)) in records.iter().zip(names).enumerate() {
            builder.define(id, code, fields, name)?;
        }
        Ok(builder.table)
    }

    #[inline]
    pub fn get(&self, id: u64) -> Result<Type> {
        lookup(&self.types, id, "type")
    }

    #[inline]
    pub fn has_typed_pointers(&self) -> bool {
        !self.pointees.is_empty()
    }

    /// The id of what a typed pointer points to.
    pub fn pointee(&self, id: u64) -> Result<u64> {
        self.pointees.get(&id).copied().ok_or_else(|| invalid("a record omits a type that no typed pointer implies"))
    }

    /// What a parameter of a function type points to, if it is a typed pointer.
    pub fn parameter_pointee(&self, function_type: u64, index: usize) -> Option<Type> {
        self.get(*self.pointees.get(self.parameters.get(&function_type)?.get(index)?)?).ok()
    }
}

struct Builder<'a> {
    m: &'a Module,
    table: TypeTable,
    /// Each type that exists by now, with how deeply it nests.
    made: Vec<Option<(Type, usize)>>,
}

impl Builder<'_> {
    fn define(&mut self, id: usize, code: u32, mut fields: Fields<'_>, name: Symbol) -> Result<()> {
        let mut depth = 0;
        match (code, self.made[id]) {
            (code::NAMED_STRUCT, Some((ty, _))) => {
                let packed = fields.next()? != 0;
                let fields = self.parts(fields.rest(), Type::is_storable, &mut depth)?;
                self.m.set_struct_body(ty, StructBody { fields: fields.as_slice().into(), packed });
            }
            (_, Some(_)) => {}
            (_, None) => self.made[id] = Some((self.literal(id as u64, code, fields, name, &mut depth)?, depth)),
        }
        if depth > MAX_NESTING {
            return Err(unsupported(format!("a type is nested more than {MAX_NESTING} deep")));
        }
        self.table.types.extend(self.made[id].map(|made| made.0));
        Ok(())
    }

    fn literal(&mut self, id: u64, code: u32, mut fields: Fields<'_>, name: Symbol, depth: &mut usize) -> Result<Type> {
        let m = self.m;
        Ok(match code {
            code::INTEGER => int_type(fields.next()?)?,
            code::POINTER => Type::pointer(address_space(fields.next()?)?),
            code::TYPED_POINTER => {
                self.table.pointees.insert(id, fields.next()?);
                Type::pointer(address_space(fields.or_zero())?)
            }
            code::X86_MMX => m.vector_type(Type::I64, 1, false),
            code::ARRAY => {
                let count = fields.next()?;
                m.array_type(self.parts(fields.take(1)?, Type::is_storable, depth)?[0], count)
            }
            code::VECTOR => {
                let count = u32::try_from(fields.next()?).unwrap_or(0);
                ensure(count > 0, "a vector's length is out of range")?;
                m.vector_type(
                    self.parts(fields.take(1)?, |ty| m.can_be_lane(ty), depth)?[0],
                    count,
                    fields.or_zero() != 0,
                )
            }
            code::LITERAL_STRUCT => {
                let packed = fields.next()? != 0;
                m.struct_type(&self.parts(fields.rest(), Type::is_storable, depth)?, packed)
            }
            code::FUNCTION => {
                let variadic = fields.next()? != 0;
                let result = self.parts(fields.take(1)?, |ty| ty.kind() != TypeKind::Function, depth)?[0];
                if self.table.has_typed_pointers() {
                    self.table.parameters.insert(id, fields.0.into());
                }
                m.function_type(result, &self.parts(fields.rest(), Type::is_first_class, depth)?, variadic)
            }
            code::TARGET => {
                let types = self.parts(fields.counted()?, |_| true, depth)?.as_slice().into();
                let ints = fields.rest().iter().map(|&int| u32::try_from(int).ok()).collect::<Option<_>>();
                let ints = ints.ok_or_else(|| invalid("a target type's parameter is too large"))?;
                m.target_type(TargetType { name, types, ints })
            }
            _ => decode(&PRIMITIVE_TYPES, code).ok_or_else(|| unknown("type code", code))?,
        })
    }

    /// The types inside another, whose `depth` is raised to hold them.
    fn parts(&self, ids: &[u64], is_allowed: impl Fn(Type) -> bool, depth: &mut usize) -> Result<SmallVec<[Type; 8]>> {
        let part = |&id: &u64| {
            let (ty, inner_depth) = lookup(&self.made, id, "type")?.ok_or_else(|| undefined("type", id))?;
            ensure(is_allowed(ty), "a type contains a type that it cannot contain")?;
            *depth = (*depth).max(inner_depth + 1);
            Ok(ty)
        };
        ids.iter().map(part).collect()
    }
}
