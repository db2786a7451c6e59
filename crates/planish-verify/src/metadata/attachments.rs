//! Metadata attached to instructions.

use planish_ir::{Align, Block, Inst, Md, MdKind, MemoryEffects, Module, NodeKind, Opcode, Type};

use super::{Demand, as_int, is_string, kind_of, profile, ranges};
use crate::checker::Checker;
use crate::function::BodyChecker;
use crate::report::{Locate, Verdict};

/// All that the rules for attachments need to know of an instruction.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Host {
    pub opcode: Opcode,
    /// The type of the result, or of what is stored.
    pub ty: Type,
    /// The number of successors of a terminator.
    pub successors: u32,
    calls_intrinsic: bool,
    is_call_without_memory: bool,
}

impl Host {
    fn accesses_memory(self) -> bool {
        matches!(self.opcode, Opcode::Load | Opcode::Store | Opcode::AtomicRmw | Opcode::CmpXchg | Opcode::Call)
    }
}

impl BodyChecker<'_, '_> {
    pub fn check_attachments(&mut self, block: Block, inst: Inst, types: &[Type]) -> Verdict {
        let (m, body, opcode) = (self.m, self.body, self.body.opcode(inst));
        let (set, call) = (body.attachments(inst), body.call(m, inst));
        let host = Host {
            opcode,
            ty: if opcode == Opcode::Store { types[0] } else { body.ty(inst) },
            successors: if opcode.is_terminator() { body.successors(block).len() as u32 } else { 0 },
            calls_intrinsic: call.is_some_and(|call| call.calls_intrinsic()),
            is_call_without_memory: call.is_some_and(|call| call.memory() == MemoryEffects::NONE),
        };
        if self.checker.sound.attachments.contains(&(set, host)) {
            return Ok(());
        }
        for &(kind, node) in m.attached(set) {
            let may_hold_locations = matches!(kind, MdKind::DBG | MdKind::LOOP);
            self.checker
                .visit_node_with(node, if may_hold_locations { Demand::Sound } else { Demand::FreeOfLocations });
            let verdict = check_host(m, kind, host).and_then(|()| self.checker.check_attached(kind, node, host));
            verdict.at_node(node).about(|| format!("!{}", m.md_kind_name(kind).escape_ascii()))?;
        }
        if let Some(id) = m.find_attached(set, MdKind::ASSIGN_ID) {
            return self.check_assign_id(inst, id).at_node(id).in_debug_info();
        }
        self.checker.sound.attachments.insert((set, host));
        Ok(())
    }
}

/// Checks that the instruction can have an attachment of this kind.
fn check_host(m: &Module, kind: MdKind, host: Host) -> Verdict {
    use Opcode::*;
    let (opcode, is_pointer) = (host.opcode, host.ty.is_pointer());
    let (fits, wanted) = match kind {
        MdKind::DBG => return refusal!("it must be a DILocation").in_debug_info(),
        MdKind::ASSIGN_ID if !matches!(opcode, Alloca | Store) && !host.calls_intrinsic => {
            return refusal!("it can be only on an alloca, a store or a call of an intrinsic").in_debug_info();
        }
        MdKind::TBAA => (host.accesses_memory() || opcode == VaArg, "an instruction that accesses memory"),
        MdKind::NOALIAS_ADDRSPACE => (host.accesses_memory(), "an instruction that accesses memory"),
        MdKind::MMRA => (
            (host.accesses_memory() || opcode == Fence || opcode.is_call()) && !host.is_call_without_memory,
            "an instruction that accesses or orders memory",
        ),
        MdKind::FPMATH => (m.scalar_type(host.ty).is_float() && opcode != Store, "a floating-point result"),
        MdKind::RANGE => (matches!(opcode, Load | Call | Invoke), "a load or call"),
        MdKind::INVARIANT_GROUP => (matches!(opcode, Load | Store), "a load or store"),
        MdKind::NONNULL | MdKind::ALIGN => (opcode == Load && is_pointer, "a load of a pointer"),
        MdKind::DEREFERENCEABLE | MdKind::DEREFERENCEABLE_OR_NULL => {
            (matches!(opcode, Load | IntToPtr) && is_pointer, "a load or `inttoptr` that gives a pointer")
        }
        MdKind::NOFREE => (opcode == IntToPtr && is_pointer, "an `inttoptr` that gives a pointer"),
        MdKind::CAPTURES => (opcode == Store && is_pointer, "a store of a pointer"),
        MdKind::MEMPROF | MdKind::CALLSITE | MdKind::CALLEE_TYPE | MdKind::ALLOC_TOKEN => (opcode.is_call(), "a call"),
        _ => return Ok(()),
    };
    ensure!(fits, "it can be only on {wanted}");
    Ok(())
}

impl Checker<'_> {
    fn check_attached(&mut self, kind: MdKind, node: Md, host: Host) -> Verdict {
        let (m, operands) = (self.m, self.m.md_operands(node));
        ensure!(node.is_node(), "it must be a node");
        match kind {
            MdKind::RANGE => ranges::check(m, operands, m.scalar_type(host.ty), ranges::Coverage::Partial),
            MdKind::PROF => profile::check_on_instruction(m, operands, host),
            // The rest do not depend on the instruction, and sets that differ in one entry share the others.
            _ if self.sound.attached_nodes.contains(&(kind, node)) => Ok(()),
            _ => {
                if kind == MdKind::TBAA { self.check_tbaa_tag(operands) } else { check_contents(m, kind, node) }?;
                self.sound.attached_nodes.insert((kind, node));
                Ok(())
            }
        }
    }
}

fn check_contents(m: &Module, kind: MdKind, node: Md) -> Verdict {
    let operands = m.md_operands(node);
    let is_tuple = kind_of(m, node) == Some(NodeKind::Tuple);
    let only = if let [only] = *operands { m.as_md_value(only) } else { None };
    let only_i64 = only.filter(|&value| m.constant_type(value) == Type::I64).and_then(|value| m.as_u64(value));
    let (fits, wanted) = match kind {
        MdKind::ALIAS_SCOPE | MdKind::NOALIAS => return operands.iter().try_for_each(|&scope| check_scope(m, scope)),
        MdKind::NOALIAS_ADDRSPACE => return ranges::check(m, operands, Type::I32, ranges::Coverage::Partial),
        MdKind::MEMPROF => return profile::check_memory_profile(m, operands),
        MdKind::CALLSITE => return profile::check_call_stack(m, operands),
        MdKind::NONNULL | MdKind::NOFREE => (operands.is_empty(), "empty"),
        MdKind::DEREFERENCEABLE | MdKind::DEREFERENCEABLE_OR_NULL => (only_i64.is_some(), "one i64"),
        MdKind::ALIGN => (only_i64.and_then(Align::new).is_some(), "one i64 that is a power of two up to 2^32"),
        MdKind::FPMATH => {
            let bits = only.filter(|&value| m.constant_type(value) == Type::FLOAT).and_then(|v| m.as_float_bits(v));
            let accuracy = bits.map(|bits| f32::from_bits(bits as u32));
            (accuracy.is_some_and(|accuracy| accuracy.is_finite() && accuracy > 0.0), "one positive float")
        }
        MdKind::ACCESS_GROUP => {
            let is_group = |&md: &Md| m.node(md).is_some_and(|group| group.distinct && group.operands.is_empty());
            (operands.iter().all(is_group), "an empty distinct node or a list of them")
        }
        MdKind::MMRA => {
            let is_tag =
                |&md: &Md| matches!(*m.md_operands(md), [prefix, suffix] if is_string(prefix) && is_string(suffix));
            (is_tuple && (is_tag(&node) || operands.iter().all(is_tag)), "a pair of strings or a list of such pairs")
        }
        MdKind::ANNOTATION => {
            let is_strings =
                |md| kind_of(m, md) == Some(NodeKind::Tuple) && m.md_operands(md).iter().copied().all(is_string);
            let fits = !operands.is_empty() && operands.iter().all(|&md| is_string(md) || is_strings(md));
            (is_tuple && fits, "one or more strings or tuples of strings")
        }
        MdKind::CAPTURES => {
            let is_part = |&md: &Md| {
                matches!(m.as_md_bytes(md), Some(b"address" | b"address_is_null" | b"provenance" | b"read_provenance"))
            };
            (!operands.is_empty() && operands.iter().all(is_part), "one or more names of what may be captured")
        }
        MdKind::CALLEE_TYPE => (operands.iter().all(|&md| is_generalized_type(m, md)), "a list of generalized types"),
        MdKind::ALLOC_TOKEN => (
            matches!(*operands, [name, flag] if is_string(name) && as_int(m, flag).is_some()),
            "a string and an integer",
        ),
        _ => return Ok(()),
    };
    ensure!(fits, "it must be {wanted}");
    Ok(())
}

fn is_generalized_type(m: &Module, md: Md) -> bool {
    let [offset, name] = *m.md_operands(md) else { return false };
    m.as_md_u64(offset) == Some(0) && m.as_md_bytes(name).is_some_and(|name| name.ends_with(b".generalized"))
}

/// Checks one alias scope and its domain.
pub(crate) fn check_scope(m: &Module, scope: Md) -> Verdict {
    let is_identity = |node: Md, first: Md| first == node || is_string(first);
    let is_description = |rest: &[Md]| rest.len() <= 1 && rest.iter().copied().all(is_string);
    let domain = match *m.md_operands(scope) {
        [first, domain, ref rest @ ..] if is_identity(scope, first) && is_description(rest) => domain,
        _ => return refusal!("a scope must hold itself or a name, a domain, and perhaps a description").at_node(scope),
    };
    match *m.md_operands(domain) {
        [first, ref rest @ ..] if is_identity(domain, first) && is_description(rest) => Ok(()),
        _ => refusal!("a scope's domain must hold itself or a name, and perhaps a description").at_node(domain),
    }
}
