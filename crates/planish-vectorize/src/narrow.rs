//! Computing integers in narrower lanes than the source does, so that more fit in a register.
//!
//! A narrowed node holds the low bits of its true value. It is wide enough either for all the bits that its users
//! read, or for its whole range, in which case extending it gives the true value back.

use planish_analysis::value_facts::{Range, ValueFacts};
use planish_induction::Reading;
use planish_ir::{Flags, Int, Intrinsic, Opcode, SecondaryMap, Type};
use smallvec::SmallVec;

use crate::graph::{Graph, Kind, NodeId};
use crate::lane_op::{Action, LaneOp};

const WIDTHS: [u32; 4] = [8, 16, 32, 64];

#[derive(Clone, Copy, Default)]
struct Facts {
    /// `None` for anything but an integer of a byte or more.
    range: Option<Range>,
    /// The width that holds the whole value and needs no operand to be truncated.
    natural: u32,
    /// The most bits that a user reads.
    wanted: u32,
    /// How an operation is done, if not as it was.
    choice: Option<Choice>,
}

#[derive(Clone, Copy)]
struct Choice {
    op: LaneOp,
    /// The width of the integer operands, and of an integer result.
    width: u32,
}

struct Narrower<'a, 'm, S> {
    graph: &'a mut Graph<'m, S>,
    facts: SecondaryMap<NodeId, Facts>,
    narrowed: SecondaryMap<NodeId, Option<NodeId>>,
}

/// Gives the special nodes among `live`, which must hold all their operands too, operands that are computed narrowly.
pub fn narrow<S>(graph: &mut Graph<'_, S>, known: ValueFacts<'_>, live: &[NodeId]) {
    if !live.iter().any(|&id| graph.as_op(id).is_some_and(LaneOp::is_resize)) {
        return;
    }
    let mut order = live.to_vec();
    order.sort_unstable();
    let mut narrower = Narrower { graph, facts: SecondaryMap::new(), narrowed: SecondaryMap::new() };
    order.iter().for_each(|&id| narrower.measure(known, id));
    let (ops, others): (Vec<NodeId>, Vec<NodeId>) = order.iter().partition(|&&id| narrower.graph.as_op(id).is_some());
    others.iter().chain(ops.iter().rev()).for_each(|&id| narrower.choose(id));
    ops.iter().for_each(|&id| narrower.rebuild(id));
    for id in others {
        narrower.graph[id].operands = narrower.operands_at(id, u32::MAX);
    }
}

fn fits(range: Range, width: u32, signed: bool) -> bool {
    width >= range.width() || Range::full(width).resize(range.width(), signed).includes(range)
}

fn lane_width(bits: u32) -> u32 {
    bits.next_power_of_two().max(WIDTHS[0])
}

/// For an operation that reads its operands whole: whether it reads them as signed, and its like that does not.
fn signedness(action: Action) -> Option<(bool, Option<Action>)> {
    use {Action::*, Intrinsic::*, Opcode::*};
    Some(match action {
        Compare(predicate) if predicate.is_equality() => (true, Some(action)),
        Compare(predicate) if predicate.is_signed() => (true, Some(Compare(predicate.flip_signedness()))),
        Compare(predicate) if predicate.is_unsigned() => (false, Some(action)),
        Builtin(UMin | UMax | USubSat) | Plain(UDiv | URem) => (false, Some(action)),
        Builtin(SMin) => (true, Some(Builtin(UMin))),
        Builtin(SMax) => (true, Some(Builtin(UMax))),
        Plain(SDiv) => (true, Some(Plain(UDiv))),
        Plain(SRem) => (true, Some(Plain(URem))),
        Builtin(Abs) => (true, None),
        _ => return None,
    })
}

impl<S> Narrower<'_, '_, S> {
    fn width(&self, id: NodeId) -> Option<u32> {
        self.graph[id].ty.int_width().filter(|width| WIDTHS.contains(width))
    }

    /// Finds a node's range and natural width from those of its operands.
    fn measure(&mut self, known: ValueFacts<'_>, id: NodeId) {
        let (Some(width), node) = (self.width(id), &self.graph[id]) else { return };
        let (range, floor) = match &node.kind {
            &Kind::Op(op) => {
                let naturals = node.operands.iter().map(|&operand| self.facts[operand].natural);
                (self.range_of(op, &node.operands, width), naturals.max().unwrap_or_default())
            }
            &Kind::Scalar(value) => (known.range(value), 0),
            Kind::Constants(values) => {
                let ranges = values.iter().map(|&value| known.range(value).unwrap_or(Range::full(width)));
                (ranges.reduce(Range::union), 0)
            }
            Kind::Special(_) => (None, width),
        };
        let range = range.unwrap_or(Range::full(width));
        if let Some((operands, choice)) = self.saturation(id, width) {
            self.graph[id].operands = operands[..].into();
            self.facts[id] = Facts { range: Some(range), natural: choice.width, wanted: 0, choice: Some(choice) };
            return;
        }
        let holds = |&bits: &u32| bits >= floor && (fits(range, bits, false) || fits(range, bits, true));
        let natural = WIDTHS.into_iter().find(holds).map_or(width, |bits| bits.min(width));
        self.facts[id] = Facts { range: Some(range), natural, ..Facts::default() };
    }

    /// The operands of a sum or difference that a node clamps to the limits of a narrower type, and how to do both at once.
    fn saturation(&self, id: NodeId, full: u32) -> Option<([NodeId; 2], Choice)> {
        use Intrinsic::*;
        let is_non_negative = |id: NodeId| self.facts[id].range.is_some_and(Range::is_non_negative);
        let (mut inner, mut limits) = (id, (i128::MIN, i128::MAX));
        while let Some(Action::Builtin(which @ (SMin | SMax | UMin))) = self.graph.as_op(inner).map(|op| op.action) {
            let [value, limit] = self.graph[inner].operands[..].try_into().ok()?;
            let is_signed = which != UMin || (is_non_negative(value) && is_non_negative(limit));
            let limit = self.graph.as_int(limit).filter(|_| is_signed && self.facts[inner].choice.is_none())?.signed();
            limits = if which == SMax { (limits.0.max(limit), limits.1) } else { (limits.0, limits.1.min(limit)) };
            inner = value;
        }
        let op = self.graph.as_op(inner).filter(|op| inner != id && (op.is(Opcode::Add) || op.is(Opcode::Sub)))?;
        let operands: [NodeId; 2] = self.graph[inner].operands[..].try_into().ok()?;
        let (least, greatest) = self.facts[inner].range?.bounds(true);
        let clipped = |(low, high): (i128, i128)| (low.max(least.signed()), high.min(greatest.signed()));
        let kinds = [(8, true), (8, false), (16, true), (16, false)];
        let (width, signed) = kinds.into_iter().find(|&(width, signed)| {
            let is_small = |&it: &NodeId| {
                self.facts[it].natural <= width && self.facts[it].range.is_some_and(|it| fits(it, width, signed))
            };
            width < full
                && operands.iter().all(is_small)
                && clipped(limits) == clipped(Reading::signed_if(signed).limits(width))
        })?;
        let intrinsic = [[USubSat, UAddSat], [SSubSat, SAddSat]][usize::from(signed)][usize::from(op.is(Opcode::Add))];
        (clipped(limits).0 <= clipped(limits).1)
            .then_some((operands, Choice { op: Action::Builtin(intrinsic).into(), width }))
    }

    fn range_of(&self, op: LaneOp, operands: &[NodeId], width: u32) -> Option<Range> {
        use {Action::*, Intrinsic::*};
        let range = |index: usize| self.facts[operands[index]].range;
        Some(match op.action {
            Plain(opcode) if opcode.is_binary() => range(0)?.binary(opcode, op.flags, range(1)?),
            Plain(opcode) if op.is_resize() => {
                let source = range(0).unwrap_or(Range::full(self.graph[operands[0]].ty.int_width()?));
                source.resize(width, opcode == Opcode::SExt)
            }
            Plain(Opcode::Select) => range(1)?.union(range(2)?),
            Builtin(which @ (SMin | SMax | UMin | UMax)) => range(0)?.extreme(which, range(1)?)?,
            Builtin(USubSat) => Range::inclusive(Int::zero(width), range(0)?.bounds(false).1),
            Builtin(Abs) => {
                let (low, high) = range(0)?.bounds(true);
                let largest = low.signed().unsigned_abs().max(high.signed().unsigned_abs());
                Range::inclusive(Int::zero(width), Int::new(width, largest))
            }
            _ => return None,
        })
    }

    /// Whether saturating arithmetic has taken the place of all an operation's users.
    fn is_unused(&self, id: NodeId) -> bool {
        self.graph.as_op(id).is_some() && self.width(id).is_some() && self.facts[id].wanted == 0
    }

    /// Settles how a node is computed, now that all its users have said what they read, and tells its operands.
    fn choose(&mut self, id: NodeId) {
        if self.is_unused(id) {
            return;
        }
        let choice = self.facts[id].choice.or_else(|| self.choice_for(id, self.graph.as_op(id)?));
        self.facts[id].choice = choice;
        for &operand in &self.graph[id].operands {
            let full = self.width(operand).unwrap_or_default();
            let wanted = &mut self.facts[operand].wanted;
            *wanted = choice.map_or(full, |choice| choice.width.min(full)).max(*wanted);
        }
    }

    fn choice_for(&self, id: NodeId, op: LaneOp) -> Option<Choice> {
        use {Action::*, Opcode::*};
        let (operands, facts) = (&self.graph[id].operands, self.facts[id]);
        let full = self.width(if matches!(op.action, Compare(_)) { operands[0] } else { id })?;
        let amount = || self.graph.as_int(operands[1])?.to_u64().filter(|&bits| bits < full.into()).map(|it| it as u32);
        let least = facts.natural.min(facts.wanted);
        let (action, width) = match op.action {
            _ if op.is_resize() => return Some(Choice { op: op.with_flags(Flags::empty()), width: least }),
            Plain(Add | Sub | Mul | And | Or | Xor | Select) => (op.action, least),
            Plain(Shl) => (op.action, least.max(lane_width(amount()? + 1))),
            Plain(LShr | AShr) => {
                let source = self.facts[operands[0]];
                let (range, whole) = (source.range?, source.natural.max(lane_width(amount()? + 1)));
                match lane_width(facts.wanted + amount()?) {
                    enough if enough >= whole && fits(range, whole, false) && whole < full => (Plain(LShr), whole),
                    enough if enough >= whole && op.is(AShr) => (op.action, whole),
                    enough => (Plain(LShr), enough),
                }
            }
            _ if op.is_division() && self.graph.as_int(operands[1]).is_none_or(|int| int.signed() <= 0) => return None,
            _ => self.whole_operands_choice(op.action, operands)?,
        };
        (width < full).then_some(Choice { op: action.into(), width })
    }

    fn whole_operands_choice(&self, action: Action, operands: &[NodeId]) -> Option<(Action, u32)> {
        let (is_signed, unsigned) = signedness(action)?;
        let floor = operands.iter().map(|&operand| self.facts[operand].natural).max()?;
        let all_fit = |width, signed| {
            operands.iter().all(|&operand| self.facts[operand].range.is_some_and(|range| fits(range, width, signed)))
        };
        WIDTHS.into_iter().filter(|&width| width >= floor).find_map(|width| {
            let signed = Some(action).filter(|_| is_signed && all_fit(width, true));
            Some((signed.or(unsigned.filter(|_| all_fit(width, false)))?, width))
        })
    }

    /// The operands of a node, the integers among them in at most `width` bits.
    fn operands_at(&mut self, id: NodeId, width: u32) -> SmallVec<[NodeId; 3]> {
        self.graph.origin = self.graph[id].origin;
        let operands = self.graph[id].operands.clone();
        let convert = |operand: NodeId| {
            let current = self.narrowed[operand].unwrap_or(operand);
            let Some((range, held)) = self.facts[operand].range.zip(self.width(current)) else { return current };
            let extension = if fits(range, held, false) { Opcode::ZExt } else { Opcode::SExt };
            self.graph.resize(extension, current, Type::int(width.min(range.width())))
        };
        operands.into_iter().map(convert).collect()
    }

    fn rebuild(&mut self, id: NodeId) {
        let (Some(op), ty) = (self.graph.as_op(id).filter(|_| !self.is_unused(id)), self.graph[id].ty) else { return };
        let Choice { op, width } = self.facts[id].choice.unwrap_or(Choice { op, width: u32::MAX });
        let ty = self.width(id).map_or(ty, |full| Type::int(full.min(width)));
        let operands = self.operands_at(id, width);
        self.narrowed[id] = Some(match op.action {
            Action::Plain(opcode) if op.is_resize() => self.graph.resize(opcode, operands[0], ty),
            _ => self.graph.op(op, ty, &operands),
        });
    }
}
