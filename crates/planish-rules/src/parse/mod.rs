//! Reads rule files.

mod expression;
mod tokens;

use crate::syntax::{Condition, Expr, Fact, Rule};
use crate::typing;
use expression::{Definition, Parser};

/// A mistake in a rule file.
#[derive(Debug, thiserror::Error)]
#[error("{place}: {message}")]
pub struct Error {
    /// The file and line.
    pub place: String,
    pub message: String,
}

/// The rules of some files. A `let` definition holds for every later line, in any file.
#[derive(Default)]
pub struct RuleSet {
    rules: Vec<Rule>,
    definitions: Vec<Definition>,
}

impl RuleSet {
    /// Adds the rules in `text`, which came from `file`.
    pub fn add_file(&mut self, file: &str, text: &str) -> Result<(), Error> {
        for (index, line) in text.lines().enumerate() {
            let line = line.split_once('#').map_or(line, |(code, _)| code).trim();
            if !line.is_empty() {
                let place = format!("{file}:{}", index + 1);
                self.add_line(&place, line).map_err(|message| Error { place, message })?;
            }
        }
        Ok(())
    }

    /// The rules, in the order written.
    pub fn rules(&self) -> &[Rule] {
        &self.rules
    }

    fn add_line(&mut self, place: &str, line: &str) -> Result<(), String> {
        if let Some(rest) = line.strip_prefix("let ") {
            let definition = Parser::new(rest, &self.definitions)?.definition()?;
            self.definitions.push(definition);
            return Ok(());
        }
        for text in expand_braces(line)? {
            let (pattern, result, conditions) = parse_rule(Parser::new(&text, &self.definitions)?)?;
            let mut rule = Rule { place: place.to_owned(), text, pattern, result, conditions, types: Vec::new() };
            typing::infer(&mut rule)?;
            self.rules.push(rule);
        }
        Ok(())
    }
}

fn parse_rule(mut parser: Parser) -> Result<(Expr, Expr, Vec<Condition>), String> {
    let pattern = parser.expression()?;
    parser.expect("=>")?;
    let result = parser.expression()?;
    let mut conditions = Vec::new();
    let mut more = parser.eat("if");
    while more {
        conditions.push(match Fact::ALL.into_iter().find(|fact| parser.eat(fact.name())) {
            Some(fact) => Condition::Fact(fact, parser.arguments(fact.name(), fact.arity())?),
            None => Condition::Holds(parser.expression()?),
        });
        more = parser.eat(",");
    }
    parser.finish()?;
    Ok((pattern, result, conditions))
}

/// Turns `a {b, c} d {e, f}` into `a b d e` and `a c d f`.
fn expand_braces(line: &str) -> Result<Vec<String>, String> {
    let mut pieces = line.split('{');
    let mut lines = vec![pieces.next().unwrap_or_default().to_owned()];
    for (index, piece) in pieces.enumerate() {
        let (choices, rest) = piece.split_once('}').ok_or("`{` is never closed")?;
        let choices: Vec<&str> = choices.split(',').map(str::trim).collect();
        if index == 0 {
            lines = vec![lines[0].clone(); choices.len()];
        } else if choices.len() != lines.len() {
            return Err("all braces of a rule must hold the same number of choices".to_owned());
        }
        for (line, choice) in lines.iter_mut().zip(choices) {
            line.extend([choice, rest]);
        }
    }
    Ok(lines)
}
