//! The locations and debug records of a function.

use planish_ir::metadata::dwarf::FLAG_ARTIFICIAL;
use planish_ir::metadata::schema::field::{local_variable, subprogram};
use planish_ir::{
    Attachments, AttrKind, Call, DebugRecord, Global, Inst, Location, Md, MdKind, Module, Node, NodeKind, Position,
    RecordKind, Value,
};
use rustc_hash::FxHashMap;

use super::classes::LOCAL_SCOPE;
use super::nodes::check_not_in_declaration;
use super::scopes::scope_of;
use super::{AssignIdUse, expressions};
use crate::function::BodyChecker;
use crate::metadata::{is_same, kind_of};
use crate::report::{Locate, Verdict};

/// What is known of the debug info of the function being checked.
pub(crate) struct FunctionDebugInfo {
    pub subprogram: Option<Md>,
    /// The scope and the inlined call of the last location checked. The next one mostly has the same.
    last_place: Option<(Md, Md)>,
    /// The variable that describes each parameter.
    parameters: FxHashMap<u64, Md>,
}

fn subprogram_of(m: &Module, function: &Global) -> Option<Md> {
    function.attached(MdKind::DBG).filter(|&md| kind_of(m, md) == Some(NodeKind::Subprogram))
}

impl FunctionDebugInfo {
    pub fn new(m: &Module, function: &Global) -> FunctionDebugInfo {
        FunctionDebugInfo { subprogram: subprogram_of(m, function), last_place: None, parameters: FxHashMap::default() }
    }
}

impl BodyChecker<'_, '_> {
    /// Checks the records before an instruction, its location, and those of the loop that it closes.
    pub fn check_debug_info_of(&mut self, inst: Inst) {
        let body = self.body;
        for record in body.records(inst) {
            let verdict = self.check_record(inst, record).about(|| format!("#{}", record.kind.name()));
            self.checker.note(verdict.at_inst(inst).in_debug_info());
        }
        let mut verdict = body.location(inst).map_or(Ok(()), |id| self.check_location(&body.locations()[id]));
        if body.opcode(inst).is_terminator() && body.attachments(inst) != Attachments::EMPTY {
            verdict = verdict.and_then(|()| self.check_loop_locations(inst));
        }
        self.checker.note(verdict.at_inst(inst).in_debug_info());
    }

    /// Inlining such a call would give the callee's instructions no place in the caller.
    #[inline]
    pub fn check_call_has_location(&self, inst: Inst, call: &Call<'_>) -> Verdict {
        let m = self.m;
        let is_inlinable =
            |id| !m.global(id).is_declaration() && subprogram_of(m, m.global(id)).is_some() && !m.is_interposable(id);
        ensure!(
            self.debug.subprogram.is_none()
                || self.body.location(inst).is_some()
                || !call.function.is_some_and(is_inlinable),
            "a call that can be inlined, between functions with debug info, needs a !dbg location"
        );
        Ok(())
    }

    #[inline]
    fn check_location(&mut self, location: &Location) -> Verdict {
        let (m, &Location { scope, inlined_at, .. }) = (self.m, location);
        if location.atom_group != 0 {
            let owner = self.checker.scopes.subprogram(m, scope).and_then(|owner| m.node(owner));
            let has_keys = owner.is_none_or(|owner| m.int_field(owner, subprogram::KEY_INSTRUCTIONS) != 0);
            ensure!(has_keys, "a location with an `atomGroup` needs its subprogram to have `keyInstructions`");
        }
        if self.debug.last_place.replace((scope, inlined_at)) == Some((scope, inlined_at)) {
            return Ok(());
        }
        self.checker.visit_node(scope);
        self.checker.visit_node(inlined_at);
        ensure!(LOCAL_SCOPE.contains(m, scope), "the `scope` of a location must be a {}", LOCAL_SCOPE.description);
        ensure!(
            inlined_at.is_null() || kind_of(m, inlined_at) == Some(NodeKind::Location),
            "the `inlinedAt` of a location must be a DILocation"
        );
        check_not_in_declaration(m, scope).at_node(scope)?;
        self.check_is_in_function(if inlined_at.is_null() { scope } else { inlined_at })
    }

    fn check_is_in_function(&mut self, place: Md) -> Verdict {
        if self.debug.subprogram.is_some() && self.checker.scopes.subprogram(self.m, place) != self.debug.subprogram {
            return refusal!("a location must be in the subprogram of its function").at_node(place);
        }
        Ok(())
    }

    fn check_loop_locations(&mut self, inst: Inst) -> Verdict {
        let (m, properties) = (self.m, self.body.attached(self.m, inst, MdKind::LOOP).unwrap_or_default());
        let mut locations = m.md_operands(properties).iter().filter(|&&md| kind_of(m, md) == Some(NodeKind::Location));
        locations.try_for_each(|&location| self.check_is_in_function(location))
    }

    /// Notes the `DIAssignID` of an instruction, to be matched with the records that name it.
    pub fn check_assign_id(&mut self, inst: Inst, id: Md) -> Verdict {
        ensure!(kind_of(self.m, id) == Some(NodeKind::AssignId), "a !DIAssignID attachment must be a DIAssignID");
        self.checker.assign_id_uses.push(AssignIdUse { id, function: self.id, inst, is_in_record: false });
        Ok(())
    }

    /// Visits an operand of a record, and gives its node.
    #[inline]
    fn record_operand(&mut self, md: Md, kind: NodeKind) -> Verdict<Node<'_>> {
        self.checker.visit_node(md);
        Ok(require!(self.m.node_of(md, kind), "it needs a {} here", kind.name())).at_node(md)
    }

    fn check_record(&mut self, inst: Inst, record: &DebugRecord) -> Verdict {
        let (m, body) = (self.m, self.body);
        let is_label = record.kind == RecordKind::Label;
        self.record_operand(record.variable, if is_label { NodeKind::Label } else { NodeKind::LocalVariable })?;
        let location = &body.locations()[require!(record.location, "it needs a DILocation")];
        self.check_location(location)?;
        let scope = scope_of(m, record.variable);
        if scope != location.scope {
            let [own, here] = [scope, location.scope].map(|scope| self.checker.scopes.subprogram(m, scope));
            ensure!(own.is_none() || own == here, "its location must be in the subprogram of what it describes");
        }
        if is_label {
            return Ok(());
        }
        self.record_operand(record.expression, NodeKind::Expression)?;
        self.check_record_values(record)?;
        if let Some((id, address, expression)) = record.assignment {
            self.record_operand(id, NodeKind::AssignId)?;
            self.record_operand(expression, NodeKind::Expression)?;
            ensure!(is_value_or_empty(m, address), "its address must be a value or an empty node");
            self.checker.assign_id_uses.push(AssignIdUse { id, function: self.id, inst, is_in_record: true });
        }
        self.check_described_variable(record, location).at_node(record.variable)
    }

    fn check_record_values(&self, record: &DebugRecord) -> Verdict {
        let (m, body) = (self.m, self.body);
        ensure!(record.is_list || record.values.len() == 1, "it needs one value or a DIArgList");
        ensure!(
            record.values.iter().all(|&value| is_value_or_empty(m, value)),
            "it must describe a value or an empty node"
        );
        if record.kind == RecordKind::Declare && !record.is_list {
            let ty = body.type_of(m, record.values[0]);
            ensure!(
                ty.is_pointer() || ty.is_int() || ty == planish_ir::Type::METADATA,
                "its address must be a pointer or an integer"
            );
        }
        if expressions::is_entry_value(m, m.md_operands(record.expression)) {
            let attrs = m.attr_data(self.function.attributes());
            let is_async_context = |index| attrs.kinds(Position::Param(index)).has(AttrKind::SwiftAsync);
            let is_allowed =
                |value: Value| value.is_undef_or_poison() || body.argument_index(value).is_some_and(is_async_context);
            let first = record.values.first().filter(|_| !record.is_list);
            ensure!(
                first.is_some_and(|&value| is_allowed(value)),
                "an entry value can describe only a `swiftasync` parameter"
            );
        }
        Ok(())
    }

    fn check_described_variable(&mut self, record: &DebugRecord, location: &Location) -> Verdict {
        let m = self.m;
        let Some(variable) = m.node(record.variable) else { return Ok(()) };
        // The members of an anonymous union are artificial variables that share the fragments of the whole.
        if m.int_field(variable, local_variable::FLAGS) & FLAG_ARTIFICIAL == 0 {
            expressions::check_fragment(m, record.expression, record.variable)?;
        }
        let number = m.int_field(variable, local_variable::ARG);
        if number != 0 && location.inlined_at.is_null() && self.debug.subprogram.is_some() {
            let earlier = self.debug.parameters.insert(number, record.variable);
            ensure!(
                earlier.is_none_or(|other| is_same(m, other, record.variable)),
                "two variables describe parameter {number}"
            );
        }
        Ok(())
    }
}

#[inline]
fn is_value_or_empty(m: &Module, value: Value) -> bool {
    m.as_metadata(value).is_none_or(|md| m.node_of(md, NodeKind::Tuple).is_some_and(|node| node.operands.is_empty()))
}
