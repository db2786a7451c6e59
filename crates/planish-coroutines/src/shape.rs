//! The instructions that make a function a coroutine.

use planish_ir::{Body, Dominators, Inst, Intrinsic, Module, Opcode, Value};

use crate::{Refusal, coroutine_calls};

/// The operands of a call of `llvm.coro.id`.
pub(crate) mod id_operand {
    pub const ALIGN: usize = 1;
    pub const PROMISE: usize = 2;
    pub const RESUMERS: usize = 4;
}

/// A point at which the coroutine may stop.
#[derive(Clone, Copy)]
pub(crate) struct Suspension {
    pub call: Inst,
    /// From here on another thread may resume it. It is `call` if there is no `llvm.coro.save`.
    pub save: Inst,
    pub is_final: bool,
}

pub(crate) struct Shape {
    pub id: Inst,
    pub begin: Inst,
    pub promise: Option<Inst>,
    pub suspensions: Vec<Suspension>,
}

/// Whether a call of `llvm.coro.id` is this function's own, and did not come with the ramp of another.
pub(crate) fn is_unsplit_id(m: &Module, body: &Body, inst: Inst) -> bool {
    use Intrinsic::*;
    match body.intrinsic(m, inst) {
        Some(CoroId) => body.operand(inst, id_operand::RESUMERS).is_zero(),
        other => matches!(other, Some(CoroIdRetcon | CoroIdRetconOnce | CoroIdAsync)),
    }
}

/// The calls of one intrinsic that use `inst`.
pub(crate) fn users_calling(m: &Module, body: &Body, inst: Inst, intrinsic: Intrinsic) -> Vec<Inst> {
    body.users(inst).filter(|&user| body.intrinsic(m, user) == Some(intrinsic)).collect()
}

/// Older releases of clang hand `llvm.coro.id` a cast of the promise, which does nothing.
pub(crate) fn name_promise_directly(m: &Module, body: &mut Body) {
    for (id, _) in coroutine_calls(m, body).into_iter().filter(|call| call.1 == Intrinsic::CoroId) {
        if let Some(cast) = body.defined_by(body.operand(id, id_operand::PROMISE), Opcode::BitCast) {
            body.replace(cast, body.operand(cast, 0));
        }
    }
}

impl Shape {
    /// `None` if the coroutine can never begin.
    pub fn find(m: &Module, body: &Body) -> Result<Option<Shape>, Refusal> {
        use Intrinsic::*;
        let (mut begins, mut suspensions) = (Vec::new(), Vec::new());
        for (call, intrinsic) in coroutine_calls(m, body) {
            let id = || body.operand(call, 1).as_inst().filter(|&id| is_unsplit_id(m, body, id));
            match intrinsic {
                CoroIdRetcon | CoroIdRetconOnce | CoroSuspendRetcon => {
                    return Err("it has the returned-continuation ABI");
                }
                CoroIdAsync | CoroSuspendAsync | CoroEndAsync => return Err("it has the async ABI"),
                CoroBeginCustomAbi => return Err("it has a custom ABI"),
                CoroAllocaAlloc => return Err("it calls llvm.coro.alloca.alloc"),
                CoroBegin => begins.extend(id().map(|id| (id, call))),
                CoroSuspend => suspensions.push(Suspension::of(m, body, call)?),
                _ => {}
            }
        }
        let (id, begin) = match begins[..] {
            [] if suspensions.is_empty() => return Ok(None),
            [only] => only,
            _ => return Err("it does not call llvm.coro.begin exactly once"),
        };
        let promise = body.operand(id, id_operand::PROMISE);
        let promise = match body.defined_by(promise, Opcode::Alloca) {
            None if !promise.is_zero() => return Err("its promise is not an alloca"),
            alloca => alloca,
        };
        let dominators = Dominators::new(body);
        if !suspensions.iter().all(|it| dominators.is_available_at(body, begin.into(), it.save)) {
            return Err("it may suspend before llvm.coro.begin");
        }
        if body.blocks().any(|block| body.label(block).is_some()) {
            return Err("it takes the address of a block");
        }
        Ok(Some(Shape { id, begin, promise, suspensions }))
    }
}

impl Suspension {
    fn of(m: &Module, body: &Body, call: Inst) -> Result<Suspension, Refusal> {
        let save = body.operand(call, 1).as_inst().filter(|&save| body.intrinsic(m, save) == Some(Intrinsic::CoroSave));
        if save.is_some_and(|save| !body.has_one_use(save)) {
            return Err("two of its suspensions share a call of llvm.coro.save");
        }
        Ok(Suspension { call, save: save.unwrap_or(call), is_final: body.operand(call, 2) == Value::TRUE })
    }
}
