//! Reassociation: a tree of one associative operation is rebuilt where another grouping saves work.
//!
//! That is so if terms cancel or repeat, if several are invariant in the loop around the tree, or if a tree above has
//! the same terms. Any other tree keeps its shape and its flags.

use planish_analysis::LoopForest;
use planish_analysis::fold::fold_binary;
use planish_ir::{Body, Builder, Dominators, Flags, Inst, Module, Opcode, Operation, Type, Value};
use planish_pass::FunctionContext;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::dead_code::erase_if_dead;

/// Larger trees are taken in parts.
const MAX_TERMS: usize = 16;

/// What a floating-point operation must allow.
const REGROUPABLE: Flags = Flags::REASSOC.union(Flags::NSZ);

/// A leaf, and how often it is added. Only a sum has counts other than 1.
type Term = (Value, i64);
type Terms = SmallVec<[Term; MAX_TERMS]>;

/// The associative operation that an instruction is a case of.
fn family(body: &Body, inst: Inst) -> Option<Opcode> {
    use Opcode::*;
    match body.opcode(inst) {
        Add | Sub => Some(Add),
        opcode @ (Mul | And | Or | Xor) => Some(opcode).filter(|_| body.ty(inst) != Type::I1),
        FAdd | FSub if body.flags(inst).contains(REGROUPABLE) => Some(FAdd),
        FMul if body.flags(inst).contains(REGROUPABLE) => Some(FMul),
        _ => None,
    }
}

struct Tree {
    opcode: Opcode,
    /// The flags that all its instructions have and that any grouping keeps.
    flags: Flags,
    terms: Terms,
    /// How many instructions it has.
    size: usize,
    /// Whether it takes in its terms one by one, from left to right.
    is_chain: bool,
}

impl Tree {
    /// The tree that ends in `root`, unless that is only a part of one.
    fn of(body: &Body, root: Inst) -> Option<Tree> {
        let opcode = family(body, root)?;
        let is_linked = |inner: Inst, outer: Inst| {
            body.has_one_use(inner)
                && body.block_of(inner) == body.block_of(outer)
                && family(body, inner) == family(body, outer)
        };
        body.users(root).next().filter(|&user| !is_linked(root, user))?;
        let mut tree = Tree { opcode, flags: Flags::FAST, terms: Terms::new(), size: 0, is_chain: true };
        let mut pending = Terms::from_slice(&[(root.into(), 1)]);
        while let Some((value, count)) = pending.pop() {
            let is_inner = |&inst: &Inst| tree.size == 0 || (tree.size + 1 < MAX_TERMS && is_linked(inst, root));
            let Some(inst) = value.as_inst().filter(is_inner) else {
                tree.terms.push((value, count));
                continue;
            };
            tree.is_chain &= tree.terms.is_empty();
            let sign = if matches!(body.opcode(inst), Opcode::Sub | Opcode::FSub) { -1 } else { 1 };
            pending.extend([(body.operand(inst, 1), sign * count), (body.operand(inst, 0), count)]);
            (tree.size, tree.flags) = (tree.size + 1, tree.flags & body.flags(inst));
        }
        (tree.size > 1).then_some(tree)
    }

    /// Merges repeated terms and constants, and says whether that saves an instruction.
    fn collect_terms(&mut self, m: &Module) -> bool {
        let cancels = self.opcode != Opcode::FAdd || self.flags.contains(Flags::NNAN | Flags::NINF);
        let mut merged = Terms::new();
        for &(value, count) in &self.terms {
            let folded = |&(other, times): &Term| {
                let opcode = if times == count { self.opcode } else { self.inverse() };
                (value.is_constant() && other.is_constant()).then(|| fold_binary(m, opcode, other, value))?
            };
            if let Some((index, constant)) = merged.iter().enumerate().find_map(|(at, term)| Some((at, folded(term)?)))
            {
                merged[index].0 = constant;
                continue;
            }
            let same = |term: &Term| term.0 == value && !value.is_constant() && (cancels || term.1.signum() == count);
            match (merged.iter().position(same), self.opcode) {
                (Some(index), Opcode::Add | Opcode::FAdd) => merged[index].1 += count,
                (Some(index), Opcode::Xor) => merged[index].1 ^= 1,
                (Some(_), Opcode::And | Opcode::Or) => {}
                _ => merged.push((value, count)),
            }
        }
        merged.retain(|term| term.1 != 0);
        if let Some(added) = merged.iter().position(|term| term.1 > 0) {
            merged[..=added].rotate_right(1);
        }
        let products = merged.iter().filter(|term| term.1.abs() > 1).count();
        let is_smaller = merged.len() + products + usize::from(merged.iter().all(|term| term.1 < 0)) <= self.size;
        if is_smaller {
            self.terms = merged;
        }
        is_smaller
    }

    fn inverse(&self) -> Opcode {
        if self.opcode == Opcode::Add { Opcode::Sub } else { Opcode::FSub }
    }

    /// Builds the terms from left to right.
    fn build(&self, b: &mut Builder<'_>, ty: Type) -> Value {
        let (m, mut total) = (b.module, None);
        for &(mut value, count) in &self.terms {
            if count.abs() > 1 {
                let (opcode, factor) = match self.opcode {
                    Opcode::Add => (Opcode::Mul, m.int_of(ty, count.abs().into())),
                    _ => {
                        let whole = m.int_of(m.with_scalar_type(ty, Type::I32), count.abs().into());
                        (Opcode::FMul, b.cast(Opcode::SiToFp, whole, ty))
                    }
                };
                value = b.binary(opcode, self.flags, value, factor);
            }
            total = Some(match (total, count < 0) {
                (None, false) => value,
                (None, true) if self.opcode == Opcode::FAdd => {
                    b.emit(Operation::new(Opcode::FNeg, ty).with_flags(self.flags), &[value]).into()
                }
                (_, true) => b.binary(self.inverse(), self.flags, total.unwrap_or_else(|| m.zero(ty)), value),
                (Some(total), false) => b.binary(self.opcode, self.flags, total, value),
            });
        }
        total.unwrap_or_else(|| m.zero(ty))
    }
}

/// Regroups sums, products and bitwise operations.
pub fn reassociate(cx: &mut FunctionContext<'_>) {
    let roots: Vec<Inst> = cx.body.all_insts().filter(|&inst| Tree::of(cx.body, inst).is_some()).collect();
    if roots.is_empty() {
        return;
    }
    let (dominators, forest) = (cx.analysis::<Dominators>(), cx.analysis::<LoopForest>());
    let (m, body, mut seen) = (cx.module, &mut *cx.body, FxHashMap::default());
    for root in roots {
        let is_current = body.is_live(root) && dominators.is_reachable(body.block_of(root));
        let Some(mut tree) = is_current.then(|| Tree::of(body, root)).flatten() else { continue };
        let is_smaller = tree.collect_terms(m);
        let twin = earlier_twin(body, &dominators, &mut seen, root, &tree);
        if twin.is_none() && !(put_invariants_first(body, &forest, root, &mut tree) | is_smaller) {
            continue;
        }
        let ty = body.ty(root);
        let value = twin.map_or_else(|| tree.build(&mut body.before(m, root), ty), Value::from);
        body.replace_uses(root, value);
        erase_if_dead(m, body, root.into());
    }
}

/// An integer tree above `root` with the same terms, which loses the flags that only its own grouping justified.
fn earlier_twin(
    body: &mut Body,
    dominators: &Dominators,
    seen: &mut FxHashMap<(Opcode, Terms), Inst>,
    root: Inst,
    tree: &Tree,
) -> Option<Inst> {
    let mut terms = Some(tree.terms.clone()).filter(|_| tree.flags.is_empty())?;
    terms.sort_by_key(|term| term.0.as_inst());
    let twin = seen.insert((tree.opcode, terms.clone()), root)?;
    (body.is_live(twin) && body.ty(twin) == body.ty(root) && dominators.is_available_at(body, twin.into(), root))
        .then_some(())?;
    let mut pending = SmallVec::<[Inst; MAX_TERMS]>::from_slice(&[twin]);
    // Its inner instructions may have gained uses since, but a tree is never larger than this.
    for _ in 0..2 * MAX_TERMS {
        let Some(inst) = pending.pop() else {
            seen.insert((tree.opcode, terms), twin);
            return Some(twin);
        };
        body.set_flags(inst, Flags::empty());
        let inner = body.operands(inst).iter().filter(|&&value| terms.iter().all(|term| term.0 != value));
        pending.extend(inner.filter_map(|value| value.as_inst()).filter(|&it| family(body, it) == Some(tree.opcode)));
    }
    None
}

/// Orders the terms by the depth of the loop that makes them, if that lets an instruction leave the loop. Constants
/// stay last, where they are free in an address.
fn put_invariants_first(body: &Body, forest: &LoopForest, root: Inst, tree: &mut Tree) -> bool {
    let depth = |value: Value| match value.as_inst() {
        Some(inst) => forest.block_depth(body.block_of(inst)),
        None => u32::MAX,
    };
    let own = forest.block_depth(body.block_of(root));
    let outer = tree.terms.iter().filter(|term| depth(term.0) < own);
    let is_grouped = tree.is_chain && tree.terms.iter().take(outer.clone().count()).all(|term| depth(term.0) < own);
    let saves = outer.clone().count() > 1 && outer.clone().any(|term| term.1 > 0) && !is_grouped;
    if saves {
        tree.terms.sort_by_key(|&(value, count)| (depth(value).clamp(own - 1, own + 1), count < 0, depth(value)));
    }
    saves
}
