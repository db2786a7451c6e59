//! Inferring a function's attributes from its body and from those of its callees.

mod behaviour;
mod cycles;
mod values;

use behaviour::Behaviour;
pub use cycles::infer_across_functions;
use planish_analysis::FunctionView;
use planish_ir::{
    AttrKind, AttrKinds, AttrList, Block, Body, Dominators, EntityRef, GlobalId, MemoryClass, MemoryEffects, Module,
    Position, Use,
};
use planish_pass::{CallGraphContext, CallGraphVisitor, PassResult};

/// Infers the attributes of each function by itself, callees first.
#[derive(Clone, Copy, Debug)]
pub struct InferAttributes;

impl CallGraphVisitor for InferAttributes {
    fn run(&self, cx: &mut CallGraphContext<'_, '_>) -> PassResult {
        let (function, old) = (&*cx.function, cx.function.attributes());
        if is_open_to_inference(function.module, function.id, old) {
            let f = FunctionView::new(function.module, function.id, function.body);
            let new = infer(f, old, || has_cycle(f.body, &function.analysis::<Dominators>()));
            function.count("functions given attributes", u64::from(new != old));
            cx.set_attributes(new);
        }
        Ok(())
    }
}

/// A definition that the linker might replace is not: its twin may be less refined.
fn is_open_to_inference(m: &Module, id: GlobalId, attributes: AttrList) -> bool {
    const OPAQUE: AttrKinds = AttrKinds::of(&[AttrKind::Naked, AttrKind::PresplitCoroutine, AttrKind::OptimizeNone]);
    m.has_exact_definition(id) && !m.attr_data(attributes).kinds(Position::Function).has_any(OPAQUE)
}

/// `list` with all that can be seen of one function. `has_loop` is asked only of a function with several blocks.
fn infer(f: FunctionView<'_>, list: AttrList, has_loop: impl FnOnce() -> bool) -> AttrList {
    let (m, body) = (f.module, f.body);
    let list = Behaviour::of(f, |id| id == f.id).add_to(m, list, || body.last_block() != Block::ENTRY && has_loop());
    let list = values::add_pointer_attributes(f, list, |parameter| {
        let is_passed_to_itself = |Use { user, index }| {
            index == parameter.index() + 1 && body.direct_callee(m, user) == Some(f.id) && !body.has_uses(user)
        };
        f.pointer_uses(parameter, is_passed_to_itself)
    });
    values::add_result_attributes(f, list)
}

/// `list` for a function that may now reach as memory of the class `to` what it reached as `from`.
pub(crate) fn with_memory_moved(m: &Module, list: AttrList, from: MemoryClass, to: MemoryClass) -> AttrList {
    let old = m.attr_data(list).memory();
    let new = old | MemoryEffects::only(to, old.get(from));
    if new == old { list } else { m.add_attrs(list, Position::Function, [new.into()]) }
}

/// Whether control can come back to a block.
pub(crate) fn has_cycle(body: &Body, order: &Dominators) -> bool {
    let goes_back = |&from: &Block| body.successors(from).iter().any(|to| order.rank(to.block) <= order.rank(from));
    order.reverse_postorder().iter().any(goes_back)
}
