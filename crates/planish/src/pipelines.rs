//! The standard pipelines.

use std::str::FromStr;

use planish_pass::Pipeline;

use crate::registry::single_passes;

/// How hard to optimise, and for what.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[allow(missing_docs)]
pub enum OptLevel {
    O0,
    O1,
    O2,
    O3,
    Os,
    Oz,
}

impl FromStr for OptLevel {
    type Err = String;

    fn from_str(text: &str) -> Result<OptLevel, String> {
        use OptLevel::*;
        let level = [O0, O1, O2, O3, Os, Oz].into_iter().find(|level| format!("{level:?}") == text);
        level.ok_or_else(|| "expected O0, O1, O2, O3, Os or Oz".to_owned())
    }
}

impl OptLevel {
    /// The standard pipeline of this level.
    pub fn pipeline(self) -> Pipeline {
        single_passes().parse("").expect("the standard pipelines name only built-in passes")
    }
}
