//! Running the verifier at the points where it stands, and putting what it finds into words.

use planish_ir::{Body, GlobalId, Module};
use planish_pass::{Event, ModuleContext, Observer, Outcome, PassError, PassResult, Step, Unit};
use planish_text::SourceMap;
use planish_verify::{Fault, Report, verify_function, verify_module};

use crate::{Diagnostic, InvalidModule, Position, Severity, Source};

/// One mistake in a front end can break every function: further faults than these are only counted.
const MOST_SHOWN: usize = 20;

/// Verifies a module that was just read from `source`, and returns the warnings.
///
/// As in LLVM, debug info that is broken or outdated is no error: it is dropped, with a warning.
pub fn verify_input(module: &mut Module, source: &Source) -> Result<Vec<Diagnostic>, InvalidModule> {
    let warning = |message: String| Diagnostic::about(source, Severity::Warning, message);
    let outdated = planish_compat::drop_outdated_debug_info(module);
    let mut warnings =
        Vec::from_iter(outdated.map(|it| warning(format!("ignoring debug info with an invalid version ({it})"))));

    let report = verify_module(module);
    if !report.errors.is_empty() {
        return Err(InvalidModule(describe(&report.errors, Severity::Error, Unit::Module(module), Some(source))));
    }
    if !report.debug_info.is_empty() {
        warnings.extend(describe(&report.debug_info, Severity::Warning, Unit::Module(module), Some(source)));
        warnings.push(warning("ignoring invalid debug info".to_owned()));
        planish_compat::strip_debug_info(module);
        // Stripping cannot reach a broken node that other metadata names.
        let remaining = verify_module(module);
        if !remaining.is_clean() {
            let faults: Vec<_> = remaining.faults().cloned().collect();
            return Err(InvalidModule(describe(&faults, Severity::Error, Unit::Module(module), Some(source))));
        }
    }
    Ok(warnings)
}

/// Verifies a module that has been edited. Here broken debug info is an error like any other.
pub fn verify(module: &Module) -> Result<(), InvalidModule> {
    verify_unit(Unit::Module(module))
}

fn verify_unit(unit: Unit<'_>) -> Result<(), InvalidModule> {
    let Report { errors, debug_info } = match unit {
        Unit::Module(module) => verify_module(module),
        Unit::Function { module, id, body } => verify_function(module, id, body),
    };
    let faults = [errors, debug_info].concat();
    if faults.is_empty() { Ok(()) } else { Err(InvalidModule(describe(&faults, Severity::Error, unit, None))) }
}

/// The pass `verify`, which checks the whole module at its place in a pipeline.
pub(crate) fn verify_step() -> Step {
    let run = |cx: &mut ModuleContext<'_>| {
        verify(cx.module).map_err(|why| PassError::new(format!("the IR is invalid\n{why}")))
    };
    Step::module("verify", run)
}

/// An observer that verifies what each pass has worked on, so that invalid IR is blamed on the pass that made it.
pub struct VerifyEach;

impl Observer for VerifyEach {
    fn after_pass(&self, event: Event<'_>, _: Outcome) -> PassResult {
        verify_unit(event.unit).map_err(|why| PassError::bug(format!("it left invalid IR\n{why}")))
    }
}

/// Messages for faults of `unit`. Those in a source that is text get their positions.
fn describe(faults: &[Fault], severity: Severity, unit: Unit<'_>, source: Option<&Source>) -> Vec<Diagnostic> {
    let file = source.map(|source| source.name().to_owned());
    let text = source.map(Source::bytes).filter(|bytes| !planish_bitcode::is_bitcode(bytes));
    let map = text.as_deref().and_then(SourceMap::new);
    let describe_one = |fault: &Fault| {
        let offset = map.as_ref().and_then(|map| offset_of(fault, map));
        let position = text.as_deref().zip(offset).map(|(text, offset)| Position::of(text, offset));
        let mut message = headline(fault, unit);
        if position.is_none() {
            message.extend(printed_ir(fault, unit).map(|line| format!("\n  {line}")));
        }
        Diagnostic { severity, file: file.clone(), position, message }
    };
    let mut diagnostics: Vec<_> = faults.iter().take(MOST_SHOWN).map(describe_one).collect();
    if faults.len() > MOST_SHOWN {
        let message = format!("{} more not shown", faults.len() - MOST_SHOWN);
        diagnostics.push(Diagnostic { severity, file, position: None, message });
    }
    diagnostics
}

/// Where the smallest of the things that a fault names is written.
fn offset_of(fault: &Fault, map: &SourceMap<'_>) -> Option<usize> {
    let of_instruction = || map.instruction(fault.global?, fault.inst?);
    fault.node.and_then(|node| map.node(node)).or_else(of_instruction).or_else(|| map.global(fault.global?))
}

fn headline(fault: &Fault, unit: Unit<'_>) -> String {
    let (Unit::Module(m) | Unit::Function { module: m, .. }) = unit;
    let Some(global) = fault.global.map(|id| m.global(id)) else { return fault.message.clone() };
    let kind = if global.function().is_some() { "function" } else { "global" };
    match m.bytes(global.name()) {
        [] => format!("in an unnamed {kind}: {fault}"),
        name => format!("in {kind} @{}: {fault}", name.escape_ascii()),
    }
}

/// The instruction and the node that a fault names, as text.
fn printed_ir(fault: &Fault, unit: Unit<'_>) -> impl Iterator<Item = String> {
    let (Unit::Module(m) | Unit::Function { module: m, .. }) = unit;
    let instruction = fault.global.zip(fault.inst).and_then(|(function, inst)| {
        Some(planish_text::instruction_to_string(m, function, body_of(unit, function)?, inst))
    });
    let node = fault.node.map(|node| planish_text::metadata_to_string(m, node));
    instruction.into_iter().chain(node).map(|text| text.trim().to_owned())
}

fn body_of(unit: Unit<'_>, function: GlobalId) -> Option<&Body> {
    match unit {
        Unit::Module(module) => module.body(function),
        Unit::Function { id, body, .. } => (id == function).then_some(body),
    }
}
