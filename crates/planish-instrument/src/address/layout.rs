//! Where guarded variables lie in their frame. The order and the gaps are clang's, since they decide how far an overflow
//! can go and still be seen, and what it is called.

use std::cmp::Reverse;

use planish_analysis::FunctionView;
use planish_ir::{Align, Inst};

use super::shadow::{BETWEEN_VARIABLES, GRANULE, LEFT_OF_FRAME, OUT_OF_SCOPE, RIGHT_OF_FRAME, Stripe};
use super::variables::Variable;

/// The bytes at the start of a frame in which the runtime finds its description. A frame's size is a multiple of it.
const HEADER: u64 = 32;
const MIN_ALIGN: u64 = 16;

pub struct Layout {
    /// The variables with their offsets, in rising order.
    pub slots: Vec<(Variable, u64)>,
    pub size: u64,
    pub align: Align,
}

/// The least room that a variable and the poisoned bytes after it take.
fn padded(size: u64) -> u64 {
    match size {
        0..=4 => 16,
        5..=16 => 32,
        17..=128 => size + 32,
        129..=512 => size + 64,
        513..=4096 => size + 128,
        _ => size + 256,
    }
}

impl Variable {
    /// Its shadow while it may be used, or else while it is out of scope.
    pub fn stripes(&self, is_alive: bool) -> [Stripe; 2] {
        let dead = [Stripe::new(OUT_OF_SCOPE, self.size.div_ceil(GRANULE)), Stripe::new(0, 0)];
        if is_alive { Stripe::usable(self.size) } else { dead }
    }
}

impl Layout {
    pub fn new(mut variables: Vec<Variable>) -> Layout {
        let align_of = |variable: &Variable| variable.align.bytes().max(MIN_ALIGN);
        variables.sort_by_key(|variable| Reverse(align_of(variable)));
        let align = Align::covering(variables.first().map_or(MIN_ALIGN, align_of));
        let (mut end, mut slots) = (HEADER, Vec::new());
        for variable in variables {
            let offset = end.next_multiple_of(align_of(&variable));
            end = offset + padded(variable.size);
            slots.push((variable, offset));
        }
        Layout { slots, size: end.next_multiple_of(HEADER), align }
    }

    /// The shadow of the whole frame on entry, when its shadow was clear before.
    pub fn stripes(&self) -> Vec<Stripe> {
        let (mut stripes, mut end) = (Vec::new(), 0);
        for (variable, offset) in &self.slots {
            stripes.push(Stripe::new(if end == 0 { LEFT_OF_FRAME } else { BETWEEN_VARIABLES }, offset / GRANULE - end));
            stripes.extend(variable.stripes(!variable.is_scoped));
            end = (offset + variable.size).div_ceil(GRANULE);
        }
        stripes.push(Stripe::new(RIGHT_OF_FRAME, self.size / GRANULE - end));
        stripes.iter_mut().for_each(|stripe| stripe.is_there = stripe.byte == 0);
        stripes
    }

    /// What the runtime prints in a report: the number of variables, and each one's offset, size and name.
    pub fn description(&self, f: FunctionView<'_>) -> Vec<u8> {
        let mut text = self.slots.len().to_string().into_bytes();
        for (variable, offset) in &self.slots {
            let mut name = f.module.bytes(f.body.name(variable.root)).to_vec();
            name.extend(line_of(f, variable.root).map(|line| format!(":{line}")).unwrap_or_default().bytes());
            text.extend(format!(" {offset} {} {} ", variable.size, name.len()).bytes().chain(name));
        }
        text
    }
}

/// The line at which a variable of this very function comes into scope.
fn line_of(f: FunctionView<'_>, variable: Inst) -> Option<u32> {
    let markers = f.body.users(variable).filter(|&user| f.lifetime_marker(user).is_some());
    let locations = markers.filter_map(|marker| f.body.location(marker)).map(|id| f.body.locations()[id]);
    locations.filter(|location| location.inlined_at.is_null() && location.line > 0).map(|location| location.line).min()
}
