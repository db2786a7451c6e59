//! AddressSanitizer, for compiler-rt's runtime on x86-64 Linux.
//!
//! Every eight bytes of memory have a [shadow] byte that says how many of them may be used. The runtime poisons the
//! surroundings of heap objects. This pass does so for variables on the stack ([frame], [dynamic]) and for [globals],
//! and makes the accesses that it cannot prove right ([plan]) look at the shadow first ([checks]).

mod accesses;
mod checks;
mod dynamic;
mod frame;
mod globals;
mod layout;
mod plan;
mod reach;
mod scopes;
mod shadow;
mod variables;

use std::str::FromStr;

use planish_analysis::FunctionView;
use planish_ir::{AttrKind, FlagRule, GlobalId, Inst, MdKind, MemoryEffects, Module, Type};
use planish_pass::{FunctionContext, FunctionSweep, ModuleContext, Parameters, PassError, PassResult};

use crate::support::{accepts_code, mark_call, withdraw_promises};
use globals::Globals;
use reach::Reaches;
use variables::Variables;

/// The module flag with which both this pass and LLVM's leave a module that they have instrumented.
const ALREADY_DONE: &str = "nosanitize_address";

/// When variables are moved to frames that the runtime keeps poisoned after the function has returned.
#[derive(Clone, Copy, PartialEq, Eq)]
enum UseAfterReturn {
    Never,
    /// If `detect_stack_use_after_return` is set when the program runs.
    Runtime,
    Always,
}

impl FromStr for UseAfterReturn {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<UseAfterReturn, Self::Err> {
        match text {
            "never" => Ok(UseAfterReturn::Never),
            "runtime" => Ok(UseAfterReturn::Runtime),
            "always" => Ok(UseAfterReturn::Always),
            _ => Err("expected never, runtime or always"),
        }
    }
}

/// The pass, with its options.
#[derive(Clone, Copy)]
pub struct Sanitizer {
    /// Whether the program may go on after a report.
    recovers: bool,
    /// Whether checks are calls of the runtime, which are smaller and slower.
    outlines: bool,
    checks_scopes: bool,
    use_after_return: UseAfterReturn,
    has_odr_indicators: bool,
    /// Whether the linker can drop an unused global together with its description.
    globals_are_collectable: bool,
    has_destructor: bool,
}

impl Sanitizer {
    pub fn new(parameters: &mut Parameters<'_>) -> Result<Sanitizer, String> {
        Ok(Sanitizer {
            recovers: parameters.switch("recover").unwrap_or(false),
            outlines: parameters.switch("outline").unwrap_or(false),
            checks_scopes: parameters.switch("use-after-scope").unwrap_or(true),
            use_after_return: parameters.value("use-after-return")?.unwrap_or(UseAfterReturn::Runtime),
            has_odr_indicators: parameters.switch("odr-indicator").unwrap_or(true),
            globals_are_collectable: parameters.switch("globals-gc").unwrap_or(true),
            has_destructor: parameters.switch("destructor").unwrap_or(true),
        })
    }
}

/// What the work on every function shares.
pub struct Shared {
    globals: Globals,
    reaches: Reaches,
    /// The runtime's switch for [`UseAfterReturn::Runtime`].
    use_after_return_switch: Option<GlobalId>,
}

fn check_target(m: &Module) -> PassResult {
    let (triple, target) = (m.text(m.triple), m.target());
    let is_linux = target.is_x86_64() && target.runs_on(&["linux"]) && !target.environment.starts_with("android");
    if !(triple.is_empty() || is_linux) || m.data_layout().pointer_width(0) != 64 {
        return Err(PassError::new(format_args!("AddressSanitizer supports x86-64 Linux only, not {triple}")));
    }
    Ok(())
}

fn is_wanted(cx: &FunctionContext<'_>) -> bool {
    // A coroutine's variables are not on the stack, and it is instrumented once it has been split.
    cx.has_attribute(AttrKind::SanitizeAddress)
        && accepts_code(cx)
        && !cx.has_attribute(AttrKind::DisableSanitizerInstrumentation)
        && !cx.has_attribute(AttrKind::PresplitCoroutine)
        && !cx.name().starts_with("__asan_")
}

impl FunctionSweep for Sanitizer {
    /// Nothing, if the module has been instrumented before.
    type State = Option<Shared>;
    type Output = ();

    fn begin(&self, cx: &mut ModuleContext<'_>) -> PassResult<Option<Shared>> {
        if cx.module.module_flag(ALREADY_DONE).is_some() {
            return Ok(None);
        }
        check_target(cx.module)?;
        let (reaches, m) = (Reaches::new(cx)?, &mut *cx.module);
        let use_after_return_switch = (self.use_after_return == UseAfterReturn::Runtime)
            .then(|| m.declare_variable("__asan_option_detect_stack_use_after_return", Type::I32, |_| {}));
        Ok(Some(Shared { globals: Globals::new(m), reaches, use_after_return_switch }))
    }

    fn run(&self, shared: &Option<Shared>, cx: &mut FunctionContext<'_>) -> PassResult {
        let Some(shared) = shared.as_ref().filter(|_| is_wanted(cx)) else { return Ok(()) };
        cx.body.gather_allocas(cx.module);
        let f = FunctionView::new(cx.module, cx.id, cx.body);
        let variables = Variables::new(f, &shared.reaches, self.checks_scopes);
        let plan = plan::plan(cx, &variables, self.recovers);
        prepare_calls(cx);
        self.insert_checks(cx, plan);
        dynamic::guard_allocas(cx);
        self.build_frame(cx, variables, shared.use_after_return_switch);
        shared.globals.watch_initialisation(cx);
        Ok(())
    }

    fn finish(&self, shared: Option<Shared>, cx: &mut ModuleContext<'_>, _: Vec<(GlobalId, ())>) -> PassResult {
        let (m, Some(shared)) = (&mut *cx.module, shared) else { return Ok(()) };
        shared.globals.guard_and_register(m, self);
        withdraw_promises(m);
        m.add_module_flag(FlagRule::Override, ALREADY_DONE, m.md_value(m.int_of(Type::I32, 1)));
        Ok(())
    }
}

/// Readies the function's own calls for the runtime.
fn prepare_calls(cx: &mut FunctionContext<'_>) {
    let m = cx.module;
    for inst in cx.body.all_insts().filter(|&inst| cx.body.opcode(inst).is_call()).collect::<Vec<Inst>>() {
        let Some(call) = cx.body.call(m, inst) else { continue };
        let leaves_frames = call.has(AttrKind::NoReturn) && cx.body.attached(m, inst, MdKind::NOSANITIZE).is_none();
        let is_intercepted = call.function.is_some_and(|id| is_string_function(m, id));
        if call.function.is_none_or(|id| !m.global(id).has_reserved_name()) && call.memory() != MemoryEffects::NONE {
            let attributes = m.without_purity(call.site.attributes);
            cx.body.set_call_attributes(m, inst, attributes);
        }
        if is_intercepted {
            // The code generator would expand it into accesses that nothing checks.
            mark_call(m, cx.body, inst, AttrKind::NoBuiltin);
        }
        if leaves_frames {
            // The frames that are skipped will not clear their own shadow.
            cx.before(inst).call_named("__asan_handle_no_return", Type::VOID, &[]);
        }
    }
}

fn is_string_function(m: &Module, id: GlobalId) -> bool {
    let (global, prefixes) = (m.global(id), [&b"mem"[..], b"str", b"stp", b"bcmp"]);
    global.is_declaration() && prefixes.iter().any(|prefix| m.bytes(global.name()).starts_with(prefix))
}
