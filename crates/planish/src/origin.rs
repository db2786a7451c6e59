//! Where this planish was built from, so that a pass crate can depend on the very same one.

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
}
