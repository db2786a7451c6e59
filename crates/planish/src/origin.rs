//! Where this planish was built from, so that a pass crate can depend on the very same one.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::json;

#[allow(dead_code, reason = "one build has one origin")]
pub(crate) enum Origin {
    Registry,
    Git { url: &'static str, revision: &'static str },
    Path(&'static str),
}

pub(crate) const ORIGIN: Origin = include!(concat!(env!("OUT_DIR"), "/origin.rs"));

impl Origin {
    /// The line for a `Cargo.toml`.
    pub(crate) fn dependency(&self) -> String {
        // JSON strings are TOML too.
        match self {
            Origin::Registry => format!("planish = \"={}\"", env!("CARGO_PKG_VERSION")),
            Origin::Git { url, revision } => format!("planish = {{ git = {}, rev = {} }}", json!(url), json!(revision)),
            Origin::Path(path) => format!("planish = {{ path = {} }}", json!(path)),
        }
    }

    /// A package that was unpacked by hand looks for planish's other crates in the registry. This is the table for a
    /// `Cargo.toml` that takes those unpacked beside it instead, or nothing.
    pub(crate) fn patches(&self) -> String {
        let Origin::Path(path) = self else { return String::new() };
        let siblings = Path::new(path).parent().and_then(|above| above.read_dir().ok()).into_iter().flatten();
        let lines = BTreeSet::from_iter(siblings.filter_map(|entry| {
            let folder = entry.ok()?.path();
            let name = folder.file_name()?.to_str()?.strip_suffix(concat!("-", env!("CARGO_PKG_VERSION")))?;
            name.starts_with("planish-").then_some(format!("\n{name} = {{ path = {} }}", json!(folder.to_str()?)))
        }));
        if lines.is_empty() { String::new() } else { format!("\n\n[patch.crates-io]{}", String::from_iter(lines)) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_packages_unpacked_side_by_side_are_patched_in() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name| format!("{}/{name}-{}", folder.path().display(), env!("CARGO_PKG_VERSION"));
        let origin = Origin::Path(path("planish").leak());
        ["planish", "other"].into_iter().try_for_each(|name| std::fs::create_dir(path(name))).unwrap();
        assert_eq!(origin.patches(), "");
        std::fs::create_dir(path("planish-ir")).unwrap();
        let line = format!("planish-ir = {{ path = {:?} }}", path("planish-ir"));
        assert_eq!(origin.patches(), format!("\n\n[patch.crates-io]\n{line}"));
    }
}
