//! Finds, in order of first use, what a run of globals mentions that needs a number or a definition.

use planish_ir::{
    Attachments, Attr, AttrList, AttrSet, Body, CallSiteId, Constant, EntityRef, Global, Inst, Location, LocationId,
    Md, Module, Opcode, Operation, Position, Type, TypeKind, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};

/// Metadata that gets a number.
#[derive(Clone, Copy)]
pub(super) enum Numbered {
    Node(Md),
    /// A location of the function at this position.
    Location(u32, LocationId),
}

/// For each location of a body, the first one that equals it. Those that are not used have none.
pub(super) type EqualLocations = Vec<Option<LocationId>>;

pub(super) struct Survey<'m> {
    m: &'m Module,
    /// The types that may be or contain named structs.
    pub types: Vec<Type>,
    /// The function attributes of calls.
    pub groups: Vec<AttrSet>,
    pub metadata: Vec<Numbered>,
    seen_types: FxHashSet<Type>,
    seen_constants: FxHashSet<Value>,
    seen_sites: FxHashSet<CallSiteId>,
    seen_lists: FxHashSet<AttrList>,
    seen_attachments: FxHashSet<Attachments>,
}

/// The locations of the body being surveyed.
struct Locations {
    function: u32,
    firsts: FxHashMap<Location, LocationId>,
    equal: EqualLocations,
}

impl<'m> Survey<'m> {
    pub fn new(m: &'m Module) -> Self {
        let (types, groups, metadata) = Default::default();
        let (seen_types, seen_constants, seen_sites, seen_lists, seen_attachments) = Default::default();
        Self { m, types, groups, metadata, seen_types, seen_constants, seen_sites, seen_lists, seen_attachments }
    }

    #[inline]
    fn ty(&mut self, ty: Type) {
        let is_composite = ty.is_aggregate() || matches!(ty.kind(), TypeKind::Function | TypeKind::Target);
        if is_composite && self.seen_types.insert(ty) {
            self.types.push(ty);
        }
    }

    #[inline]
    pub fn value(&mut self, value: Value) {
        if value != Value::NULL && self.m.constant_data(value).is_some() {
            self.constant(value);
        }
    }

    fn constant(&mut self, value: Value) {
        let Some(constant) = self.m.constant_data(value).filter(|_| self.seen_constants.insert(value)) else { return };
        self.ty(self.m.constant_type(value));
        match constant {
            Constant::Expr(expression) => self.operation(expression.operation),
            Constant::Metadata(md) => self.node(*md),
            _ => {}
        }
        constant.parts().for_each(|part| self.value(part));
    }

    fn node(&mut self, md: Md) {
        self.metadata.push(Numbered::Node(md));
    }

    fn attributes(&mut self, list: AttrList) {
        if self.seen_lists.insert(list) {
            let m = self.m;
            let attrs = m.attr_data(list).sets().flat_map(|(_, set)| m.attrs(set));
            attrs.filter_map(Attr::as_type).for_each(|ty| self.ty(ty));
        }
    }

    /// Everything about a global but a function's body.
    pub fn global(&mut self, global: &Global) {
        self.ty(global.value_type);
        self.attributes(global.attributes());
        global.constants().for_each(|constant| self.value(constant));
        global.metadata.iter().for_each(|&(_, node)| self.node(node));
    }

    /// The body of the function at position `function`.
    pub fn body(&mut self, function: usize, body: &Body) -> EqualLocations {
        let count = body.locations().len();
        let firsts = FxHashMap::with_capacity_and_hasher(count, Default::default());
        let mut locations = Locations { function: function as u32, firsts, equal: vec![None; count] };
        body.personality.into_iter().for_each(|personality| self.value(personality));
        for block in body.blocks() {
            for inst in body.insts(block) {
                if body.has_records() {
                    self.records(body, inst, &mut locations);
                }
                self.operation(body.operation(inst));
                body.operands(inst).iter().for_each(|&operand| self.value(operand));
                self.location(body, body.location(inst), &mut locations);
                let attachments = body.attachments(inst);
                if attachments != Attachments::EMPTY && self.seen_attachments.insert(attachments) {
                    self.m.attached(attachments).iter().for_each(|&(_, node)| self.node(node));
                }
            }
        }
        locations.equal
    }

    #[inline]
    fn operation(&mut self, operation: Operation) {
        self.ty(operation.ty);
        match operation.opcode {
            Opcode::GetElementPtr => self.ty(operation.source_type()),
            Opcode::Alloca => self.ty(operation.allocation().ty),
            Opcode::Call | Opcode::Invoke | Opcode::CallBr if self.seen_sites.insert(operation.call_site()) => {
                let site = self.m.call_site_data(operation.call_site());
                self.ty(site.function_type);
                self.attributes(site.attributes);
                self.groups.push(self.m.attr_data(site.attributes).set(Position::Function));
            }
            _ => {}
        }
    }

    fn records(&mut self, body: &Body, inst: Inst, locations: &mut Locations) {
        for record in body.records(inst) {
            record.values.iter().for_each(|&value| self.value(value));
            self.node(record.variable);
            self.expression(record.expression);
            if let Some((id, address, expression)) = record.assignment {
                self.node(id);
                self.value(address);
                self.expression(expression);
            }
            self.location(body, record.location, locations);
        }
    }

    /// An expression is printed in place, but broken debug info may have any node where one belongs.
    fn expression(&mut self, md: Md) {
        if self.m.node(md).is_some_and(|node| node.kind != planish_ir::NodeKind::Expression) {
            self.node(md);
        }
    }

    #[inline]
    fn location(&mut self, body: &Body, id: Option<LocationId>, locations: &mut Locations) {
        let Some(id) = id.filter(|id| locations.equal[id.index()].is_none()) else { return };
        let location = body.locations()[id];
        let first = *locations.firsts.entry(location).or_insert(id);
        locations.equal[id.index()] = Some(first);
        if !location.distinct_node.is_null() {
            self.node(location.distinct_node);
        } else if first == id {
            self.metadata.push(Numbered::Location(locations.function, id));
        }
    }
}
