//! The `!llvm.loop` metadata of a loop.

use planish_ir::{AttrKind, Block, Body, Md, MdKind, Module, NodeKind, Position, Type};
use smallvec::SmallVec;

use crate::{FunctionView, Loop, LoopForest};

impl LoopForest {
    /// Whether it is undefined for a loop to run for ever without a side effect.
    pub fn must_progress(&self, f: FunctionView<'_>, this: Loop) -> bool {
        let kinds = f.kinds(Position::Function);
        kinds.has(AttrKind::MustProgress)
            || kinds.has(AttrKind::WillReturn)
            || LoopHints::of(f.module, f.body, self, this).has("llvm.loop.mustprogress")
    }
}

/// What the source, or an earlier pass, has said about one loop. Names are given in full, as `llvm.loop.unroll.count`.
#[derive(Clone)]
pub struct LoopHints<'m> {
    m: &'m Module,
    /// The operands of the loop's id but the first: hints, and source locations.
    properties: SmallVec<[Md; 4]>,
}

impl<'m> LoopHints<'m> {
    /// The hints on a loop's back edges.
    pub fn of(m: &'m Module, body: &Body, forest: &LoopForest, this: Loop) -> LoopHints<'m> {
        let id_on = |block| body.attached(m, body.terminator(block), MdKind::LOOP);
        let id = forest.back_edges(body, this).find_map(|edge| id_on(edge.block));
        LoopHints { m, properties: id.iter().flat_map(|&id| m.md_operands(id).iter().skip(1).copied()).collect() }
    }

    fn name_of(m: &Module, property: Md) -> &[u8] {
        let name = m.node(property).filter(|node| node.kind == NodeKind::Tuple).map(|node| node.operand(0));
        name.and_then(|name| m.as_md_bytes(name)).unwrap_or_default()
    }

    /// The operands of a hint, after its name.
    pub fn find(&self, name: &str) -> Option<&'m [Md]> {
        let property = self.properties.iter().find(|&&property| Self::name_of(self.m, property) == name.as_bytes())?;
        Some(&self.m.md_operands(*property)[1..])
    }

    /// Whether a hint is there, with no value or with one that is not zero.
    pub fn has(&self, name: &str) -> bool {
        self.find(name).is_some() && self.number(name) != Some(0)
    }

    /// The integer value of a hint.
    pub fn number(&self, name: &str) -> Option<u64> {
        self.m.as_md_u64(*self.find(name)?.first()?)
    }

    /// Whether only the transformations that hints ask for are allowed.
    pub fn allows_only_forced(&self) -> bool {
        self.has("llvm.loop.disable_nonforced")
    }

    /// These hints without those whose names start with `prefix`.
    #[must_use]
    pub fn without_prefix(mut self, prefix: &str) -> Self {
        self.properties.retain(|property| !Self::name_of(self.m, *property).starts_with(prefix.as_bytes()));
        self
    }

    /// These hints and another, which replaces any of the same name. Its value is an `i32`.
    #[must_use]
    pub fn with(mut self, name: &str, value: Option<u32>) -> Self {
        let m = self.m;
        let value = value.map(|value| m.md_value(m.int_of(Type::I32, value.into())));
        let operands: SmallVec<[Md; 2]> = [m.md_string(name)].into_iter().chain(value).collect();
        self.properties.retain(|property| Self::name_of(m, *property) != name.as_bytes());
        self.properties.push(m.md_tuple(&operands));
        self
    }

    /// Puts the hints, under a new loop id, on the branch that ends `latch`.
    pub fn attach(&self, m: &Module, body: &mut Body, latch: Block) {
        let operands = |itself| [itself].into_iter().chain(self.properties.iter().copied()).collect();
        body.set_attached(m, body.terminator(latch), MdKind::LOOP, m.md_distinct(NodeKind::Tuple, operands));
    }
}
