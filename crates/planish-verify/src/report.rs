//! What the verifier finds, and the macros in which rules are stated.

use std::fmt;

use planish_ir::{GlobalId, Inst, Md};

/// Everything that is wrong with a module or function, in input order.
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// The faults that make the IR invalid.
    pub errors: Vec<Fault>,
    /// The faults of the debug info, which a reader can recover from by dropping it.
    pub debug_info: Vec<Fault>,
}

impl Report {
    /// Whether there is no fault of either kind.
    pub fn is_clean(&self) -> bool {
        self.errors.is_empty() && self.debug_info.is_empty()
    }

    /// The errors, and then the faults of the debug info.
    pub fn faults(&self) -> impl Iterator<Item = &Fault> {
        self.errors.iter().chain(&self.debug_info)
    }
}

/// One broken rule.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Fault {
    /// The rule, in words.
    pub message: String,
    /// The function, variable, alias or ifunc in which it is broken, or through which the node was reached.
    pub global: Option<GlobalId>,
    /// The instruction, in the body of `global`.
    pub inst: Option<Inst>,
    /// The metadata node.
    pub node: Option<Md>,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

/// A fault on its way out of a check, gathering its place.
pub(crate) struct Violation {
    pub fault: Fault,
    pub is_debug_info: bool,
}

/// The outcome of a group of rules, which ends at the first that is broken.
pub(crate) type Verdict<T = ()> = Result<T, Box<Violation>>;

#[cold]
#[inline(never)]
pub(crate) fn violation(message: fmt::Arguments<'_>) -> Box<Violation> {
    let fault = Fault { message: message.to_string(), global: None, inst: None, node: None };
    Box::new(Violation { fault, is_debug_info: false })
}

/// Adds to a failed verdict what the caller knows. The innermost place wins.
pub(crate) trait Locate: Sized {
    fn amend(self, edit: impl FnOnce(&mut Violation)) -> Self;

    fn at_node(self, node: Md) -> Self {
        self.amend(|violation| violation.fault.node = violation.fault.node.or(node.is_node().then_some(node)))
    }

    fn at_inst(self, inst: Inst) -> Self {
        self.amend(|violation| violation.fault.inst = violation.fault.inst.or(Some(inst)))
    }

    fn in_global(self, global: GlobalId) -> Self {
        self.amend(|violation| violation.fault.global = violation.fault.global.or(Some(global)))
    }

    /// Starts the message with what it is about.
    fn about<D: fmt::Display>(self, subject: impl FnOnce() -> D) -> Self {
        self.amend(|violation| violation.fault.message.insert_str(0, &format!("{}: ", subject())))
    }

    fn in_debug_info(self) -> Self {
        self.amend(|violation| violation.is_debug_info = true)
    }
}

impl<T> Locate for Verdict<T> {
    #[inline]
    fn amend(mut self, edit: impl FnOnce(&mut Violation)) -> Self {
        if let Err(violation) = &mut self {
            edit(violation);
        }
        self
    }
}

/// A failed verdict with a message.
macro_rules! refusal {
    ($($message:tt)+) => {
        $crate::report::Verdict::<()>::Err($crate::report::violation(format_args!($($message)+)))
    };
}

/// Ends a check with a message.
macro_rules! refuse {
    ($($message:tt)+) => {
        return Err($crate::report::violation(format_args!($($message)+)))
    };
}

/// Ends a check with a message unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        match $condition {
            true => {}
            false => refuse!($($message)+),
        }
    };
}

/// The contents of an option, or else the end of the check with a message.
macro_rules! require {
    ($option:expr, $($message:tt)+) => {
        match $option {
            Some(value) => value,
            None => refuse!($($message)+),
        }
    };
}
