//! A module to optimise, and what it does.

use anyhow::{Result, anyhow, bail};
use planish_interpreter::{Behaviour, Execution, Settings, Stop};
use planish_ir::Module;
use planish_testkit::{Run, interpret_within, llvm};

/// About one Csmith program in five executes more instructions than this, and most of those never end.
const STEP_LIMIT: u64 = 1_000_000;

/// What `undef` is before and after optimisation. They differ, so that a result which comes to depend on it shows.
const GARBAGE: [u8; 2] = [0x5a, 0xc3];

/// The seconds of processor time that `lli` may take.
const NATIVE_LIMIT: u32 = 10;

pub struct Case {
    pub module: String,
    /// What it does, if it can be run.
    pub behaviour: Option<Behaviour>,
    steps: u64,
}

fn read(module: &[u8]) -> Result<Module> {
    planish_text::read(module).map_err(|error| anyhow!("{error:?}"))
}

fn execute(module: &Module, steps: u64, garbage: u8) -> Execution {
    planish_interpreter::run(module, Settings { steps, garbage, forgives: false })
}

impl Case {
    /// Gives `None` for a module that should be runnable, but has undefined behaviour or runs too long.
    pub fn new(module: String, is_runnable: bool) -> Result<Option<Case>> {
        if !is_runnable {
            return Ok(Some(Case { module, behaviour: None, steps: 0 }));
        }
        let Execution { behaviour, stop, steps, .. } = execute(&read(module.as_bytes())?, STEP_LIMIT, GARBAGE[0]);
        match stop {
            None => Ok(Some(Case { module, behaviour: Some(behaviour), steps })),
            Some((Stop::Unsupported(what), _)) => bail!("the interpreter lacks {what}"),
            Some(_) => Ok(None),
        }
    }

    /// Whether it does the same whatever `undef` is.
    pub fn is_determinate(&self) -> Result<bool> {
        let module = read(self.module.as_bytes())?;
        let agrees = |execution: Execution| execution.stop.is_none() && Some(execution.behaviour) == self.behaviour;
        Ok(self.behaviour.is_none() || [0, 1, 0x80, 0xff].iter().all(|&it| agrees(execute(&module, STEP_LIMIT, it))))
    }

    /// How an optimised module does something else in the interpreter, if it does.
    pub fn difference(&self, optimised: &[u8]) -> Result<Option<String>> {
        let Some(expected) = &self.behaviour else { return Ok(None) };
        let m = read(optimised)?;
        let execution = execute(&m, 4 * self.steps + 10_000, GARBAGE[1]);
        let Some((stop, site)) = execution.stop else {
            let rest = |it: &Behaviour| format!("returns {} after {} volatile bytes", it.status, it.volatile_bytes);
            let (before, after) = (rest(expected), rest(&execution.behaviour));
            let other = (before != after).then(|| format!("before, it {before}; after, it {after}"));
            return Ok(first_difference(&expected.output, &execution.behaviour.output).or(other));
        };
        let reason = match stop {
            Stop::Undefined(reason) => reason,
            Stop::TooLong => "it does not end",
            Stop::Unsupported(what) => {
                println!("note: the interpreter lacks {what}, so an output is run natively or not at all");
                return if self.suits_host() { self.native_difference(optimised) } else { Ok(None) };
            }
        };
        let place = site.and_then(|site| {
            let text = planish_text::instruction_to_string(&m, site.function, m.body(site.function)?, site.inst);
            Some(format!(", in @{}: {}", m.name_of(site.function), text.trim()))
        });
        Ok(Some(format!("once it is optimised, {reason}{}", place.unwrap_or_default())))
    }

    /// Whether it is meant to be run, and this machine can.
    pub fn suits_host(&self) -> bool {
        #[cfg(target_arch = "x86_64")]
        let has_features = !self.module.contains("+avx") || is_x86_feature_detected!("avx512vl");
        #[cfg(not(target_arch = "x86_64"))]
        let has_features = true;
        let triple = format!("target triple = \"{}-", std::env::consts::ARCH);
        self.behaviour.is_some() && self.module.contains(&triple) && has_features
    }

    /// How a module prints something else as native code, if it does.
    pub fn native_difference(&self, module: &[u8]) -> Result<Option<String>> {
        let Some(expected) = &self.behaviour else { return Ok(None) };
        Ok(match interpret_within(NATIVE_LIMIT, module)? {
            Some(outcome) => first_difference(&expected.output, &outcome.stdout),
            None => Some("as native code, it crashes or does not end".to_owned()),
        })
    }

    /// The same, once LLVM's `-O2` has had the module.
    pub fn difference_after_llvm(&self, module: &[u8]) -> Result<Option<String>> {
        self.native_difference(&llvm("opt").arg("-O2").input(module).outcome()?.stdout)
    }
}

fn first_difference(before: &[u8], after: &[u8]) -> Option<String> {
    let same = before.iter().zip(after).take_while(|(a, b)| a == b).count();
    let start = same.saturating_sub(8);
    let excerpt = |bytes: &[u8]| bytes[start..bytes.len().min(start + 24)].escape_ascii().to_string();
    (before != after).then(|| {
        format!("from byte {start}, it prints \"{}\" before and \"{}\" after", excerpt(before), excerpt(after))
    })
}
