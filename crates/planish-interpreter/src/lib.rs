//! Runs the `main` of a module, tracks poison, and stops at undefined behaviour.
//!
//! Native code forgives a wrong `nsw`, an overstated alignment or a load just past an array, until some later compiler
//! relies on it. This interpreter does not, and it runs modules for any data layout. It shares no arithmetic with the
//! optimiser that it judges.
//!
//! `undef` is not tracked: it has arbitrary bits, which [`Settings::garbage`] chooses. Pointers have no provenance, but
//! objects lie so far apart that a stray access meets none. `noalias`, `captures` and alias metadata are not checked.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod addresses;
mod arithmetic;
mod intrinsics;
mod lanes;
mod library;
mod machine;
mod memory;
mod operations;
mod promises;
mod transfer;

use planish_ir::{GlobalId, Inst, Module};

/// An instruction of a module.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[allow(missing_docs)]
pub struct Site {
    pub function: GlobalId,
    pub inst: Inst,
}

/// Why a program did not return from `main`.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Stop {
    /// It has undefined behaviour, for this reason.
    Undefined(&'static str),
    /// It needs more steps, nested calls or objects than it may have.
    TooLong,
    /// It uses this, which the interpreter does not know.
    Unsupported(String),
}

/// How to run a program.
#[derive(Clone, Copy)]
pub struct Settings {
    /// How many instructions it may execute.
    pub steps: u64,
    /// Every byte of `undef`, of fresh memory and of frozen poison.
    pub garbage: u8,
    /// Where poison does harm or is frozen, go on as if no flag had made it, and note its origin in
    /// [`Execution::blamed`].
    pub forgives: bool,
}

/// What can be seen of a program from outside.
#[derive(Clone, PartialEq, Eq, Debug, Default)]
pub struct Behaviour {
    /// What it printed.
    pub output: Vec<u8>,
    /// How many bytes of global variables it accessed as `volatile`.
    pub volatile_bytes: u64,
    /// What `main` returned.
    pub status: u32,
}

/// What became of one run.
#[derive(Debug)]
pub struct Execution {
    /// What it did before it ended.
    pub behaviour: Behaviour,
    /// What ended it and where, unless `main` returned.
    pub stop: Option<(Stop, Option<Site>)>,
    /// How many instructions it executed.
    pub steps: u64,
    /// The origins of the poison that was forgiven.
    pub blamed: Vec<Site>,
}

/// Runs `main`, with no arguments. The module must be valid.
pub fn run(m: &Module, settings: Settings) -> Execution {
    let mut machine = machine::Machine::new(m, settings);
    let stop = machine.run_main().err().map(|stop| (stop, machine.here));
    Execution { behaviour: machine.behaviour, stop, steps: machine.steps, blamed: machine.blamed }
}

type Step<T = ()> = Result<T, Stop>;

fn require(holds: bool, otherwise: &'static str) -> Step {
    if holds { Ok(()) } else { Err(Stop::Undefined(otherwise)) }
}

fn unsupported<T>(what: impl std::fmt::Debug) -> Step<T> {
    Err(Stop::Unsupported(format!("{what:?}")))
}
