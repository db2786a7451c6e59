//! Pipeline text: `name<parameters>(nested,...)`, separated by commas, with spaces allowed between the parts.

use crate::{Level, PipelineError, Registry, Step};

const MAX_DEPTH: usize = 64;
const MAX_LENGTH: usize = 100_000;
const LIMITS: &str = "100,000 passes after repetition, nested at most 64 deep";

pub(crate) fn parse(registry: &Registry, text: &str, depth: usize) -> Result<Vec<Step>, PipelineError> {
    let mut parser = Parser { registry, text, rest: text.trim_start() };
    let steps = parser.list(depth)?;
    if parser.rest.is_empty() { Ok(steps) } else { Err(parser.expected("',' or the end")) }
}

pub(crate) fn is_delimiter(c: char) -> bool {
    c.is_whitespace() || ",()<>".contains(c)
}

struct Parser<'a> {
    registry: &'a Registry,
    text: &'a str,
    rest: &'a str,
}

impl<'a> Parser<'a> {
    fn expected(&self, expected: &'static str) -> PipelineError {
        let position = self.text[..self.text.len() - self.rest.len()].chars().count() + 1;
        PipelineError::Syntax { expected, position }
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest.trim_start();
        taken
    }

    fn eat(&mut self, punctuation: char) -> bool {
        self.rest.starts_with(punctuation) && !self.take(1).is_empty()
    }

    fn list(&mut self, depth: usize) -> Result<Vec<Step>, PipelineError> {
        if depth > MAX_DEPTH {
            return Err(PipelineError::TooLarge(LIMITS));
        }
        let (mut steps, mut total) = (Vec::new(), 0usize);
        let mut more = !self.rest.is_empty() && !self.rest.starts_with(')');
        while more {
            let (repeats, once) = self.element(depth)?;
            total = once.iter().fold(total, |total, step| total.saturating_add(step.length().saturating_mul(repeats)));
            if total > MAX_LENGTH {
                return Err(PipelineError::TooLarge(LIMITS));
            }
            steps.extend(once.iter().cycle().take(once.len() * repeats).cloned());
            more = self.eat(',');
        }
        Ok(steps)
    }

    /// The steps of one element, and how often they run.
    fn element(&mut self, depth: usize) -> Result<(usize, Vec<Step>), PipelineError> {
        let name = self.take(self.rest.find(is_delimiter).unwrap_or(self.rest.len()));
        if name.is_empty() {
            return Err(self.expected("a pass name"));
        }
        let parameters = self.parameters()?;
        if !self.eat('(') {
            return Ok((1, self.registry.make(name, parameters, depth)?));
        }
        let mut steps = self.list(depth + 1)?;
        if !self.eat(')') {
            return Err(self.expected("',' or ')'"));
        }
        let not_a_count = |_| PipelineError::Parameters { name: name.into(), reason: "expected a count".into() };
        let step = match name {
            "module" | "coro-cond" => Step::nest(Level::Module, steps),
            "cgscc" => Step::nest(Level::CallGraph, steps),
            "function" => Step::nest(Level::Function, steps),
            "loop" | "loop-mssa" => Step::nest(Level::Loop, steps),
            "devirt" => Step::devirtualise(parameters.parse().map_err(not_a_count)?, steps),
            "on-change" if steps.len() < 2 => return Err(self.expected("a step and those that depend on it")),
            "on-change" => Step::on_change(steps.remove(0), steps),
            "unless-extended" => return Ok((usize::from(!self.registry.is_extended_at(parameters)), steps)),
            "repeat" => return Ok((parameters.parse().map_err(not_a_count)?, steps)),
            _ => return Err(PipelineError::NotAnAdaptor(name.to_owned())),
        };
        Ok((1, step.without_movable_passes()))
    }

    /// The text between `<` and its `>`.
    fn parameters(&mut self) -> Result<&'a str, PipelineError> {
        if !self.eat('<') {
            return Ok("");
        }
        let mut open = 1;
        let end = self.rest.find(|c| {
            open += i32::from(c == '<') - i32::from(c == '>');
            open == 0
        });
        let parameters = self.take(end.unwrap_or(self.rest.len())).trim_end();
        if self.eat('>') { Ok(parameters) } else { Err(self.expected("'>'")) }
    }
}
