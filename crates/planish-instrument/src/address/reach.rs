//! How far from a pointer a function and its callees may access memory.

use planish_analysis::FunctionView;
use planish_ir::{AttrKind, GlobalId, Inst, Opcode, Position, Use};
use planish_pass::{ModuleContext, PassResult};
use rustc_hash::FxHashMap;

use super::accesses::{Bounds, Span, touch};

/// How many calls deep a pointer is followed.
const CALL_DEPTH: usize = 3;

/// For each pointer parameter that neither escapes nor is indexed without a bound, the bytes accessed through it.
#[derive(Default)]
pub struct Reaches(FxHashMap<(GlobalId, usize), Span>);

impl Reaches {
    pub fn new(cx: &mut ModuleContext<'_>) -> PassResult<Reaches> {
        let mut known = Reaches::default();
        for _ in 0..CALL_DEPTH {
            let found =
                cx.sweep_functions(|cx| Ok(known.of_parameters(FunctionView::new(cx.module, cx.id, cx.body))))?;
            let count = known.0.len();
            known.0.extend(
                found.into_iter().flat_map(|(id, all)| all.into_iter().map(move |(at, span)| ((id, at), span))),
            );
            if known.0.len() == count {
                break;
            }
        }
        Ok(known)
    }

    /// The reaches of a function's parameters that are not known yet.
    fn of_parameters(&self, f: FunctionView<'_>) -> Vec<(usize, Span)> {
        if f.module.is_interposable(f.id) || f.kinds(Position::Function).has(AttrKind::Naked) {
            return Vec::new();
        }
        let is_open = |&(index, argument): &(usize, Inst)| {
            f.body.ty(argument).is_pointer() && !self.0.contains_key(&(f.id, index))
        };
        let open = f.body.arguments().enumerate().filter(is_open);
        open.filter_map(|(index, argument)| Some((index, self.of(f, argument, |_| true)?))).collect()
    }

    /// The bytes accessed through `root`. `None` if they have no bound, or if `accept` refuses an accessing instruction.
    pub fn of(&self, f: FunctionView<'_>, root: Inst, accept: impl Fn(Inst) -> bool) -> Option<Span> {
        let (mut all, mut pointers) = (0..0, vec![root]);
        while let Some(pointer) = pointers.pop() {
            for one in f.body.uses(pointer) {
                match f.body.opcode(one.user) {
                    Opcode::GetElementPtr => pointers.push(one.user),
                    Opcode::ICmp => {}
                    _ if f.lifetime_marker(one.user).is_some() => {}
                    _ => {
                        let Bounds { base, span, .. } = Bounds::of(f, pointer.into(), self.through(f, one)?)?;
                        (base == root && accept(one.user)).then_some(())?;
                        all = all.start.min(span.start)..all.end.max(span.end);
                    }
                }
            }
        }
        Some(all)
    }

    /// The bytes that one use accesses, counted from its operand.
    fn through(&self, f: FunctionView<'_>, one: Use) -> Option<Span> {
        touch(f, one).map(|touch| 0..touch.size.into()).or_else(|| {
            let callee = f.body.direct_callee(f.module, one.user)?;
            self.0.get(&(callee, one.index.checked_sub(1)?)).cloned()
        })
    }
}
