//! The list of rule files, for the build script and for the tests.

use planish_rules::{Error, RuleSet};

macro_rules! files {
    ($($name:literal),*) => { [$(($name, include_str!($name))),*] };
}

/// Every rule, in the order in which those of one shape are tried.
pub fn rule_set() -> Result<RuleSet, Error> {
    let files = files![
        "definitions.rules",
        "arithmetic.rules",
        "bitwise.rules",
        "shift.rules",
        "cast.rules",
        "compare.rules",
        "select.rules",
        "float.rules"
    ];
    let mut set = RuleSet::default();
    files.into_iter().try_for_each(|(name, text)| set.add_file(name, text))?;
    Ok(set)
}
