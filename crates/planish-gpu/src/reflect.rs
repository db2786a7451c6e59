//! `nvvm-reflect`: answers the questions that libdevice and other device code ask about the compilation.

use planish_analysis::FunctionView;
use planish_analysis::fold::constant_bytes;
use planish_ir::{GlobalId, Inst, Module};
use planish_pass::{FunctionContext, ModuleContext, Parameters, PassError, PassResult};
use planish_scalar::lower_constant_intrinsics::propagate;

const ORACLES: [&str; 3] = ["__nvvm_reflect", "__nvvm_reflect_ocl", "llvm.nvvm.reflect"];
const ARCHITECTURE: &[u8] = b"__CUDA_ARCH";

/// Replaces calls of `__nvvm_reflect` with constants, and deletes the code that those rule out, since it may use
/// instructions that the GPU lacks.
#[derive(Clone, Default, Debug)]
pub struct Reflect {
    /// Answers that override what the module says.
    answers: Vec<(Vec<u8>, i64)>,
}

impl Reflect {
    /// Takes answers such as `__CUDA_ARCH=900;__CUDA_PREC_SQRT=1`.
    pub fn from_parameters(parameters: &mut Parameters<'_>) -> Result<Reflect, String> {
        let answer = |text: &str| {
            let parsed = text.split_once('=').and_then(|(name, value)| Some((name.into(), value.parse().ok()?)));
            parsed.ok_or_else(|| format!("expected NAME=NUMBER, not '{text}'"))
        };
        Ok(Reflect { answers: parameters.rest().into_iter().map(answer).collect::<Result<_, _>>()? })
    }

    /// Runs the pass. Where nothing names the GPU, the question for it stays for the back end.
    pub fn run(&self, cx: &mut ModuleContext<'_>) -> PassResult {
        let m = &*cx.module;
        let is_oracle = |&id: &GlobalId| m.global(id).is_declaration();
        let oracles: Vec<GlobalId> = ORACLES.iter().filter_map(|name| m.global_named(name).filter(is_oracle)).collect();
        if oracles.is_empty() || !m.target().is_nvptx() {
            return Ok(());
        }
        // Library functions name no processor of their own.
        let architecture = m.defined_functions().filter_map(|id| architecture_of(m, id)).min();
        cx.sweep_functions(|cx| self.answer_calls(cx, &oracles, architecture)).map(drop)
    }

    fn answer_calls(
        &self,
        cx: &mut FunctionContext<'_>,
        oracles: &[GlobalId],
        architecture: Option<i64>,
    ) -> PassResult {
        let (m, body) = (cx.module, &mut *cx.body);
        let architecture = architecture_of(m, cx.id).or(architecture);
        let asks = |&inst: &Inst| {
            let is_plain = !body.opcode(inst).is_terminator() && body.ty(inst).is_int();
            is_plain && body.direct_callee(m, inst).is_some_and(|callee| oracles.contains(&callee))
        };
        let graph = body.cfg_version();
        for call in body.all_insts().filter(asks).collect::<Vec<_>>() {
            if !body.is_live(call) {
                continue;
            }
            let question = question(FunctionView::new(m, cx.id, body), call)
                .ok_or_else(|| PassError::new("the argument of __nvvm_reflect must be a constant string"))?;
            if let Some(answer) = self.answer(m, question, architecture) {
                propagate(m, body, call, m.int_of(body.ty(call), answer.into()));
            }
        }
        if body.cfg_version() != graph {
            body.delete_unreachable_blocks(m);
        }
        Ok(())
    }

    fn answer(&self, m: &Module, question: &[u8], architecture: Option<i64>) -> Option<i64> {
        let flag = |name| m.module_flag(name).and_then(|flag| m.as_md_u64(flag)).unwrap_or(0) as i64;
        match self.answers.iter().rfind(|answer| answer.0 == question) {
            Some(answer) => Some(answer.1),
            None if question == ARCHITECTURE => architecture,
            None if question == b"__CUDA_FTZ" => Some(flag("nvvm-reflect-ftz")),
            None if question == b"__CUDA_PREC_SQRT" => Some(flag("nvvm-reflect-prec-sqrt")),
            None => Some(0),
        }
    }
}

/// 900 for a function that is compiled for `sm_90` or `sm_90a`.
fn architecture_of(m: &Module, function: GlobalId) -> Option<i64> {
    let processor = m.text(m.string_attr(m.global(function).attributes(), "target-cpu")?);
    let number: u16 = processor.strip_prefix("sm_")?.trim_end_matches(char::is_alphabetic).parse().ok()?;
    Some(i64::from(number) * 10)
}

fn question<'m>(f: FunctionView<'m>, call: Inst) -> Option<&'m [u8]> {
    let mut pointer = *f.body.operands(call).get(1)?;
    // Before the back end has upgraded it, the cast to a generic pointer may still be a call.
    if let Some(cast) = pointer.as_inst().filter(|&inst| is_old_cast(f, inst)) {
        pointer = *f.body.operands(cast).get(1)?;
    }
    let bytes = constant_bytes(f.module, pointer).or_else(|| constant_bytes(f.module, f.underlying_object(pointer)))?;
    bytes.split(|&byte| byte == 0).next()
}

fn is_old_cast(f: FunctionView<'_>, inst: Inst) -> bool {
    crate::spaces::nvvm_intrinsic(f.module, f.body, inst).is_some_and(|name| name.starts_with("ptr."))
}
