//! `call`, `invoke` and `callbr`.

use planish_ir::{
    Align, Attr, AttrKind, AttrKinds, Call, CallSite, CallSiteId, FunctionType, Global, Inst, Intrinsic, Opcode,
    Position, TailKind, Type, Value,
};

use super::BodyChecker;
use super::head::{check_intrinsic_declaration, is_intrinsic_only};
use crate::attributes::described_parameters;
use crate::checker::Checker;
use crate::constants::{is_int_literal, keeps_address, strip_constant_casts};
use crate::report::{Locate, Verdict};
use crate::{calling_conv, inline_asm};

/// The parameter attributes that restrict the argument itself.
const ON_ARGUMENTS: AttrKinds =
    AttrKinds::of(&[AttrKind::InAlloca, AttrKind::SwiftError, AttrKind::ImmArg, AttrKind::Preallocated]);

/// How many casts are looked through to find an alloca or function. Unreachable code can hold a cycle of them.
const MAX_CASTS: usize = 256;

/// What a sound call site still asks of each call that has it.
#[derive(Clone, Copy)]
pub(crate) struct SiteTraits {
    described_parameters: u32,
    /// Whether it has one of the rare attributes or types whose rules depend on the callee or the arguments.
    is_special: bool,
}

impl Checker<'_> {
    #[inline]
    fn site_traits(&mut self, id: CallSiteId, site: &CallSite, signature: &FunctionType) -> Verdict<SiteTraits> {
        match self.sound.call_sites.get(&id) {
            Some(&traits) => Ok(traits),
            None => self.check_site(id, site, signature),
        }
    }

    fn check_site(&mut self, id: CallSiteId, site: &CallSite, signature: &FunctionType) -> Verdict<SiteTraits> {
        const SPECIAL: AttrKinds = AttrKinds::of(&[AttrKind::ElementType, AttrKind::Speculatable]);
        let (m, attrs) = (self.m, self.m.attr_data(site.attributes));
        ensure!(calling_conv::is_callable(site.calling_conv), "this calling convention cannot be used in a call");
        self.check_attributes(site.attributes, site.function_type, signature)?;
        let is_special_type = |&ty: &Type| is_intrinsic_only(m, ty) || ty.is_vector();
        let is_special = (attrs.param_kinds() | attrs.kinds(Position::Function)).has_any(ON_ARGUMENTS | SPECIAL)
            || signature.params.iter().chain([&signature.result]).any(is_special_type);
        let traits = SiteTraits { described_parameters: described_parameters(m, site.attributes) as u32, is_special };
        self.sound.call_sites.insert(id, traits);
        Ok(traits)
    }
}

impl BodyChecker<'_, '_> {
    /// `types` are those of all operands.
    pub(super) fn check_call(&mut self, inst: Inst, types: &[Type]) -> Verdict {
        let (m, body, operation) = (self.m, self.body, self.body.operation(inst));
        let site = m.call_site_data(operation.call_site());
        let signature = require!(m.signature(site.function_type), "a call must have a function type");
        let bundled = site.bundled_count();
        ensure!(types.len() > bundled && types[0].is_pointer(), "the callee must be a pointer");
        let types = &types[1..types.len() - bundled];
        check_signature(signature, operation.ty, types)?;

        let traits = self.checker.site_traits(operation.call_site(), site, signature)?;
        let (described, fixed) = (traits.described_parameters as usize, signature.params.len());
        ensure!(described <= types.len(), "an attribute follows the last argument");
        if described > fixed {
            self.checker.check_parameter_attributes(site.attributes, signature, types, fixed)?;
        }

        let call = require!(body.call(m, inst), "this is no call");
        let callee = call.callee().as_global().map(|id| m.global(id)).filter(|global| global.function().is_some());
        if traits.is_special {
            self.check_special_site(&call, callee, signature)?;
        }
        if traits.is_special || m.attr_data(call.callee_attributes).param_kinds().has_any(ON_ARGUMENTS) {
            (0..types.len().min(fixed)).try_for_each(|index| self.check_argument(inst, &call, index))?;
        }
        if !site.bundles.is_empty() {
            self.check_bundles(inst, &call)?;
        }
        if operation.tail() == TailKind::MustTail {
            self.check_musttail(inst, &call, signature)?;
        }
        self.check_callee(inst, &call, callee, types)
    }

    #[inline]
    fn check_callee(&mut self, inst: Inst, call: &Call<'_>, callee: Option<&Global>, types: &[Type]) -> Verdict {
        let is_branch = self.body.opcode(inst) == Opcode::CallBr;
        match (callee, call.inline_asm()) {
            (Some(callee), _) if callee.has_reserved_name() => {
                return self.check_reserved_callee(inst, call, callee, types);
            }
            (_, Some(asm)) => {
                ensure!(!is_branch || !asm.may_unwind, "the assembly of a `callbr` cannot unwind");
                let labels = if is_branch { self.body.successors(self.body.block_of(inst)).len() - 1 } else { 0 };
                return inline_asm::check_call(self.m, call, asm, types, labels);
            }
            _ => ensure!(!is_branch, "`callbr` needs inline assembly"),
        }
        self.check_call_has_location(inst, call).in_debug_info()
    }

    fn check_reserved_callee(&mut self, inst: Inst, call: &Call<'_>, callee: &Global, types: &[Type]) -> Verdict {
        let id = require!(call.function, "an intrinsic must be called with the type that it is declared with");
        if self.body.opcode(inst) != Opcode::Call {
            self.check_intrinsic_terminator(inst, callee)?;
        }
        let Some(intrinsic) = callee.intrinsic() else { return self.check_target_intrinsic(inst, call, callee, types) };
        if !self.checker.sound.intrinsics.contains(&id) {
            check_intrinsic_declaration(self.m, callee, intrinsic)?;
            self.checker.sound.intrinsics.insert(id);
        }
        self.check_intrinsic(inst, call, intrinsic, types).about(|| intrinsic.name())
    }

    fn check_intrinsic_terminator(&self, inst: Inst, callee: &Global) -> Verdict {
        use Intrinsic::*;
        let (name, opcode) = (self.m.text(callee.name()), self.body.opcode(inst));
        let is_allowed = match callee.intrinsic() {
            _ if opcode == Opcode::CallBr => name == "llvm.amdgcn.kill",
            Some(DoNothing | Patchpoint | PatchpointVoid | GcStatepoint | CoroResume | CoroDestroy) => true,
            Some(CoroAwaitSuspendVoid | CoroAwaitSuspendBool | CoroAwaitSuspendHandle) => true,
            Some(SehTryBegin | SehTryEnd | SehScopeBegin | SehScopeEnd) => true,
            _ => name == "llvm.wasm.throw" || name == "llvm.wasm.rethrow",
        };
        ensure!(is_allowed, "@{name} cannot be the callee of `{}`", opcode.name());
        Ok(())
    }

    fn check_special_site(&self, call: &Call<'_>, callee: Option<&Global>, signature: &FunctionType) -> Verdict {
        let (m, attrs) = (self.m, self.m.attr_data(call.site.attributes));
        let callee_attrs = m.attr_data(callee.map_or_else(Default::default, Global::attributes));
        ensure!(
            !attrs.has(AttrKind::Speculatable) || callee_attrs.has(AttrKind::Speculatable),
            "a call can be `speculatable` only if its callee is"
        );
        ensure!(
            !attrs.has(AttrKind::Preallocated) || call.intrinsic() == Some(Intrinsic::CallPreallocatedArg),
            "only a call of llvm.call.preallocated.arg can be `preallocated`"
        );
        if callee.is_some_and(Global::has_reserved_name) {
            return Ok(());
        }
        ensure!(
            !attrs.param_kinds().has(AttrKind::ElementType) || call.inline_asm().is_some(),
            "only intrinsics and inline assembly can take `elementtype`"
        );
        let takes_special = signature.params.iter().any(|&ty| is_intrinsic_only(m, ty) && ty != Type::X86_AMX);
        ensure!(!takes_special, "only an intrinsic can take metadata or a token");
        let gives_special = call.function.is_none() && is_intrinsic_only(m, signature.result);
        ensure!(!gives_special, "an indirect call cannot return a token or x86_amx");
        let is_overaligned = |&ty: &Type| m.min_bit_size(ty).is_some_and(|bits| bits / 8 > Align::MAX.bytes());
        let mut vectors = signature.params.iter().chain([&signature.result]).filter(|ty| ty.is_vector());
        ensure!(!vectors.any(is_overaligned), "a call cannot pass a vector that needs an alignment above 2^32");
        Ok(())
    }

    fn check_argument(&self, inst: Inst, call: &Call<'_>, index: usize) -> Verdict {
        let (m, body) = (self.m, self.body);
        let (kinds, argument) = (call.kinds(Position::Param(index)), body.operand(inst, index + 1));
        let allocation =
            || body.defined_by(self.strip_casts(argument), Opcode::Alloca).map(|a| body.operation(a).allocation());
        if kinds.has(AttrKind::ImmArg) {
            let is_declared = m.attr_data(call.callee_attributes).kinds(Position::Param(index)).has(AttrKind::ImmArg);
            ensure!(is_declared, "argument {index} can be `immarg` only if the callee's parameter is");
            let is_literal = is_int_literal(m, argument) || m.as_float_bits(argument).is_some();
            ensure!(is_literal, "argument {index} must be an integer or floating-point constant");
            if let Some(&Attr::Range(low, high)) = call.attr(Position::Param(index), AttrKind::Range)
                && let [Some(low), Some(high), Some(value)] = [low, high, argument].map(|value| m.as_int(value))
                && low.ty() == value.ty()
            {
                ensure!((value - low).unsigned() < (high - low).unsigned(), "argument {index} is outside its `range`");
            }
        }
        if kinds.has(AttrKind::InAlloca) {
            let fits = allocation().is_none_or(|allocation| allocation.in_alloca);
            ensure!(fits, "an alloca that is passed as `inalloca` must be marked so");
        }
        if kinds.has(AttrKind::SwiftError) {
            let own_attrs = m.attr_data(self.function.attributes());
            let is_parameter = |own| own_attrs.kinds(Position::Param(own)).has(AttrKind::SwiftError);
            let fits = allocation().is_some_and(|slot| slot.swift_error)
                || body.argument_index(argument).is_some_and(is_parameter);
            ensure!(fits, "a `swifterror` argument must be a `swifterror` alloca or parameter");
        }
        if kinds.has(AttrKind::Preallocated) {
            let is_musttail = body.operation(inst).tail() == TailKind::MustTail;
            let has_bundle = super::bundles::find(m, call, "preallocated").is_some();
            ensure!(has_bundle != is_musttail, "a `preallocated` argument needs either its bundle or `musttail`");
        }
        Ok(())
    }

    /// A pointer without the casts and zero offsets around it.
    pub fn strip_casts(&self, value: Value) -> Value {
        let body = self.body;
        let source = |value: &Value| {
            let cast = value.as_inst().filter(|&inst| keeps_address(body.opcode(inst), body.operands(inst)))?;
            Some(body.operand(cast, 0))
        };
        strip_constant_casts(self.m, std::iter::successors(Some(value), source).take(MAX_CASTS).last().unwrap_or(value))
    }
}

#[inline]
fn check_signature(signature: &FunctionType, result: Type, arguments: &[Type]) -> Verdict {
    let (given, wanted) = (arguments.len(), signature.params.len());
    ensure!(given == wanted || (signature.variadic && given > wanted), "the call has {given} arguments, not {wanted}");
    // A local value in metadata is passed as itself.
    let misfit =
        signature.params.iter().zip(arguments).position(|(&param, &ty)| param != ty && param != Type::METADATA);
    if let Some(index) = misfit {
        refuse!("argument {index} does not have the type of its parameter");
    }
    ensure!(result == signature.result, "a call must give the type that its callee returns");
    Ok(())
}
