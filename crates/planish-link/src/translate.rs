//! Whatever an input interns, as the result interns it.

use std::hash::Hash;

use planish_ir::{
    Access, Allocation, Attachments, Attr, AttrList, AttrSet, Body, CallSite, Constant, GlobalId, InlineAsm, Md,
    MdKind, Metadata, Module, NodeMap, Opcode, Operation, SecondaryMap, Symbol, Type, Value,
};
use rustc_hash::FxHashMap;

use crate::carry;
use crate::types::{StructMap, translate_type};

/// What stands in the result for the things of an input that have an identity.
#[derive(Default)]
pub(crate) struct Mapping {
    pub structs: StructMap,
    pub globals: SecondaryMap<GlobalId, Option<Value>>,
    pub nodes: NodeMap<Md>,
}

/// Translates for one thread, and remembers the results.
pub(crate) struct Translator<'a> {
    pub source: &'a Module,
    pub result: &'a Module,
    mapping: &'a Mapping,
    types: FxHashMap<Type, Type>,
    constants: FxHashMap<Value, Option<Value>>,
    operations: FxHashMap<Operation, Operation>,
    attribute_lists: FxHashMap<AttrList, AttrList>,
    attachments: FxHashMap<Attachments, Attachments>,
}

impl<'a> Translator<'a> {
    pub fn new(source: &'a Module, result: &'a Module, mapping: &'a Mapping) -> Translator<'a> {
        Translator {
            source,
            result,
            mapping,
            types: FxHashMap::default(),
            constants: FxHashMap::default(),
            operations: FxHashMap::default(),
            attribute_lists: FxHashMap::default(),
            attachments: FxHashMap::default(),
        }
    }

    fn remembered<K: Copy + Hash + Eq, V: Copy>(
        &mut self,
        table: fn(&mut Self) -> &mut FxHashMap<K, V>,
        key: K,
        translate: impl FnOnce(&mut Self) -> V,
    ) -> V {
        table(self).get(&key).copied().unwrap_or_else(|| {
            let value = translate(self);
            table(self).insert(key, value);
            value
        })
    }

    pub fn symbol(&self, symbol: Symbol) -> Symbol {
        carry(symbol, self.source, self.result)
    }

    pub fn ty(&mut self, ty: Type) -> Type {
        *self.types.entry(ty).or_insert_with(|| translate_type(ty, self.source, self.result, &self.mapping.structs))
    }

    /// A value, with `poison` for a constant that mentions a global which is not linked.
    pub fn value(&mut self, value: Value) -> Value {
        self.linked_value(value).unwrap_or_else(|| self.result.poison(self.ty(self.source.constant_type(value))))
    }

    /// Recurses over constants, whose depth the readers bound.
    fn linked_value(&mut self, value: Value) -> Option<Value> {
        match (value.as_global(), self.source.constant_data(value)) {
            (Some(global), _) => self.mapping.globals[global],
            (_, Some(constant)) => {
                self.remembered(|this| &mut this.constants, value, |this| this.constant(value, constant))
            }
            _ => Some(value),
        }
    }

    fn constant(&mut self, value: Value, constant: &Constant) -> Option<Value> {
        let parts = constant.parts().map(|part| self.linked_value(part)).collect::<Option<_>>()?;
        let mut constant = constant.with_parts(parts)?;
        match &mut constant {
            Constant::Expr(expr) => expr.operation = self.operation(expr.operation),
            Constant::Metadata(md) => *md = self.md(*md),
            Constant::InlineAsm(asm) => {
                let (text, constraints) = (self.symbol(asm.text), self.symbol(asm.constraints));
                **asm = InlineAsm { function_type: self.ty(asm.function_type), text, constraints, ..**asm };
            }
            _ => {}
        }
        Some(self.result.constant(self.ty(self.source.constant_type(value)), constant))
    }

    /// Any metadata. A node must have been imported.
    pub fn md(&mut self, md: Md) -> Md {
        match self.source.metadata(md) {
            Metadata::Null => Md::NULL,
            Metadata::Int(int) => self.result.md_int(int),
            Metadata::String(text) => Md::string(self.symbol(text)),
            Metadata::Value(value) => self.linked_value(value).map_or(Md::NULL, |value| self.result.md_value(value)),
            Metadata::Node(_) => self.mapping.nodes.get(md),
        }
    }

    pub fn attachment(&mut self, (kind, node): (MdKind, Md)) -> (MdKind, Md) {
        (self.result.md_kind(self.source.md_kind_name(kind)), self.md(node))
    }

    pub fn attribute_set(&mut self, set: AttrSet) -> AttrSet {
        let (source, result) = (self.source, self.result);
        result.attr_set(source.attrs(set).iter().map(|attr| match *attr {
            Attr::Type(kind, ty) => Attr::Type(kind, self.ty(ty)),
            Attr::Range(low, high) => Attr::Range(self.value(low), self.value(high)),
            Attr::String(key, value) => Attr::String(self.symbol(key), self.symbol(value)),
            _ => attr.clone(),
        }))
    }

    pub fn attribute_list(&mut self, list: AttrList) -> AttrList {
        self.remembered(
            |this| &mut this.attribute_lists,
            list,
            |this| {
                let sets = this.source.attr_data(list).sets();
                sets.fold(AttrList::EMPTY, |list, (at, set)| {
                    this.result.with_attr_set(list, at, this.attribute_set(set))
                })
            },
        )
    }

    fn operation(&mut self, old: Operation) -> Operation {
        let ty = self.ty(old.ty);
        let mut operation = match old.opcode {
            Opcode::GetElementPtr => Operation::gep(self.ty(old.source_type()), ty).with_flags(old.flags),
            Opcode::Alloca => {
                Operation::alloca(Allocation { ty: self.ty(old.allocation().ty), ..old.allocation() }, ty)
            }
            Opcode::Load | Opcode::Store | Opcode::Fence | Opcode::CmpXchg | Opcode::AtomicRmw => {
                // Past the limit on scopes, the widest one is a correct stand-in.
                let name = self.symbol(self.source.sync_scope_name(old.access().scope));
                old.with_access(Access { scope: self.result.sync_scope(name).unwrap_or_default(), ..old.access() })
            }
            Opcode::Call | Opcode::Invoke | Opcode::CallBr => {
                let site = self.source.call_site_data(old.call_site());
                old.with_call_site(self.result.call_site(CallSite {
                    function_type: self.ty(site.function_type),
                    attributes: self.attribute_list(site.attributes),
                    calling_conv: site.calling_conv,
                    bundles: site.bundles.iter().map(|&(tag, count)| (self.symbol(tag), count)).collect(),
                }))
            }
            _ => old,
        };
        operation.ty = ty;
        operation
    }

    fn attachment_set(&mut self, set: Attachments) -> Attachments {
        let (source, result) = (self.source, self.result);
        result.attachments(source.attached(set).iter().map(|&entry| self.attachment(entry)))
    }

    /// Translates a body in place. Its debug records must be settled.
    pub fn body(&mut self, body: &mut Body) {
        body.map_constants(|constant| self.value(constant));
        for block in body.blocks().collect::<Vec<_>>() {
            body.set_block_name(block, self.symbol(body.block_name(block)));
        }
        for inst in body.arguments().chain(body.all_insts()).collect::<Vec<_>>() {
            let (operation, set) = (body.operation(inst), body.attachments(inst));
            body.set_operation(
                inst,
                self.remembered(|this| &mut this.operations, operation, |this| this.operation(operation)),
            );
            body.set_name(inst, self.symbol(body.name(inst)));
            if set != Attachments::EMPTY {
                body.set_attachments(
                    inst,
                    self.remembered(|this| &mut this.attachments, set, |this| this.attachment_set(set)),
                );
            }
            body.retain_records(inst, |record| {
                record.values_mut().for_each(|value| *value = self.value(*value));
                let assignment = record.assignment.iter_mut().flat_map(|(id, _, expression)| [id, expression]);
                assignment.chain([&mut record.variable, &mut record.expression]).for_each(|md| *md = self.md(*md));
                true
            });
        }
        for location in body.locations_mut().values_mut() {
            [&mut location.scope, &mut location.inlined_at, &mut location.distinct_node]
                .into_iter()
                .for_each(|md| *md = self.md(*md));
        }
    }
}
