//! Random modules, written directly as IR: loops of every shape over arrays that may overlap, reductions, isomorphic
//! statements, odd widths, vectors, calls, recursion and exceptions, for several targets.
//!
//! The generator is only mostly careful. It puts flags on instructions at random, the interpreter then takes off those
//! that do harm, and a module that still has undefined behaviour makes way for the next. So the flags that stay sit at
//! the very edge of being wrong.

mod calls;
mod control;
mod expression;
mod kernels;
mod loops;
mod memory;
mod program;
mod scope;
mod types;
mod writer;

use anyhow::{Result, bail};
use fastrand::Rng;
use planish_interpreter::{Settings, Stop};
use planish_ir::{Flags, Module};

use self::calls::Function;
use self::scope::Scope;
use self::types::Ty;
use self::writer::Text;
use super::choices::Chooses;

/// The instructions that a module may execute.
const STEP_LIMIT: u64 = 200_000;

/// How often flags are taken off before a module is given up.
const REPAIR_LIMIT: usize = 16;

/// The module for a seed. It has no undefined behaviour, and prints what it computes.
pub fn program(seed: u64, is_for_gpu: bool) -> Result<String> {
    let mut rng = Rng::with_seed(seed);
    loop {
        let text = Generator::new(rng.fork(), is_for_gpu).module();
        let mut module = match planish_text::read(text.as_bytes()) {
            Ok(module) => module,
            Err(error) => bail!("the generator wrote bad text: {error:?}\n{text}"),
        };
        if repair(&mut module)? {
            return Ok(planish_text::module_to_string(&module));
        }
    }
}

/// Drops the flags whose poison does harm. Says whether that leaves a module that runs to its end.
fn repair(m: &mut Module) -> Result<bool> {
    for _ in 0..REPAIR_LIMIT {
        let execution = planish_interpreter::run(m, Settings { steps: STEP_LIMIT, garbage: 0, forgives: true });
        match execution.stop {
            Some((Stop::Unsupported(what), _)) => bail!("the interpreter lacks {what}"),
            Some(_) => return Ok(false),
            None if execution.blamed.is_empty() => return Ok(true),
            None => {}
        }
        for site in execution.blamed {
            let body = m.body_mut(site.function).expect("it has run");
            let flags = body.flags(site.inst);
            if flags.is_empty() {
                return Ok(false);
            }
            // `nuw` is the likeliest to be wrong.
            body.set_flags(site.inst, if flags.contains(Flags::NUW) { flags - Flags::NUW } else { Flags::empty() });
        }
    }
    Ok(false)
}

struct Generator {
    rng: Rng,
    /// A GPU has neither exceptions nor `dprintf`.
    is_for_gpu: bool,
    /// Fixes which constructs this module favours, so that some modules are full of any one of them.
    taste: u64,
    /// Out of eight, how often an instruction gets a flag.
    boldness: u32,
    /// The types that it computes in. With few, its accesses and expressions meet more often.
    types: Vec<Ty>,
    /// Most of its outermost statements are for the vectorisers and the loop idioms.
    is_numerical: bool,
    /// The most iterations of a loop.
    bound: usize,
    /// The integer type that is as wide as a pointer.
    size_type: Ty,
    text: Text,
    functions: Vec<Function>,
    scope: Scope,
}

impl Chooses for Generator {
    fn rng(&mut self) -> &mut Rng {
        &mut self.rng
    }
}

impl Generator {
    fn new(mut rng: Rng, is_for_gpu: bool) -> Generator {
        Generator {
            taste: rng.u64(..),
            boldness: [0, 2, 4, 7][rng.usize(..4)],
            types: Ty::palette(&mut rng),
            bound: [5, 9, 19, 19, 37, 37, 70, 140][rng.usize(..8)],
            is_numerical: rng.u32(..5) < 2,
            size_type: Ty::I64,
            text: Text::default(),
            functions: Vec::new(),
            scope: Scope::default(),
            is_for_gpu,
            rng,
        }
    }

    /// One of the options, by its weight and the module's taste.
    fn weighted<T: Copy>(&mut self, options: &[(u32, T)]) -> T {
        let mut taste = Rng::with_seed(self.taste ^ options.len() as u64);
        let weights: Vec<u32> = options.iter().map(|option| option.0 * [1, 6, 6, 24][taste.usize(..4)]).collect();
        let (mark, mut sum) = (self.rng.u32(..weights.iter().sum::<u32>()), 0);
        let index = weights.iter().position(|weight| {
            sum += weight;
            mark < sum
        });
        options[index.expect("the mark is below the sum")].1
    }

    /// Some of these flags, each followed by a space.
    fn flags(&mut self, flags: &[&str]) -> String {
        flags.iter().filter(|_| self.rng.u32(..8) < self.boldness).flat_map(|&flag| [flag, " "]).collect()
    }

    fn some_type(&mut self) -> Ty {
        self.types[self.rng.usize(..self.types.len())]
    }

    /// The first type is always a scalar integer that arrays can hold.
    fn some_int(&mut self) -> Ty {
        Some(self.some_type().element()).filter(|ty| ty.is_int()).unwrap_or(self.types[0])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fuzz::case::Case;

    #[test]
    fn the_interpreter_agrees_with_native_code() {
        let cases =
            (0..20).map(|seed| Case::new(program(seed, false).unwrap(), true).unwrap().expect("it was repaired"));
        for case in cases.filter(Case::suits_host) {
            assert!(case.is_determinate().unwrap(), "{}", case.module);
            assert_eq!(case.native_difference(case.module.as_bytes()).unwrap(), None, "{}", case.module);
        }
    }

    #[test]
    fn modules_for_gpus_use_only_what_their_prelude_has() {
        (0..40).for_each(|seed| {
            drop(planish_text::read(Generator::new(Rng::with_seed(seed), true).module().as_bytes()).unwrap())
        });
    }

    #[test]
    fn a_seed_fixes_the_module() {
        assert_eq!(program(1, false).unwrap(), program(1, false).unwrap());
        assert_ne!(program(1, false).unwrap(), program(2, false).unwrap());
    }
}
