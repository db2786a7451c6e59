//! Intrinsics that concern the frame or the control flow of the function that calls them.

use planish_ir::{AttrKind, Block, Body, Inst, Intrinsic, Module, Opcode, Position, Type, Value};

use super::Site;
use crate::calling_conv::ANY_REG;
use crate::function::{BodyChecker, bundles};
use crate::report::{Locate, Verdict};

pub(super) fn check(checker: &mut BodyChecker<'_, '_>, site: Site<'_>, intrinsic: Intrinsic) -> Verdict {
    use Intrinsic::*;
    let Site { m, body, inst, arguments, result, .. } = site;
    let alloca = |value| body.defined_by(checker.strip_casts(value), Opcode::Alloca);
    let global = |value| checker.strip_casts(value).as_global();
    match intrinsic {
        VaStart => ensure!(checker.signature.variadic, "only a variadic function can call it"),
        StackProtector => ensure!(alloca(arguments[1]).is_some(), "argument 1 must be an alloca"),
        InitTrampoline => {
            ensure!(
                global(arguments[1]).is_some_and(|id| m.global(id).function().is_some()),
                "argument 1 must be a function"
            );
        }
        GetDynamicAreaOffset => {
            let width = m.data_layout().pointer_width(m.data_layout().alloca_address_space);
            ensure!(result == Type::int(width), "it must give an integer as wide as a pointer to the stack");
        }
        LocalEscape => {
            ensure!(body.block_of(inst) == Block::ENTRY, "it must be in the entry block");
            let is_static = |slot| body.block_of(slot) == Block::ENTRY && m.as_int(body.operand(slot, 0)).is_some();
            let escapes = |&value: &Value| value.is_zero() || alloca(value).is_some_and(is_static);
            ensure!(arguments.iter().all(escapes), "its arguments must be static allocas");
            ensure!(!std::mem::replace(&mut checker.met.local_escape, true), "a function can call it only once");
        }
        LocalRecover => {
            let parent =
                global(arguments[0]).filter(|&id| m.global(id).function().is_some() && !m.global(id).is_declaration());
            let parent = m.body(require!(parent, "argument 0 must be a function defined in this module"));
            let has_escaped = parent.is_none_or(|parent| site.number(2) < escaped_count(m, parent));
            ensure!(has_escaped, "the function named lets no alloca with this index escape");
        }
        EhExceptioncode | EhExceptionpointer => {
            ensure!(body.defined_by(arguments[0], Opcode::CatchPad).is_some(), "its argument must be a catchpad");
        }
        CoroId if !checker.strip_casts(arguments[3]).is_zero() => {
            let variable = global(arguments[3]).filter(|&id| m.global(id).variable().is_some_and(|v| v.is_constant));
            let info = variable.and_then(|id| m.definitive_initializer(id));
            ensure!(
                info.is_some_and(|info| m.constant_type(info).is_aggregate()),
                "argument 3 must be null or a constant aggregate"
            );
        }
        Patchpoint if site.call.site.calling_conv == ANY_REG => {
            ensure!(!result.is_aggregate(), "with `anyregcc`, it cannot give an aggregate")
        }
        Guard | Deoptimize => check_deoptimization(checker.signature.result, site, intrinsic)?,
        CallBrLandingPad => check_callbr_landing(site)?,
        CallPreallocatedSetup => check_preallocation(site)?,
        CallPreallocatedArg | CallPreallocatedTeardown => {
            let source = arguments[0].as_inst().and_then(|token| body.intrinsic(m, token));
            ensure!(source == Some(CallPreallocatedSetup), "its token must come from llvm.call.preallocated.setup");
            ensure!(
                intrinsic != CallPreallocatedArg || site.call.has(AttrKind::Preallocated),
                "the call must be `preallocated`"
            );
        }
        _ => {}
    }
    Ok(())
}

fn escaped_count(m: &Module, body: &Body) -> u64 {
    let escape = body.insts(Block::ENTRY).find(|&inst| body.intrinsic(m, inst) == Some(Intrinsic::LocalEscape));
    escape.map_or(0, |escape| body.operands(escape).len() as u64 - 1)
}

fn check_deoptimization(returned: Type, site: Site<'_>, intrinsic: Intrinsic) -> Verdict {
    let Site { m, body, inst, call, result, .. } = site;
    ensure!(bundles::find(m, call, "deopt").is_some(), "it needs a \"deopt\" bundle");
    if intrinsic == Intrinsic::Deoptimize {
        ensure!(result == returned, "it must give the type that its caller returns");
        let returns_result =
            |next| body.opcode(next) == Opcode::Ret && body.operands(next).iter().all(|&value| value == inst);
        ensure!(body.next_inst(inst).is_some_and(returns_result), "it must be followed by a `ret` of its result");
    }
    Ok(())
}

fn check_callbr_landing(Site { body, inst, arguments, .. }: Site<'_>) -> Verdict {
    let branch = require!(body.defined_by(arguments[0], Opcode::CallBr), "its argument must be a `callbr`");
    let edges = body.predecessors(body.block_of(inst));
    let is_indirect_target =
        edges.iter().all(|edge| edge.block == body.block_of(branch)) && edges.iter().any(|edge| edge.index > 0);
    ensure!(is_indirect_target, "its block must be reached only as an indirect target of that `callbr`");
    ensure!(body.prev_inst(inst).is_none(), "it must be the first instruction of its block");
    Ok(())
}

fn check_preallocation(site: Site<'_>) -> Verdict {
    let mut has_call = false;
    site.body.users(site.inst).try_for_each(|user| check_preallocation_use(site, user, &mut has_call).at_inst(user))
}

fn check_preallocation_use(site: Site<'_>, user: Inst, has_call: &mut bool) -> Verdict {
    let (m, count) = (site.m, site.number(0));
    let call = require!(site.body.call(m, user), "only calls can use its token");
    match call.intrinsic() {
        Some(Intrinsic::CallPreallocatedTeardown) => {}
        Some(Intrinsic::CallPreallocatedArg) => {
            let index = call.arguments().get(1).and_then(|&index| m.as_u64(index));
            ensure!(index.is_some_and(|index| index < count), "it sets up only {count} arguments");
        }
        _ => {
            ensure!(!std::mem::replace(has_call, true), "only one call can use the arguments that it sets up");
            let is_bundled = bundles::find(m, &call, "preallocated").is_some_and(|inputs| inputs == [site.inst]);
            ensure!(is_bundled, "a call must take its token in a \"preallocated\" bundle");
            let positions = (0..call.arguments().len()).map(Position::Param);
            let passed = positions.filter(|&position| call.kinds(position).has(AttrKind::Preallocated)).count() as u64;
            ensure!(
                passed == count && count > 0,
                "it sets up {count} arguments, but the call has {passed} `preallocated` ones"
            );
        }
    }
    Ok(())
}
