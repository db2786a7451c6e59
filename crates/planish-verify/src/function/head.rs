//! What a function states outside its body.

use planish_ir::{AttrKind, AttrKinds, Function, FunctionType, Global, Intrinsic, Module, Position, Type, UnnamedAddr};

use crate::attributes::described_parameters;
use crate::calling_conv;
use crate::checker::Checker;
use crate::intrinsic::is_target_intrinsic;
use crate::report::Verdict;
use crate::types::is_token_like;

/// Whether only an intrinsic can take or return a value of this type.
pub(super) fn is_intrinsic_only(m: &Module, ty: Type) -> bool {
    matches!(ty, Type::METADATA | Type::X86_AMX) || is_token_like(m, ty)
}

impl Checker<'_> {
    pub fn check_function_head(&mut self, global: &Global, function: &Function) -> Verdict {
        let m = self.m;
        let signature = require!(m.signature(global.value_type), "a function must have a function type");
        ensure!(
            signature.params.iter().all(|&ty| ty.is_first_class())
                && (signature.result == Type::VOID || signature.result.is_first_class()),
            "the parameters and result of a function must have types that values can have"
        );
        if !is_target_intrinsic(m, global) {
            self.check_attributes(function.attributes, global.value_type, signature)?;
            check_own_attributes(m, global, signature)?;
        }
        calling_conv::check_function(m, function.calling_conv, signature, m.attr_data(function.attributes))?;
        if global.has_reserved_name() {
            ensure!(global.is_declaration(), "a function whose name starts with `llvm.` cannot be defined");
        } else {
            let is_plain = !signature.params.iter().chain([&signature.result]).any(|&ty| is_intrinsic_only(m, ty));
            ensure!(is_plain, "only an intrinsic can take or return metadata, a token or x86_amx");
        }
        Ok(())
    }
}

/// The rules for attributes that hold on a function but not on a call.
fn check_own_attributes(m: &Module, global: &Global, signature: &FunctionType) -> Verdict {
    const FOR_CALLS: AttrKinds = AttrKinds::of(&[AttrKind::Builtin, AttrKind::ElementType]);
    let (list, attrs) = (global.attributes(), m.attr_data(global.attributes()));
    let kinds = attrs.kinds(Position::Function) | attrs.param_kinds();
    ensure!(described_parameters(m, list) <= signature.params.len(), "an attribute follows the last parameter");
    ensure!(!kinds.has_any(FOR_CALLS), "`builtin` and `elementtype` can only be on a call");
    ensure!(m.string_attr(list, "aarch64_zt0_undef").is_none(), "\"aarch64_zt0_undef\" can only be on a call");
    ensure!(!kinds.has(AttrKind::ImmArg) || global.has_reserved_name(), "only an intrinsic can have `immarg`");
    ensure!(!kinds.has(AttrKind::StructRet) || signature.result == Type::VOID, "an `sret` function must return void");
    ensure!(
        !kinds.has(AttrKind::JumpTable) || global.unnamed_addr == UnnamedAddr::Global,
        "a `jumptable` function must be `unnamed_addr`"
    );
    Ok(())
}

/// Checks the type and name of an intrinsic that is called. One that is only declared may have any.
pub(super) fn check_intrinsic_declaration(m: &Module, global: &Global, intrinsic: Intrinsic) -> Verdict {
    let name = m.bytes(global.name());
    match m.match_intrinsic(intrinsic, global.value_type) {
        Err(mismatch) => refuse!("@{} is declared wrongly: {mismatch}", m.text(global.name())),
        Ok(overloaded) => ensure!(
            m.is_intrinsic_name(name, intrinsic, &overloaded),
            "with this type, @{} must be named @{}",
            m.text(global.name()),
            m.intrinsic_name(intrinsic, &overloaded).escape_ascii()
        ),
    }
    Ok(())
}
