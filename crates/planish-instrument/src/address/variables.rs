//! The function's variables of fixed size, and which of them could be misused.

use planish_analysis::FunctionView;
use planish_ir::{Align, Attr, AttrKind, Block, CaptureParts, EntitySet, Inst, Intrinsic, Opcode, Type, Value};

use super::accesses::{Span, fits, touch};
use super::reach::Reaches;
use super::scopes::{Scopes, has_scope};
use crate::support::is_checkable;

/// No stack has room for a larger variable, so there is nothing to guard.
const MAX_SIZE: u64 = 1 << 40;

/// An `alloca` that is made on entry, or a `byval` argument.
#[derive(Clone, Copy)]
pub struct Variable {
    pub root: Inst,
    pub size: u64,
    pub align: Align,
    /// Whether it is poisoned outside its lifetime markers.
    pub is_scoped: bool,
}

pub struct Variables {
    /// Those that get poisoned surroundings.
    pub guarded: Vec<Variable>,
    /// Whether the address of one of those may be kept after the function returns.
    pub may_outlive: bool,
    is_guarded: EntitySet<Inst>,
    scopes: Scopes,
}

fn variable(f: FunctionView<'_>, root: Inst, checks_scopes: bool) -> Option<Variable> {
    let (m, body) = (f.module, f.body);
    let align = match body.opcode(root) {
        Opcode::Argument => {
            let stated = f.value_attr(root, AttrKind::Alignment).and_then(Attr::as_int).and_then(Align::new);
            stated.unwrap_or(m.abi_align(f.value_attr(root, AttrKind::ByVal)?.as_type()?))
        }
        _ => f.is_static_alloca(root).then(|| body.operation(root).allocation().align)?,
    };
    let size = f.object_size(root.into()).filter(|size| (1..=MAX_SIZE).contains(size))?;
    let is_scoped = checks_scopes && has_scope(f, root);
    is_movable(f, root).then_some(Variable { root, size, align, is_scoped })
}

/// Whether other memory can stand in for an alloca or argument.
pub fn is_movable(f: FunctionView<'_>, root: Inst) -> bool {
    use Intrinsic::{GcRoot, LocalEscape, StackProtector};
    let needs_alloca = |user| matches!(f.body.intrinsic(f.module, user), Some(GcRoot | LocalEscape | StackProtector));
    f.body.ty(root) == Type::PTR && is_checkable(f, root.into()) && !f.body.users(root).any(needs_alloca)
}

/// Whether a variable is only ever read and assigned by name, as most are in unoptimised code.
fn is_register(f: FunctionView<'_>, variable: &Variable) -> bool {
    f.body.uses(variable.root).all(|one| match f.body.opcode(one.user) {
        Opcode::Load | Opcode::Store => {
            f.body.operation(one.user).access().is_plain() && touch(f, one).is_some_and(|it| it.size <= variable.size)
        }
        _ => f.lifetime_marker(one.user).is_some(),
    })
}

impl Variables {
    pub fn new(f: FunctionView<'_>, reaches: &Reaches, checks_scopes: bool) -> Variables {
        let roots = f.body.arguments().chain(f.body.insts(Block::ENTRY));
        let mut guarded: Vec<Variable> = roots.filter_map(|root| variable(f, root, checks_scopes)).collect();
        guarded.retain(|variable| !is_register(f, variable));
        let scopes = Scopes::new(f, guarded.iter().filter(|variable| variable.is_scoped).map(|variable| variable.root));
        guarded.retain(|&Variable { root, size, .. }| {
            !reaches.of(f, root, |inst| scopes.is_alive(root, inst)).is_some_and(|span| fits(&span, size))
        });
        let may_outlive = guarded.iter().any(|variable| {
            let captures = f.pointer_uses(variable.root, |_| false).captures;
            (captures.result | captures.other).intersects(CaptureParts::PROVENANCE)
        });
        let mut is_guarded = EntitySet::new();
        is_guarded.extend(guarded.iter().map(|variable| variable.root));
        Variables { guarded, may_outlive, is_guarded, scopes }
    }

    pub fn is_guarded(&self, pointer: Value) -> bool {
        pointer.as_inst().is_some_and(|root| self.is_guarded.contains(root))
    }

    /// Whether `inst` is sure to find these bytes of `base` usable, because they are part of a variable in scope.
    pub fn holds(&self, f: FunctionView<'_>, base: Inst, span: &Span, inst: Inst) -> bool {
        (f.is_static_alloca(base) || f.body.opcode(base) == Opcode::Argument)
            && f.object_size(base.into()).is_some_and(|size| fits(span, size))
            && self.scopes.is_alive(base, inst)
    }
}
