//! The project's Markdown pages, and the shell commands that they show.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::find;

/// An indented line that starts with one of these is a command. Any other shows output, or code.
const PROGRAMS: [&str; 8] = ["planish ", "cargo ", "clang", "llc", "make ", "ln ", "CC=", "./"];

/// One Markdown file.
pub struct Page {
    /// Where it is.
    pub path: PathBuf,
    /// All that it says.
    pub text: String,
}

/// The root of the checkout.
pub fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("this crate lies in the workspace's crates/")
}

/// The pages in the root of the checkout and in `docs/`.
pub fn manual() -> Result<Vec<Page>> {
    let paths = [find(checkout(), "*.md")?, find(checkout(), "docs/*.md")?].concat();
    paths.into_iter().map(|path| Ok(Page { text: fs::read_to_string(&path)?, path })).collect()
}

impl Page {
    /// The lines outside fenced code.
    pub fn prose(&self) -> impl Iterator<Item = &str> {
        self.text.split("\n```").step_by(2).flat_map(str::lines)
    }

    /// The commands, in order and without their comments.
    pub fn commands(&self) -> impl Iterator<Item = &str> {
        let indented = self.prose().filter_map(|line| line.strip_prefix("    "));
        let commands = indented.filter(|line| PROGRAMS.iter().any(|program| line.starts_with(program)));
        commands.map(|line| line.split_once(" # ").map_or(line, |(command, _)| command).trim_end())
    }
}
