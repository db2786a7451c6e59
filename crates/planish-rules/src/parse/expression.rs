//! Parses expressions. Operators bind as in Rust, and `c ? x : y` is the loosest.

use super::tokens;
use crate::syntax::{Apply, Change, Comparison, Expr, Family, Flag, Kind, Literal, Op, Predicate};

/// `let name(parameters) = body`.
pub(super) struct Definition {
    name: String,
    parameters: Vec<String>,
    body: Expr,
}

pub(super) struct Parser<'a> {
    /// In reverse, so that the next one is last.
    tokens: Vec<&'a str>,
    definitions: &'a [Definition],
}

enum Infix {
    Arithmetic(Op),
    Compare(Comparison),
    LogicalAnd,
    LogicalOr,
}

type Parsed<T> = Result<T, String>;

impl<'a> Parser<'a> {
    pub(super) fn new(line: &'a str, definitions: &'a [Definition]) -> Parsed<Self> {
        let mut tokens = tokens::split(line)?;
        tokens.reverse();
        Ok(Parser { tokens, definitions })
    }

    pub(super) fn eat(&mut self, token: &str) -> bool {
        self.tokens.pop_if(|next| *next == token).is_some()
    }

    pub(super) fn expect(&mut self, token: &str) -> Parsed<()> {
        match self.next()? {
            found if found == token => Ok(()),
            found => Err(format!("expected `{token}`, found `{found}`")),
        }
    }

    pub(super) fn finish(self) -> Parsed<()> {
        self.tokens.last().map_or(Ok(()), |token| Err(format!("unexpected `{token}`")))
    }

    fn next(&mut self) -> Parsed<&'a str> {
        self.tokens.pop().ok_or_else(|| "the line ends too early".to_owned())
    }

    pub(super) fn definition(mut self) -> Parsed<Definition> {
        let name = self.next()?.to_owned();
        self.expect("(")?;
        let mut parameters = vec![self.next()?.to_owned()];
        while self.eat(",") {
            parameters.push(self.next()?.to_owned());
        }
        self.expect(")")?;
        self.expect("=")?;
        let body = self.expression()?;
        self.finish()?;
        Ok(Definition { name, parameters, body })
    }

    pub(super) fn expression(&mut self) -> Parsed<Expr> {
        let condition = self.binary(0)?;
        if !self.eat("?") {
            return Ok(condition);
        }
        let if_true = self.expression()?;
        self.expect(":")?;
        Ok(Expr::new(Kind::Apply(apply(Op::Select, vec![condition, if_true, self.expression()?]))))
    }

    pub(super) fn arguments(&mut self, name: &str, count: usize) -> Parsed<Vec<Expr>> {
        self.expect("(")?;
        let mut arguments = vec![self.expression()?];
        while self.eat(",") {
            arguments.push(self.expression()?);
        }
        self.expect(")")?;
        if arguments.len() != count {
            return Err(format!("`{name}` takes {count} arguments, not {}", arguments.len()));
        }
        Ok(arguments)
    }

    fn binary(&mut self, floor: u8) -> Parsed<Expr> {
        let mut left = self.unary()?;
        while let Some((level, infix)) = self.tokens.last().and_then(|token| infix(token))
            && level > floor
        {
            self.next()?;
            let mut operation = match infix {
                Infix::Arithmetic(op) => self.flagged(op)?,
                Infix::Compare(comparison) => {
                    let op = if comparison.is_float() { Op::FCmp } else { Op::ICmp };
                    Apply { comparison: Some(comparison), ..self.flagged(op)? }
                }
                Infix::LogicalAnd | Infix::LogicalOr => apply(Op::Select, Vec::new()),
            };
            let right = self.binary(level)?;
            operation.operands = match infix {
                Infix::LogicalAnd => vec![left, right, boolean(false)],
                Infix::LogicalOr => vec![left, boolean(true), right],
                _ => vec![left, right],
            };
            left = Expr::new(Kind::Apply(operation));
        }
        Ok(left)
    }

    /// Reads the flags that follow the operator or the name of `op`.
    fn flagged(&mut self, op: Op) -> Parsed<Apply> {
        let mut operation = apply(op, Vec::new());
        while let Some(&token) = self.tokens.last()
            && let Some(flag) = Flag::ALL.into_iter().find(|flag| flag.name() == token.trim_end_matches('?'))
        {
            if !op.takes(flag) {
                return Err(format!("`{}` does not take `{}`", op.name(), flag.name()));
            }
            if token.ends_with('?') { &mut operation.kept_flags } else { &mut operation.flags }.push(flag);
            self.next()?;
        }
        Ok(operation)
    }

    fn unary(&mut self) -> Parsed<Expr> {
        let token = self.next()?;
        if let Some(width) = token.strip_prefix('i').and_then(|digits| digits.parse().ok()) {
            return Ok(Expr { width: Some(width), ..self.unary()? });
        }
        if self.eat("@") {
            return Ok(Expr { name: Some(token.to_owned()), ..self.unary()? });
        }
        Ok(match token {
            "once" => Expr { once: true, ..self.unary()? },
            "~" => Expr::new(Kind::Apply(apply(Op::Xor, vec![self.unary()?, number(-1)]))),
            "!" => Expr::new(Kind::Apply(apply(Op::Xor, vec![self.unary()?, boolean(true)]))),
            "-" => {
                let negation = self.flagged(Op::Sub)?;
                match self.unary()? {
                    Expr { kind: Kind::Literal(Literal::Number(value)), .. } => number(-value),
                    Expr { kind: Kind::Literal(Literal::Float(bits)), .. } => Expr::new(float(-f64::from_bits(bits))),
                    operand => Expr::new(Kind::Apply(Apply { operands: vec![number(0), operand], ..negation })),
                }
            }
            "(" => {
                let inner = self.expression()?;
                self.expect(")")?;
                inner
            }
            word => self.word(word)?,
        })
    }

    fn word(&mut self, word: &str) -> Parsed<Expr> {
        if let Some(op) = Op::CALLED.into_iter().find(|op| op.name() == word) {
            let call = self.flagged(op)?;
            return Ok(Expr::new(Kind::Apply(Apply { operands: self.arguments(word, op.arity())?, ..call })));
        }
        if let Some(definition) = self.definitions.iter().find(|definition| definition.name == word) {
            let arguments = self.arguments(word, definition.parameters.len())?;
            let mut body = definition.body.clone();
            substitute(&mut body, &definition.parameters, &arguments)?;
            return Ok(body);
        }
        Ok(Expr::new(match word {
            "true" | "false" => return Ok(boolean(word == "true")),
            "SMIN" => Kind::Literal(Literal::SignedMin),
            "SMAX" => Kind::Literal(Literal::SignedMax),
            "WIDTH" => Kind::Literal(Literal::Width),
            "width" => Kind::WidthOf(name_of(&self.arguments(word, 1)?[0])?),
            _ if self.tokens.last() == Some(&"(") => return Err(format!("unknown function `{word}`")),
            _ if word.starts_with('C') => Kind::Constant(word.to_owned()),
            _ if word.starts_with(|c: char| c.is_ascii_lowercase()) => Kind::Value(word.to_owned()),
            _ if word.contains('.') => float(word.parse().map_err(|_| format!("unexpected `{word}`"))?),
            _ => Kind::Literal(Literal::Number(word.parse().map_err(|_| format!("unexpected `{word}`"))?)),
        }))
    }
}

fn infix(token: &str) -> Option<(u8, Infix)> {
    let (level, op) = match token {
        "||" => return Some((1, Infix::LogicalOr)),
        "&&" => return Some((2, Infix::LogicalAnd)),
        "|" => (4, Op::Or),
        "^" => (5, Op::Xor),
        "&" => (6, Op::And),
        "<<" => (7, Op::Shl),
        ">>u" => (7, Op::LShr),
        ">>s" => (7, Op::AShr),
        "+" => (8, Op::Add),
        "-" => (8, Op::Sub),
        "*" => (9, Op::Mul),
        "/u" => (9, Op::UDiv),
        "/s" => (9, Op::SDiv),
        "%u" => (9, Op::URem),
        "%s" => (9, Op::SRem),
        _ => return Some((3, Infix::Compare(comparison(token)?))),
    };
    Some((level, Infix::Arithmetic(op)))
}

fn comparison(token: &str) -> Option<Comparison> {
    const SPELLINGS: [&str; 10] = ["==", "!=", "<u", "<=u", ">u", ">=u", "<s", "<=s", ">s", ">=s"];
    if let Some(index) = SPELLINGS.iter().position(|&spelling| spelling == token) {
        let predicate: Predicate = Family::Any.members()[index];
        return Some(Comparison::Fixed(predicate));
    }
    let is_named = |predicate: &&Predicate| format!("{predicate:?}").to_lowercase() == token;
    if let Some(&predicate) = Family::Float.members().iter().find(is_named) {
        return Some(Comparison::Fixed(predicate));
    }
    let (name, suffix) = token.split_once('.').unwrap_or((token, ""));
    let family = match name {
        "CMP" => Family::Any,
        "EQ" => Family::Equality,
        "UCMP" => Family::NotSigned,
        "FCMP" => Family::Float,
        "SCMP" => Family::NotUnsigned,
        _ => return None,
    };
    let change = match suffix {
        "" => None,
        "inverse" => Some(Change::Inverse),
        "swapped" => Some(Change::Swapped),
        "unsigned" => Some(Change::Unsigned),
        _ => return None,
    };
    Some(Comparison::Variable(family, change))
}

fn substitute(expr: &mut Expr, parameters: &[String], arguments: &[Expr]) -> Parsed<()> {
    let argument = |name: &str| {
        let index = parameters.iter().position(|parameter| parameter == name);
        index.map(|index| &arguments[index]).ok_or_else(|| format!("`{name}` is not a parameter of its definition"))
    };
    match &mut expr.kind {
        Kind::Value(name) | Kind::Constant(name) => *expr = argument(name)?.clone(),
        Kind::WidthOf(name) => *name = name_of(argument(name)?)?,
        Kind::Literal(_) => {}
        Kind::Apply(apply) => {
            apply.operands.iter_mut().try_for_each(|operand| substitute(operand, parameters, arguments))?;
        }
    }
    Ok(())
}

fn name_of(expr: &Expr) -> Parsed<String> {
    expr.binding().map(str::to_owned).ok_or_else(|| "`width` takes a name".to_owned())
}

fn apply(op: Op, operands: Vec<Expr>) -> Apply {
    Apply { op, flags: Vec::new(), kept_flags: Vec::new(), comparison: None, operands }
}

fn number(value: i64) -> Expr {
    Expr::new(Kind::Literal(Literal::Number(value)))
}

fn float(value: f64) -> Kind {
    Kind::Literal(Literal::Float(value.to_bits()))
}

fn boolean(value: bool) -> Expr {
    Expr { width: Some(1), ..number(-i64::from(value)) }
}
