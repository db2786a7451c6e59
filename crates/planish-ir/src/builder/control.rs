//! Inserting code that runs under a condition.

use smallvec::SmallVec;

use crate::{Block, Body, Builder, Inst, Intrinsic, Module, Opcode, Value, no_phis};

/// The branch weights of a condition that hardly ever holds.
const RARE_WEIGHTS: [u32; 2] = [1, (1 << 20) - 1];

/// How often a condition holds.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Odds {
    /// Nothing is known.
    Unknown,
    /// Hardly ever, so that the code for it is kept out of the way.
    Rare,
}

impl Builder<'_> {
    /// Inserts what `then` builds, to run only if `condition` holds. `then` may end its block, as with `unreachable`.
    ///
    /// This splits the block, either half of which may get a new id. See [`Body::gather_allocas`] for the entry block.
    pub fn if_then(&mut self, condition: Value, odds: Odds, then: impl FnOnce(&mut Builder<'_>)) {
        let (head, join) = self.open_gap();
        let arm = self.add_arm(head, odds);
        self.fork(head, condition, odds, [arm, join]);
        self.fill_arm(arm, join, then);
    }

    /// Inserts what `then` and `otherwise` build as two alternatives, and gives their results. [`Builder::phi`] joins values.
    pub fn if_else<T, U>(
        &mut self,
        condition: Value,
        odds: Odds,
        then: impl FnOnce(&mut Builder<'_>) -> T,
        otherwise: impl FnOnce(&mut Builder<'_>) -> U,
    ) -> (T, U) {
        let (head, join) = self.open_gap();
        let second = self.add_arm(head, Odds::Unknown);
        let first = self.add_arm(head, odds);
        self.fork(head, condition, odds, [first, second]);
        (self.fill_arm(first, join, then), self.fill_arm(second, join, otherwise))
    }

    /// A phi of the builder's block, with a value for each predecessor: after [`Builder::if_else`], those of its arms.
    pub fn phi(&mut self, incoming: &[Value]) -> Value {
        self.body.add_phi(self.block, self.type_of(incoming[0]), incoming).into()
    }

    /// Gives an open block with what came before the builder's place, and an unreached one in which it goes on.
    fn open_gap(&mut self) -> (Block, Block) {
        let (head, join) = match self.next {
            Some(next) => {
                let (head, join) = self.body.split_block_evenly(next);
                self.body.remove_successors(head);
                self.body.erase(self.body.terminator(head));
                (head, join)
            }
            None => (self.block, self.body.add_block_after(self.block)),
        };
        self.block = join;
        (head, join)
    }

    fn add_arm(&mut self, head: Block, odds: Odds) -> Block {
        if odds == Odds::Rare { self.body.add_block() } else { self.body.add_block_after(head) }
    }

    fn appending_to(&mut self, block: Block) -> Builder<'_> {
        Builder { module: self.module, body: self.body, location: self.location, block, next: None }
    }

    fn fork(&mut self, head: Block, condition: Value, odds: Odds, targets: [Block; 2]) {
        let branch = self.appending_to(head).branch(condition, targets, no_phis);
        if odds == Odds::Rare {
            self.body.set_branch_weights(self.module, branch, &RARE_WEIGHTS);
        }
    }

    fn fill_arm<T>(&mut self, arm: Block, join: Block, build: impl FnOnce(&mut Builder<'_>) -> T) -> T {
        let mut inner = self.appending_to(arm);
        let result = build(&mut inner);
        let Builder { body, block, location, .. } = inner;
        if !body.last_inst(block).is_some_and(|last| body.opcode(last).is_terminator()) {
            let jump = body.append_jump(block, join, no_phis);
            body.set_location(jump, location);
        }
        result
    }
}

impl Body {
    /// Moves the entry block's allocas of constant size to its start, with the intrinsics that must be in that block, and
    /// gives the first instruction after them. The block can be split from there on without making them dynamic.
    pub fn gather_allocas(&mut self, m: &Module) -> Inst {
        let stays = |&inst: &Inst| match self.opcode(inst) {
            Opcode::Alloca => self.operand(inst, 0).is_constant() && !self.operation(inst).allocation().in_alloca,
            _ => matches!(self.intrinsic(m, inst), Some(Intrinsic::LocalEscape | Intrinsic::ConvergenceEntry)),
        };
        let first = self.insts(Block::ENTRY).find(|inst| !stays(inst)).expect("a block ends in a terminator");
        let later = std::iter::successors(Some(first), |&inst| self.next_inst(inst));
        for inst in later.filter(stays).collect::<SmallVec<[Inst; 8]>>() {
            self.move_before(inst, first);
        }
        first
    }
}
