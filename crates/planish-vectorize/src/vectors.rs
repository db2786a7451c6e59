//! Building vectors and taking them apart, with constants folded.

use planish_analysis::common_type_tag;
use planish_analysis::fold::emit_folded;
use planish_ir::{Attachments, Body, Builder, Inst, Md, MdKind, Module, Opcode, Operation, Predicate, Type, Value};
use smallvec::SmallVec;

use crate::lane_op::{Action, LaneOp};

/// One thing for each lane.
pub type Lanes<T> = SmallVec<[T; 8]>;

/// What the vectorisers ask of a [`Builder`].
pub trait VectorBuilder {
    /// Arithmetic without flags.
    fn arithmetic(&mut self, opcode: Opcode, left: Value, right: Value) -> Value;
    fn test(&mut self, predicate: Predicate, left: Value, right: Value) -> Value;
    /// An integer constant of the type of `like`.
    fn int_like(&self, like: Value, value: i128) -> Value;
    /// An integer truncated or zero-extended.
    fn fit(&mut self, value: Value, ty: Type) -> Value;
    fn lane_count(&self, vector: Value) -> u32;
    fn splat(&mut self, scalar: Value, lanes: u32) -> Value;
    fn vector_of(&mut self, scalars: &[Value]) -> Value;
    fn extract(&mut self, vector: Value, lane: u32) -> Value;
    /// The chosen lanes of two vectors of one type, those of `right` being numbered after those of `left`.
    fn shuffle(&mut self, left: Value, right: Value, picks: impl IntoIterator<Item = u32>) -> Value;
    /// The chosen lanes of one vector.
    fn pick(&mut self, vector: Value, picks: impl IntoIterator<Item = u32>) -> Value;
    fn reverse(&mut self, vector: Value) -> Value;
    /// Vectors of one type, end to end. Their number is filled up to a power of two with poison.
    fn concatenate(&mut self, vectors: &[Value]) -> Value;
}

fn folded(b: &mut Builder<'_>, opcode: Opcode, ty: Type, operands: &[Value]) -> Value {
    emit_folded(b, Operation::new(opcode, ty), operands)
}

fn insert(b: &mut Builder<'_>, vector: Value, scalar: Value, lane: usize) -> Value {
    folded(b, Opcode::InsertElement, b.type_of(vector), &[vector, scalar, b.module.int_of(Type::I64, lane as i128)])
}

impl VectorBuilder for Builder<'_> {
    fn arithmetic(&mut self, opcode: Opcode, left: Value, right: Value) -> Value {
        let is_neutral = |value: Value| match opcode {
            Opcode::Add | Opcode::Or => value.is_zero(),
            Opcode::Mul => self.module.as_splat_int(value).is_some_and(|int| int.is_one()),
            _ => false,
        };
        match (is_neutral(left), is_neutral(right)) {
            (_, true) => left,
            (true, _) => right,
            _ => folded(self, opcode, self.type_of(left), &[left, right]),
        }
    }

    fn test(&mut self, predicate: Predicate, left: Value, right: Value) -> Value {
        let ty = self.module.with_scalar_type(self.type_of(left), Type::I1);
        LaneOp::from(Action::Compare(predicate)).emit(self, ty, &[left, right])
    }

    fn int_like(&self, like: Value, value: i128) -> Value {
        self.module.int_of(self.type_of(like), value)
    }

    fn fit(&mut self, value: Value, ty: Type) -> Value {
        match self.module.as_int(value).zip(ty.int_width()) {
            Some((int, width)) => self.module.int(int.resize_unsigned(width)),
            None => self.resize(Opcode::ZExt, value, ty),
        }
    }

    fn lane_count(&self, vector: Value) -> u32 {
        self.module.element_count(self.type_of(vector)).expect("the value is a vector") as u32
    }

    fn splat(&mut self, scalar: Value, lanes: u32) -> Value {
        let ty = self.module.vector_type(self.type_of(scalar), lanes, false);
        if scalar.is_constant() {
            return self.module.splat(ty, scalar);
        }
        let first = insert(self, self.module.poison(ty), scalar, 0);
        self.pick(first, (0..lanes).map(|_| 0))
    }

    fn vector_of(&mut self, scalars: &[Value]) -> Value {
        let (m, element) = (self.module, self.type_of(scalars[0]));
        let constants: Lanes<Value> =
            scalars.iter().map(|&scalar| if scalar.is_constant() { scalar } else { m.poison(element) }).collect();
        let start = m.aggregate(m.vector_type(element, scalars.len() as u32, false), &constants);
        let variables = scalars.iter().enumerate().filter(|(_, scalar)| !scalar.is_constant());
        variables.fold(start, |vector, (lane, &scalar)| insert(self, vector, scalar, lane))
    }

    fn extract(&mut self, vector: Value, lane: u32) -> Value {
        let ty = self.module.scalar_type(self.type_of(vector));
        folded(self, Opcode::ExtractElement, ty, &[vector, self.module.int_of(Type::I64, lane.into())])
    }

    fn shuffle(&mut self, left: Value, right: Value, picks: impl IntoIterator<Item = u32>) -> Value {
        let (m, picks) = (self.module, picks.into_iter().collect::<Lanes<u32>>());
        if picks.iter().copied().eq(0..self.lane_count(left)) {
            return left;
        }
        let picks: Lanes<Value> = picks.into_iter().map(|lane| m.field_index(lane)).collect();
        let shape = m.vector_type(Type::I32, picks.len() as u32, false);
        let ty = m.with_scalar_type(shape, m.scalar_type(self.type_of(left)));
        folded(self, Opcode::ShuffleVector, ty, &[left, right, m.aggregate(shape, &picks)])
    }

    fn pick(&mut self, vector: Value, picks: impl IntoIterator<Item = u32>) -> Value {
        self.shuffle(vector, self.module.poison(self.type_of(vector)), picks)
    }

    fn reverse(&mut self, vector: Value) -> Value {
        self.pick(vector, (0..self.lane_count(vector)).rev())
    }

    fn concatenate(&mut self, vectors: &[Value]) -> Value {
        let mut level = Lanes::from_slice(vectors);
        while level.len() > 1 {
            let (nothing, lanes) = (self.module.poison(self.type_of(level[0])), 2 * self.lane_count(level[0]));
            let join = |pair: &[Value]| self.shuffle(pair[0], pair.get(1).copied().unwrap_or(nothing), 0..lanes);
            level = level.chunks(2).map(join).collect();
        }
        level[0]
    }
}

/// The metadata that holds for one access which does the work of all of these.
pub fn common_tags(m: &Module, body: &Body, accesses: impl Iterator<Item = Inst> + Clone) -> Attachments {
    let common = |kind| {
        let nodes = accesses.clone().map(|access| body.attached(m, access, kind).unwrap_or_default());
        let merge = |first, second| match kind {
            MdKind::TBAA => common_type_tag(m, first, second),
            _ if first == second => first,
            _ => Md::NULL,
        };
        Some((kind, nodes.reduce(merge).filter(|node| !node.is_null())?))
    };
    m.attachments(
        [MdKind::TBAA, MdKind::ALIAS_SCOPE, MdKind::NOALIAS, MdKind::NOSANITIZE].into_iter().filter_map(common),
    )
}
