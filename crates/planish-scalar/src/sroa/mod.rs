//! Scalar replacement of aggregates: local variables leave memory and become SSA values.
//!
//! An alloca whose address goes nowhere else is cut into *pieces* along the edges of its accesses, and each piece that
//! can be read and written as one type is promoted. Promotion can reveal more such allocas, whose addresses were kept in
//! promoted ones, so the two steps alternate.

mod aggregates;
mod debug;
mod frontiers;
mod phis;
mod pieces;
mod promote;
mod rewrite;
mod slices;
mod speculate;

use std::collections::VecDeque;

use planish_ir::{Block, Inst, Opcode};
use planish_pass::FunctionContext;
use rustc_hash::FxHashSet;

use debug::Homes;
use pieces::{Pieces, Untyped};
use promote::{Promoter, promotable_type};
use rewrite::Rewriter;
use slices::{Obstacle, Slices};

/// Each round strips one level of pointers to locals.
const MAX_ROUNDS: usize = 16;
/// How often the users of one alloca are rewritten in a row to get them out of the way.
const MAX_PREPARATIONS: usize = 4;

/// Splits allocas into scalars and promotes them.
pub fn sroa(cx: &mut FunctionContext<'_>) {
    with_allocas(cx, |cx, engine| {
        for _ in 0..MAX_ROUNDS {
            engine.pick_promotable(cx, false);
            // Copies between allocas pass types on, so it pays to wait until more of them can be split at once.
            if !engine.allocas.iter().any(|&alloca| engine.is_kept_in_promotable(cx, alloca)) {
                engine.split_all(cx);
            }
            if !engine.promoter.run(cx, &mut engine.homes) || engine.allocas.is_empty() {
                break;
            }
        }
    });
}

/// Promotes the allocas that are only ever loaded and stored whole, and splits none.
pub fn mem2reg(cx: &mut FunctionContext<'_>) {
    with_allocas(cx, |cx, engine| {
        for _ in 0..MAX_ROUNDS {
            engine.pick_promotable(cx, true);
            if !engine.promoter.run(cx, &mut engine.homes) {
                break;
            }
        }
    });
}

fn with_allocas(cx: &mut FunctionContext<'_>, work: impl FnOnce(&mut FunctionContext<'_>, &mut Engine)) {
    if !cx.body.insts(Block::ENTRY).any(|inst| cx.body.opcode(inst) == Opcode::Alloca) {
        return;
    }
    cx.with_scratch(|cx, engine: &mut Engine| {
        let (f, body) = (cx.view(), &*cx.body);
        let is_candidate = |&inst: &Inst| f.is_static_alloca(inst) && !body.operation(inst).allocation().swift_error;
        engine.allocas.clear();
        engine.allocas.extend(body.insts(Block::ENTRY).filter(is_candidate));
        engine.homes.collect(cx.module, body);
        engine.promoter.forget_graph();
        work(cx, engine);
        engine.homes.finish(cx.module, cx.body);
    });
}

#[derive(Default)]
struct Engine {
    /// The allocas that are still in memory. Some may have been erased.
    allocas: Vec<Inst>,
    queue: VecDeque<Inst>,
    /// Allocas that were looked at in this round and left as they are.
    settled: FxHashSet<Inst>,
    /// Allocas that are only copied to and from. They wait for what they are copied with to give them types.
    untyped: Vec<Inst>,
    slices: Slices,
    pieces: Pieces,
    promoter: Promoter,
    homes: Homes,
}

impl Engine {
    fn pick_promotable(&mut self, cx: &FunctionContext<'_>, allows_aggregates: bool) {
        let (m, body) = (cx.module, &*cx.body);
        self.allocas.retain(|&alloca| {
            let ty = body.is_live(alloca).then(|| promotable_type(m, body, alloca));
            match ty.flatten().filter(|ty| allows_aggregates || !ty.is_aggregate()) {
                Some(ty) => self.promoter.add(alloca, ty),
                None => return ty.is_some(),
            }
            false
        });
    }

    fn split_all(&mut self, cx: &mut FunctionContext<'_>) {
        self.settled.clear();
        self.queue.extend(&self.allocas);
        loop {
            if let Some(alloca) = self.queue.pop_front() {
                self.split(cx, alloca, Untyped::Waits);
            } else if let Some(alloca) = self.untyped.pop() {
                if self.settled.remove(&alloca) {
                    self.split(cx, alloca, Untyped::BecomesInteger);
                }
            } else {
                break;
            }
        }
        self.allocas.retain(|&alloca| cx.body.is_live(alloca));
    }

    fn is_kept_in_promotable(&self, cx: &FunctionContext<'_>, alloca: Inst) -> bool {
        let body = &*cx.body;
        body.users(alloca).any(|user| body.opcode(user) == Opcode::Store && self.promoter.has(body.operand(user, 1)))
    }

    fn split(&mut self, cx: &mut FunctionContext<'_>, alloca: Inst, untyped: Untyped) {
        if !self.slice(cx, alloca) {
            return;
        }
        let is_worthwhile = self.pieces.plan(cx.module, &mut self.slices, untyped);
        if !is_worthwhile {
            self.settled.insert(alloca);
            if untyped == Untyped::Waits && self.pieces.could_become_integer() {
                self.untyped.push(alloca);
            }
            return;
        }
        for &partner in &self.slices.partners {
            if self.settled.remove(&partner) {
                self.queue.push_back(partner);
            }
        }
        self.homes.describe_unread(cx.module, cx.body, alloca, &self.slices.list, &self.pieces.list);
        Rewriter::new(cx.module, cx.body, &self.slices, &mut self.pieces.list).run();
        for piece in &self.pieces.list {
            let Some(new) = piece.alloca else { continue };
            self.homes.share(cx.module, alloca, new, piece.start..piece.end);
            if let Some(ty) = piece.register_type() {
                self.promoter.add(new, ty);
            } else {
                self.allocas.push(new);
                self.queue.push_back(new);
            }
        }
        self.homes.retire(alloca);
    }

    /// Finds the slices of an alloca, after rewriting the users that hide them. Says whether it has found them all.
    fn slice(&mut self, cx: &mut FunctionContext<'_>, alloca: Inst) -> bool {
        for _ in 0..MAX_PREPARATIONS {
            match self.slices.find(cx.view(), alloca) {
                Ok(()) => return true,
                Err(Obstacle::Escape) => break,
                Err(Obstacle::Users) if self.clear_obstacles(cx) => {}
                Err(Obstacle::Users) => break,
            }
        }
        false
    }

    fn clear_obstacles(&mut self, cx: &mut FunctionContext<'_>) -> bool {
        let f = cx.view();
        let is_choice = |inst| matches!(f.body.opcode(inst), Opcode::Phi | Opcode::Select);
        if !self.slices.obstacles.iter().all(|&inst| !is_choice(inst) || speculate::is_possible(f, inst)) {
            return false;
        }
        for &inst in &self.slices.obstacles {
            match cx.body.opcode(inst) {
                _ if !cx.body.is_live(inst) => {}
                Opcode::Phi | Opcode::Select => speculate::push_loads_through(cx.module, cx.id, cx.body, inst),
                _ => aggregates::split_access(cx.module, cx.body, inst),
            }
        }
        true
    }
}
