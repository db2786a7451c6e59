//! Why a call is not inlined, for remarks.

use std::fmt;

#[derive(Clone, Copy)]
pub(super) enum Refusal {
    Form,
    Forbidden,
    NotMandatory,
    Interposable,
    Stack,
    Cost { threshold: i32, is_cold: bool },
    Conflict,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match *self {
            Refusal::Form => "the form of the call does not allow it",
            Refusal::Forbidden => "`noinline` or `optnone` forbids it",
            Refusal::NotMandatory => "it is not `alwaysinline`",
            Refusal::Interposable => "the linker may replace it",
            Refusal::Stack => "it would hold on to too much stack",
            Refusal::Cost { threshold, is_cold } => {
                let call = if is_cold { "a call that seldom runs" } else { "this call" };
                return write!(f, "it costs more than the {threshold} allowed for {call}");
            }
            Refusal::Conflict => "their attributes or target features conflict",
        })
    }
}
