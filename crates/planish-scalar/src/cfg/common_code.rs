//! Instructions that all ways out of a branch start with, or all ways into a block end with, done once.

use planish_analysis::common_type_tag;
use planish_ir::{
    AttrKind, Block, Body, Edge, Effects, Flags, Inst, Intrinsic, Location, MdKind, Module, Opcode, Value,
};
use smallvec::SmallVec;

use super::Cleaner;

/// How many instructions from the end of each predecessor may be sunk at once.
const MAX_SUNK: usize = 16;
/// Blocks with more predecessors are left alone.
const MAX_PREDECESSORS: usize = 64;

/// Whether two instructions do the same if their operands are the same.
fn are_alike(body: &Body, first: Inst, second: Inst) -> bool {
    body.operation(first).with_flags(Flags::empty()) == body.operation(second).with_flags(Flags::empty())
        && body.operands(first).len() == body.operands(second).len()
}

/// Whether one instruction may do the work of this one and of a like one on another path.
pub fn can_merge(m: &Module, body: &Body, inst: Inst) -> bool {
    const FIXED: Effects = Effects::PINNED.union(Effects::STRUCTURAL).union(Effects::CONVERGENT);
    let is_distinct = |call: planish_ir::Call<'_>| {
        call.has(AttrKind::NoMerge) || call.inline_asm().is_some() || call.intrinsic() == Some(Intrinsic::Deoptimize)
    };
    !body.effects(m, inst).intersects(FIXED) && !body.call(m, inst).is_some_and(is_distinct)
}

/// Leaves `kept` with the promises and the source line that `other` has too.
pub fn stand_for(m: &Module, body: &mut Body, kept: Inst, other: Inst) {
    body.set_flags(kept, body.flags(kept) & body.flags(other));
    if body.attachments(kept) != body.attachments(other) {
        let common = |&(kind, node)| match body.attached(m, other, kind)? {
            theirs if kind == MdKind::TBAA => Some((kind, common_type_tag(m, node, theirs))),
            theirs => (theirs == node).then_some((kind, node)),
        };
        let attachments = m.attachments(m.attached(body.attachments(kept)).iter().filter_map(common));
        body.set_attachments(kept, attachments);
    }
    let [own, theirs] = [kept, other].map(|inst| body.location(inst).map(|id| body.locations()[id]));
    if own != theirs
        && let Some(Location { scope, inlined_at, .. }) = own.or(theirs)
    {
        let nowhere = body.add_location(Location { scope, inlined_at, ..Location::default() });
        body.set_location(kept, Some(nowhere));
    }
}

fn merge(m: &Module, body: &mut Body, kept: Inst, other: Inst) {
    stand_for(m, body, kept, other);
    body.replace(other, kept.into());
}

/// Whether an operand may become a phi, without breaking a rule or hiding what later passes and the code generator need.
fn may_vary(m: &Module, body: &Body, inst: Inst, index: usize) -> bool {
    let operand = body.operand(inst, index);
    let is_alloca = body.defined_by(operand, Opcode::Alloca).is_some();
    let is_allowed = match body.opcode(inst) {
        Opcode::Call => {
            let is_plain = |call: planish_ir::Call<'_>| !call.calls_intrinsic() && call.site.bundles.is_empty();
            index > 0
                && body
                    .call(m, inst)
                    .is_some_and(|call| is_plain(call) && !call.param_has(index - 1, AttrKind::SwiftError))
        }
        Opcode::Store => index == 0,
        Opcode::Load | Opcode::AtomicRmw | Opcode::CmpXchg | Opcode::VaArg => false,
        Opcode::GetElementPtr => index == 0 || !operand.is_constant(),
        Opcode::ShuffleVector | Opcode::InsertValue => index < 2,
        Opcode::ExtractValue => false,
        Opcode::UDiv | Opcode::SDiv | Opcode::URem | Opcode::SRem => index == 0 || !operand.is_constant(),
        _ => true,
    };
    let ty = body.type_of(m, operand);
    is_allowed && !is_alloca && (ty.is_int() || ty.is_float() || ty.is_pointer() || ty.is_vector())
}

/// One instruction from the end of each predecessor.
type Row = SmallVec<[Inst; 4]>;

/// The values that a row has at one operand position.
fn column(body: &Body, row: &Row, index: usize) -> SmallVec<[Value; 4]> {
    row.iter().map(|&inst| body.operand(inst, index)).collect()
}

fn is_uniform(values: &[Value]) -> bool {
    values.iter().all(|&value| value == values[0])
}

impl Cleaner<'_> {
    pub(super) fn hoist_common_code(&mut self, block: Block) -> bool {
        let (m, branch) = (self.m, self.body.terminator(block));
        let arms = [0, 1].map(|index| self.body.successor(block, index));
        if arms.iter().any(|&arm| arm == block || self.body.single_predecessor(arm).is_none()) {
            return false;
        }
        let mut has_changed = false;
        while let [Some(first), Some(second)] = arms.map(|arm| self.body.first_inst(arm))
            && are_alike(self.body, first, second)
            && self.body.operands(first) == self.body.operands(second)
            && can_merge(m, self.body, first)
        {
            self.body.move_before(first, branch);
            merge(m, self.body, first, second);
            has_changed = true;
        }
        has_changed
    }

    pub(super) fn sink_common_code(&mut self, block: Block) -> bool {
        let body = &*self.body;
        let all = body.predecessors(block);
        if !(2..=MAX_PREDECESSORS).contains(&all.len()) || self.is_header(block) {
            return false;
        }
        let edges: SmallVec<[Edge; 4]> =
            all.iter().copied().filter(|edge| body.jump_target(edge.block).is_some()).collect();
        let rows = if edges.len() > 1 { self.rows_to_sink(block, &edges) } else { return false };
        // A new block costs a jump, which work that could have been speculated does not make up for.
        let needs_block = edges.len() < all.len();
        let is_harmless = |row: &Row| body.effects(self.m, row[0]).is_speculatable();
        if rows.is_empty() || (needs_block && rows.iter().all(is_harmless)) {
            return false;
        }
        let join = if needs_block { self.body.split_predecessors(block, &edges) } else { block };
        rows.iter().for_each(|row| self.sink(join, row));
        self.touch(join);
        for edge in edges {
            self.touch(edge.block);
            self.touch_predecessors(edge.block);
        }
        true
    }

    /// The rows to sink, last first: as many as can go while they add at most one phi.
    fn rows_to_sink(&self, block: Block, edges: &[Edge]) -> SmallVec<[Row; 4]> {
        let (m, body) = (self.m, &*self.body);
        let above = |row: &Row| row.iter().map(|&inst| body.prev_inst(inst)).collect::<Option<Row>>();
        let ends: Row = edges.iter().map(|edge| body.terminator(edge.block)).collect();
        let (mut rows, mut best) = (SmallVec::<[Row; 4]>::new(), 0);
        // The phis that the rows so far would need.
        let mut needed = SmallVec::<[SmallVec<[Value; 4]>; 4]>::new();
        let mut freed = 0;
        for row in std::iter::successors(above(&ends), above).take(MAX_SUNK) {
            if !row.iter().all(|&inst| are_alike(body, row[0], inst) && can_merge(m, body, inst)) {
                break;
            }
            let varying = (0..body.operands(row[0]).len()).map(|index| (index, column(body, &row, index)));
            let varying: SmallVec<[_; 2]> = varying.filter(|(_, values)| !is_uniform(values)).collect();
            let may_differ = |(index, values): &(usize, SmallVec<[Value; 4]>)| {
                row.iter().all(|&inst| may_vary(m, body, inst, *index))
                    && values.iter().all(|&value| body.type_of(m, value) == body.type_of(m, values[0]))
            };
            let Some(phis) = self.phis_fed_by(block, edges, &row, &rows).filter(|_| varying.iter().all(may_differ))
            else {
                break;
            };
            needed.retain(|values| !values.iter().zip(&row).all(|(&value, &inst)| value == inst));
            needed.extend(varying.into_iter().map(|(_, values)| values));
            freed += phis;
            rows.push(row);
            if needed.len() <= freed + 1 {
                best = rows.len();
            }
        }
        rows.truncate(best);
        rows
    }

    /// How many phis of `block` take a row's results, if those go nowhere else but alike into the rows below.
    fn phis_fed_by(&self, block: Block, edges: &[Edge], row: &Row, below: &[Row]) -> Option<usize> {
        let body = &*self.body;
        let is_row = |values: &mut dyn Iterator<Item = Value>| values.zip(row).all(|(value, &inst)| value == inst);
        let (mut uses, mut phis) = (0, 0);
        for one in body.uses(row[0]) {
            uses += 1;
            if let Some(users) = below.iter().find(|users| users[0] == one.user) {
                is_row(&mut column(body, users, one.index).into_iter()).then_some(())?;
                continue;
            }
            let is_phi = body.opcode(one.user) == Opcode::Phi && body.block_of(one.user) == block;
            let mut values = edges.iter().map(|edge| super::edges::value_along(body, one.user, edge.block, 0));
            (is_phi && is_row(&mut values)).then_some(())?;
            phis += 1;
        }
        row.iter().all(|&inst| body.uses(inst).take(uses + 1).count() == uses).then_some(phis)
    }

    /// Sinks the instructions that end the predecessors of `join`, in their order, whose only users are its phis.
    fn sink(&mut self, join: Block, row: &Row) {
        let (m, kept) = (self.m, row[0]);
        for index in 0..self.body.operands(kept).len() {
            let values = column(self.body, row, index);
            if !is_uniform(&values) {
                let known = self.body.phis(join).find(|&phi| self.body.operands(phi) == &values[..]);
                let ty = self.body.type_of(m, values[0]);
                let phi = known.unwrap_or_else(|| self.body.add_phi(join, ty, &values));
                self.body.set_operand(kept, index, phi.into());
            }
        }
        let phis: SmallVec<[Inst; 2]> = self.body.users(kept).collect();
        self.body.move_before(kept, self.body.first_non_phi(join));
        row[1..].iter().for_each(|&other| merge(m, self.body, kept, other));
        phis.into_iter().for_each(|phi| self.body.replace(phi, kept.into()));
    }
}
