//! Reads PTX. It trusts `ptxas` to check the text, and refuses what the interpreter does not model.

use std::collections::HashMap;

use anyhow::{Context, Result, bail, ensure};

use super::memory::{self, DYNAMIC_SHARED, FUNCTIONS, UNWRITTEN};
use super::program::{Function, Instruction, Modifier, Op, Operand, Program, Slot, Space, Special, Type, mask};
use super::tokens::Tokens;

impl Program {
    /// Reads a module.
    pub fn parse(text: &str) -> Result<Program> {
        let mut parser = Parser {
            tokens: Tokens::new(text),
            program: Program::default(),
            scopes: vec![HashMap::new()],
            function: Function::default(),
            labels: HashMap::new(),
            tables: Vec::new(),
        };
        while !parser.tokens.peek(0).is_empty() {
            parser.item().with_context(|| format!("in line {} of the PTX", parser.tokens.line))?;
        }
        Ok(parser.program)
    }
}

struct Parser<'a> {
    tokens: Tokens<'a>,
    program: Program,
    /// The module's names, and then those of each open pair of braces.
    scopes: Vec<HashMap<String, Operand>>,
    function: Function,
    labels: HashMap<&'a str, usize>,
    /// Each label of a `.branchtargets`, with the labels that it lists.
    tables: Vec<(usize, Vec<usize>)>,
}

/// The directives before a name.
struct Qualifiers<'a> {
    words: Vec<&'a str>,
    align: Option<u64>,
}

impl Qualifiers<'_> {
    fn has(&self, word: &str) -> bool {
        self.words.contains(&word)
    }

    fn ty(&self) -> Result<Type> {
        self.words.iter().find_map(|word| Type::named(word)).context("a declaration has no known type")
    }
}

impl<'a> Parser<'a> {
    fn define(&mut self, name: impl Into<String>, meaning: Operand) {
        self.scopes.last_mut().expect("the module's scope stays open").insert(name.into(), meaning);
    }

    fn qualifiers(&mut self) -> Result<Qualifiers<'a>> {
        let mut qualifiers = Qualifiers { words: Vec::new(), align: None };
        while self.tokens.peek(0).starts_with('.') {
            qualifiers.words.extend(self.tokens.take()?.split('.').skip(1));
            if qualifiers.words.last() == Some(&"align") {
                // After `.ptr` it is the alignment of what is pointed to.
                qualifiers.align = Some(self.tokens.number()?).filter(|_| !qualifiers.has("ptr"));
            }
        }
        Ok(qualifiers)
    }

    /// Items that are separated by commas, up to `end`.
    fn list<T>(&mut self, end: &str, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.tokens.eat(end) {
            if !items.is_empty() {
                self.tokens.expect(",")?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn item(&mut self) -> Result<()> {
        let qualifiers = self.qualifiers()?;
        if qualifiers.has("section") {
            self.tokens.skip_past("}")
        } else if qualifiers.has("entry") || qualifiers.has("func") {
            self.function(qualifiers.has("entry"))
        } else {
            self.variable(&qualifiers)
        }
    }

    /// A variable's name, size and alignment.
    fn declarator(&mut self, qualifiers: &Qualifiers<'_>) -> Result<(&'a str, u64, u64)> {
        let (name, element) = (self.tokens.take()?, qualifiers.ty()?.bytes());
        let count = match self.tokens.eat("[") {
            true => self.list("]", |parser| parser.tokens.number())?.pop().unwrap_or(0),
            false => 1,
        };
        Ok((name, element * count, qualifiers.align.unwrap_or(element)))
    }

    fn variable(&mut self, qualifiers: &Qualifiers<'_>) -> Result<()> {
        let space = qualifiers.words.iter().find_map(|word| Space::named(word)).context("unknown directive")?;
        if matches!(space, Space::Local | Space::Param) {
            self.slot(qualifiers, false)?;
            return self.tokens.expect(";");
        }
        let (name, size, align) = self.declarator(qualifiers)?;
        let mut bytes = Vec::new();
        if self.tokens.eat("=") {
            let values =
                if self.tokens.eat("{") { self.list("}", Self::initialiser)? } else { vec![self.initialiser()?] };
            let width = qualifiers.ty()?.bytes() as usize;
            bytes.extend(values.iter().flat_map(|value| value.to_le_bytes().into_iter().take(width)));
        }
        bytes.resize(bytes.len().max(size as usize), if space == Space::Shared { UNWRITTEN } else { 0 });
        let address = match space {
            Space::Shared if qualifiers.has("extern") => memory::start_of(space) + DYNAMIC_SHARED,
            _ => self.program.image.allocate(space, bytes, align),
        };
        self.define(name, Operand::Constant(address));
        self.tokens.expect(";")
    }

    fn initialiser(&mut self) -> Result<u64> {
        let value = if self.tokens.is_at_number() {
            let number = self.tokens.number()?;
            if !self.tokens.eat("(") {
                return Ok(number);
            }
            // `0xFF00(name)` is a byte of an address.
            let byte = (self.initialiser()? & number) >> number.trailing_zeros();
            self.tokens.expect(")")?;
            byte
        } else if self.tokens.eat("generic") {
            self.tokens.expect("(")?;
            let address = self.initialiser()?;
            self.tokens.expect(")")?;
            memory::to_generic(memory::home_of(address), address)
        } else {
            let name = self.tokens.take()?;
            let Operand::Constant(address) = self.meaning(name) else { bail!("'{name}' has no address yet") };
            address
        };
        Ok(value.wrapping_add(self.displacement()?))
    }

    fn displacement(&mut self) -> Result<u64> {
        if self.tokens.eat("+") || self.tokens.peek(0) == "-" { self.tokens.number() } else { Ok(0) }
    }

    /// Declares a variable of the frame, or a parameter of a kernel.
    fn slot(&mut self, qualifiers: &Qualifiers<'_>, is_of_kernel: bool) -> Result<Slot> {
        let (name, size, align) = self.declarator(qualifiers)?;
        let offset = self.function.frame_size.next_multiple_of(align);
        self.function.frame_size = offset + size;
        let kernel_parameter = Operand::Constant(memory::start_of(Space::Param) + offset);
        self.define(name, if is_of_kernel { kernel_parameter } else { Operand::InFrame(offset) });
        Ok(Slot { offset, size })
    }

    fn parameters(&mut self, is_of_kernel: bool) -> Result<Vec<Slot>> {
        if !self.tokens.eat("(") {
            return Ok(Vec::new());
        }
        self.list(")", |parser| parser.qualifiers().and_then(|qualifiers| parser.slot(&qualifiers, is_of_kernel)))
    }

    fn function(&mut self, is_kernel: bool) -> Result<()> {
        self.scopes.push(HashMap::new());
        self.function.result = self.parameters(false)?.pop();
        let name = self.tokens.take()?;
        self.function.name = name.to_owned();
        self.function.parameters = self.parameters(is_kernel)?;
        let known = self.program.functions.iter().position(|function| function.name == name);
        let index = known.unwrap_or(self.program.functions.len());
        self.program.functions.extend(known.is_none().then(Function::default));
        self.scopes[0].insert(name.to_owned(), Operand::Constant(FUNCTIONS + index as u64));

        while !["{", ";"].contains(&self.tokens.peek(0)) {
            self.tokens.take()?;
        }
        self.statement()?;
        while self.scopes.len() > 2 {
            self.statement()?;
        }
        self.scopes.pop();
        for (table, targets) in std::mem::take(&mut self.tables) {
            self.function.labels[table] =
                targets.iter().flat_map(|&label| self.function.labels[label].clone()).collect();
        }
        let undefined = self.labels.drain().find(|&(_, label)| self.function.labels[label].is_empty());
        ensure!(undefined.is_none(), "'{}' is not defined", undefined.unwrap_or_default().0);
        self.program.functions[index] = std::mem::take(&mut self.function);
        Ok(())
    }

    fn statement(&mut self) -> Result<()> {
        if self.tokens.eat("{") {
            self.scopes.push(HashMap::new());
        } else if self.tokens.eat("}") {
            self.scopes.pop();
        } else if self.tokens.peek(1) == ":" {
            self.label()?;
        } else if self.tokens.peek(0).starts_with('.') {
            let qualifiers = self.qualifiers()?;
            if qualifiers.has("reg") { self.registers(qualifiers.ty()?)? } else { self.variable(&qualifiers)? }
        } else if !self.tokens.eat(";") {
            let instruction = self.instruction()?;
            self.function.code.push(instruction);
        }
        Ok(())
    }

    fn label_named(&mut self, name: &'a str) -> usize {
        *self.labels.entry(name).or_insert_with(|| {
            self.function.labels.push(Vec::new());
            self.function.labels.len() - 1
        })
    }

    fn label(&mut self) -> Result<()> {
        let name = self.tokens.take()?;
        self.tokens.expect(":")?;
        if self.tokens.eat(".callprototype") {
            self.define(name, Operand::Nothing);
            return self.tokens.skip_past(";");
        }
        let label = self.label_named(name);
        if self.tokens.eat(".branchtargets") {
            let targets = self.list(";", |parser| parser.tokens.take().map(|target| parser.label_named(target)))?;
            self.tables.push((label, targets));
        }
        self.function.labels[label] = vec![self.function.code.len()];
        Ok(())
    }

    fn registers(&mut self, ty: Type) -> Result<()> {
        let names = self.list(";", |parser| {
            let name = parser.tokens.take()?;
            if !parser.tokens.eat("<") {
                return Ok(vec![name.to_owned()]);
            }
            let count = parser.tokens.number()?;
            parser.tokens.expect(">")?;
            Ok((0..count).map(|number| format!("{name}{number}")).collect())
        })?;
        for name in names.into_iter().flatten() {
            self.define(name, Operand::Register(self.function.register_count, mask(ty.bits())));
            self.function.register_count += 1;
        }
        Ok(())
    }

    fn instruction(&mut self) -> Result<Instruction> {
        let guard = if self.tokens.eat("@") { Some(self.operand()?) } else { None };
        let (name, line) = (self.tokens.take()?, self.tokens.line);
        let mut words = name.split('.').map(|word| word.split("::").next().unwrap_or(word));
        let op = words.next().and_then(Op::named).with_context(|| format!("'{name}' is not modelled"))?;
        let (mut types, mut space, mut modifiers) = (Vec::new(), None, 0);
        for word in words {
            if let Some(modifier) = Modifier::named(word) {
                modifiers |= 1 << modifier as u32;
            } else if let Some(ty) = Type::named(word) {
                types.push(ty);
            } else {
                space = Some(Space::named(word).with_context(|| format!("'.{word}' in '{name}' is not modelled"))?);
            }
        }
        let [ty, source_type] = [types.first(), types.last()].map(|ty| ty.copied().unwrap_or(Type::B32));
        let operands = self.list(";", Self::operand)?;
        Ok(Instruction { op, guard, modifiers, space, ty, source_type, operands, line })
    }

    fn operand(&mut self) -> Result<Operand> {
        if self.tokens.is_at_number() {
            return Ok(Operand::Constant(self.tokens.number()?));
        }
        Ok(match self.tokens.take()? {
            "{" => Operand::List(self.list("}", Self::operand)?),
            "(" => Operand::List(self.list(")", Self::operand)?),
            "[" => self.list("]", Self::operand)?.pop().context("an address is empty")?,
            "!" => Operand::Not(Box::new(self.operand()?)),
            name if self.tokens.eat("|") => Operand::List(vec![self.meaning(name), self.operand()?]),
            name => match (self.meaning(name), self.displacement()?) {
                (base, 0) => base,
                (base, offset) => Operand::Offset(Box::new(base), offset),
            },
        })
    }

    /// A name that has not been declared is taken for a later label.
    fn meaning(&mut self, name: &'a str) -> Operand {
        let declared = self.scopes.iter().rev().find_map(|scope| scope.get(name).cloned());
        declared.or_else(|| built_in(name)).unwrap_or_else(|| Operand::Label(self.label_named(name)))
    }
}

fn built_in(name: &str) -> Option<Operand> {
    let (name, axis) = name.split_once('.').unwrap_or((name, "x"));
    let axis = "xyz".find(axis)?;
    Some(Operand::Special(match name {
        "_" => return Some(Operand::Nothing),
        "WARP_SZ" => return Some(Operand::Constant(super::WARP_SIZE as u64)),
        "%tid" => Special::Thread(axis),
        "%ntid" => Special::BlockSize(axis),
        "%ctaid" => Special::Block(axis),
        "%nctaid" => Special::GridSize(axis),
        "%laneid" => Special::Lane,
        "%lanemask_lt" => Special::LowerLanes,
        _ => return None,
    }))
}
