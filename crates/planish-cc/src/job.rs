//! The commands that clang's driver would run, as it prints them.

use std::fmt;
use std::process::Command;

/// What makes `clang -cc1` generate code.
pub(crate) const CODE_ACTIONS: [&str; 4] = ["-emit-obj", "-S", "-emit-llvm-bc", "-emit-llvm"];

/// A program and its arguments.
#[derive(Clone, PartialEq, Debug)]
pub(crate) struct Job {
    pub words: Vec<String>,
}

/// All that the driver has printed.
#[derive(Default, PartialEq, Debug)]
pub(crate) struct Listing<'a> {
    pub jobs: Vec<Job>,
    pub other_lines: Vec<&'a str>,
}

impl<'a> Listing<'a> {
    /// A job is a line of quoted words, each after a space. A word may hold a line break.
    pub fn parse(mut text: &'a str) -> Listing<'a> {
        let mut listing = Listing::default();
        while !text.is_empty() {
            let words = Vec::from_iter(std::iter::from_fn(|| take_word(&mut text)));
            let (line, rest) = text.split_once('\n').unwrap_or((text, ""));
            if words.is_empty() {
                listing.other_lines.push(line);
            } else {
                listing.jobs.push(Job { words });
            }
            text = rest;
        }
        listing
    }
}

fn take_word(text: &mut &str) -> Option<String> {
    let (mut characters, mut word) = (text.strip_prefix(" \"")?.chars(), String::new());
    loop {
        match characters.next()? {
            '"' => break,
            '\\' => word.push(characters.next()?),
            plain => word.push(plain),
        }
    }
    *text = characters.as_str();
    Some(word)
}

/// A word as the driver prints it, and as it reads it from a response file.
pub(crate) fn quoted(word: &str) -> String {
    format!(" \"{}\"", word.replace('\\', "\\\\").replace('"', "\\\"").replace('$', "\\$"))
}

impl Job {
    pub fn arguments(&self) -> &[String] {
        &self.words[1..]
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.words[0]);
        command.args(self.arguments());
        command
    }

    pub fn has(&self, flag: &str) -> bool {
        self.arguments().iter().any(|word| word == flag)
    }

    /// The word after each `flag`.
    pub fn values(&self, flag: &str) -> impl DoubleEndedIterator<Item = &str> {
        self.words.windows(2).filter(move |pair| pair[0] == flag).map(|pair| pair[1].as_str())
    }

    /// The rest of each word that starts with `prefix`.
    pub fn suffixes(&self, prefix: &str) -> impl DoubleEndedIterator<Item = &str> {
        self.arguments().iter().filter_map(move |word| word.strip_prefix(prefix))
    }

    pub fn output(&self) -> Option<&str> {
        self.values("-o").next_back()
    }

    /// The file that it compiles, which follows its language.
    pub fn source(&self) -> Option<&str> {
        self.words.windows(3).rfind(|words| words[0] == "-x").map(|words| words[2].as_str())
    }

    /// What messages call the file that it compiles.
    pub fn source_name(&self) -> &str {
        self.values("-main-file-name").next().unwrap_or("the input")
    }

    /// Whether it is clang's compiler or assembler, which say for themselves why they fail.
    pub fn is_clang(&self) -> bool {
        self.arguments().first().is_some_and(|mode| mode.starts_with("-cc1"))
    }

    /// Whether it would run LLVM's optimiser.
    pub fn optimises(&self) -> bool {
        self.arguments().first().is_some_and(|mode| mode == "-cc1")
            && CODE_ACTIONS.iter().any(|action| self.has(action))
            && self.suffixes("-ast-").next().is_none()
            && !self.has("-disable-llvm-passes")
            && !self.has("-disable-llvm-optzns")
    }

    /// The same job without each `flag` that has a value for which `is_dropped` holds, and without that value.
    pub fn without_pairs(&self, is_dropped: impl Fn(&str, &str) -> bool) -> Job {
        let (mut words, mut rest) = (Vec::new(), self.words.iter().peekable());
        while let Some(word) = rest.next() {
            if rest.next_if(|value| is_dropped(word, value)).is_none() {
                words.push(word.clone());
            }
        }
        Job { words }
    }
}

impl fmt::Display for Job {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.words.iter().try_for_each(|word| f.write_str(&quoted(word)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_word_reads_back_as_it_was_printed() {
        let job = Job { words: ["clang", "", "X=\"a $b\\\"", "two\n \"lines\""].map(String::from).into() };
        let text = format!("Target: x\n (in-process)\n{job}\n{job}\n");
        let expected = Listing { jobs: vec![job.clone(), job], other_lines: vec!["Target: x", " (in-process)"] };
        assert_eq!(Listing::parse(&text), expected);
    }
}
