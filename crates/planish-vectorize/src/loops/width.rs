//! Choosing the number of lanes.
//!
//! There is no separate interleaving. A vector that fills several registers is split by `llc` into just the independent
//! chains that interleaving would give, and is less IR.

use super::carried::FLOAT_ORDER;
use super::dependence::MAX_LANES;
use super::plan::Refusal;
use super::price::Pricer;

/// The most registers that one value may take.
const MAX_PARTS: u32 = 8;
/// Doubling the lanes makes more code and longer remainders, so it must save this many percent.
const MIN_GAIN_OF_DOUBLING: u64 = 5;
/// The costs are rough, so vectorising must save this many percent.
const MIN_GAIN: u64 = 10;
/// A loop with this many lanes leaves its remainder to a vector loop with a quarter as many, up to a limit.
const EPILOGUE_LANES: u32 = 16;
const MAX_EPILOGUE_LANES: u32 = 8;
/// A loop that is known to run fewer times than this, but not how often, is left alone.
const MIN_TRIP_COUNT: u64 = 12;
/// The number of iterations that is assumed when it is unknown.
const USUAL_TRIP_COUNT: u64 = 4096;

#[derive(Clone, Copy, Debug)]
pub struct Width {
    pub lanes: u32,
    /// The lanes of a second vector loop, for the remainder of the first.
    pub epilogue: Option<u32>,
    /// With fewer iterations than this, only the scalar loop runs.
    pub threshold: u64,
    /// Whether it is more than twice as fast as the scalar loop.
    pub halves_cost: bool,
}

/// What the source asks for, or how the function is to be optimised.
#[derive(Clone, Copy, Default)]
pub struct Wishes {
    pub is_forced: bool,
    pub lanes: Option<u32>,
    pub interleaving: Option<u32>,
    pub is_for_size: bool,
}

impl Pricer<'_> {
    fn is_profitable(&self, lanes: u32) -> bool {
        u64::from(self.iteration(lanes)) * 100 < u64::from(self.scalar * lanes) * (100 - MIN_GAIN)
    }

    fn epilogue(&self, lanes: u32, remainder: Option<u64>) -> Option<u32> {
        let fewer = Some((lanes / 4).min(MAX_EPILOGUE_LANES)).filter(|_| lanes >= EPILOGUE_LANES)?;
        (self.plan.stop.is_none() && remainder.is_none_or(|count| count >= fewer.into()) && self.is_profitable(fewer))
            .then_some(fewer)
    }

    /// How many iterations the vector loops are given, if that is known.
    fn known_count(&self) -> Option<u64> {
        let is_finished = self.plan.outputs.is_some() && self.plan.shape.other_counts.is_empty();
        Some(self.plan.shape.trip_count? - u64::from(!is_finished))
    }

    /// The cost of all iterations with this many lanes.
    fn total(&self, lanes: u32) -> u64 {
        let count = self.known_count().filter(|&count| count < USUAL_TRIP_COUNT).unwrap_or(USUAL_TRIP_COUNT);
        let (main, left) = self.vector_loop(lanes, count);
        let (second, left) = self.epilogue(lanes, Some(left)).map_or((0, left), |fewer| self.vector_loop(fewer, left));
        main + second + left * u64::from(self.scalar)
    }

    /// The most lanes that are worth trying.
    fn widest(&self, wishes: Wishes) -> u32 {
        let stores = self.plan.accesses.iter().filter(|access| access.is_store && access.stride() != Some(0));
        let ids = self.vectors().chain(stores.clone().map(|access| access.node));
        let sizes = ids.map(|id| self.target.bits(self.register_type(id)) * self.forms.multiples[id]);
        let (narrowest, widest) = (sizes.clone().min().unwrap_or(64), sizes.max().unwrap_or(64));
        let usual = if self.target.register_bits > 128 { 4 } else { 2 };
        let registers = wishes.interleaving.unwrap_or(if wishes.is_for_size { 1 } else { usual });
        let lanes = |registers: u32, bits: u32| registers * self.target.register_bits / bits;
        // Without stores, the only limit to speed is how long each sum waits for the one before.
        let filled = lanes(if stores.count() == 0 { registers } else { 1 }, narrowest);
        filled.max(lanes(registers, widest)).min(lanes(MAX_PARTS, widest))
    }

    /// How many iterations pay for the checks.
    fn break_even(&self, lanes: u32) -> u64 {
        let checks: u64 = self.dependences.checks.iter().map(|check| if check.pairs.is_empty() { 4 } else { 2 }).sum();
        let saving = (self.scalar * lanes).saturating_sub(self.iteration(lanes)).max(1);
        (checks * u64::from(lanes)).div_ceil(saving.into())
    }

    pub fn choose(&self, wishes: Wishes) -> Result<Width, Refusal> {
        let shape = &self.plan.shape;
        let is_for_size = wishes.is_for_size && !wishes.is_forced;
        let has_checks = !self.dependences.checks.is_empty() || self.plan.has_assumptions();
        let most = self.known_count().unwrap_or(shape.max_trip_count).min(self.dependences.max_lanes.into()) as u32;
        if most < 2 || (shape.trip_count.is_none() && shape.max_trip_count < MIN_TRIP_COUNT && !wishes.is_forced) {
            return Err("it has too few iterations");
        } else if let Some(lanes) = wishes.lanes {
            let lanes = 1 << (lanes * wishes.interleaving.unwrap_or(1)).min(most).ilog2();
            return Ok(Width { lanes, epilogue: None, threshold: lanes.into(), halves_cost: true });
        }
        let divides = |lanes: u32| {
            self.known_count() == shape.trip_count && shape.trip_count.is_some_and(|it| it % u64::from(lanes) == 0)
        };
        let candidates = (1..=most.min(self.widest(wishes)).clamp(2, MAX_LANES).ilog2()).map(|log2| 1 << log2);
        let mut candidates = candidates.filter(|&lanes| !is_for_size || (!has_checks && divides(lanes))).peekable();
        candidates.peek().ok_or("it would grow, and the function is optimised for size")?;
        let priced =
            candidates.filter(|&lanes| wishes.is_forced || self.is_profitable(lanes)).map(|it| (it, self.total(it)));
        let best =
            priced.reduce(|best, next| if next.1 * 100 < best.1 * (100 - MIN_GAIN_OF_DOUBLING) { next } else { best });
        let (lanes, _) = best.ok_or(if self.sums_in_order() { FLOAT_ORDER } else { "it would be no faster" })?;

        let epilogue = self.epilogue(lanes, self.known_count().map(|count| count % u64::from(lanes)));
        let break_even = if wishes.is_forced { 0 } else { self.break_even(lanes) };
        if break_even > shape.max_trip_count {
            return Err("checking its pointers for overlap would cost more than it saves");
        }
        Ok(Width {
            lanes,
            epilogue,
            threshold: break_even.max(epilogue.unwrap_or(lanes).into()),
            halves_cost: 2 * self.iteration(lanes) < self.scalar * lanes,
        })
    }
}
