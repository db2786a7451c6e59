//! Statements.

use super::expression::RECORD_BYTES;
use super::scope::{Array, Scope};
use super::{Function, Generator, SLACK, SPAN, WORK_LIMIT};
use crate::fuzz::choices::Chooses;

const DEPTH_LIMIT: usize = 5;

impl Generator {
    pub(super) fn statement(&mut self) {
        self.work += self.scope.repeats();
        let may_nest = self.rng.usize(..DEPTH_LIMIT) >= self.scope.depth;
        match self.rng.u32(..24) {
            0..=2 if may_nest => self.branch(),
            3..=6 if may_nest && self.scope.repeats() * SPAN < WORK_LIMIT / 10 => self.counted_loop(),
            7 if may_nest => self.switch(),
            8 if may_nest => self.try_block(),
            9 if may_nest => self.labelled_block(),
            _ => {
                let text = self.simple_statement();
                self.line(text + ";");
            }
        }
    }

    fn simple_statement(&mut self) -> String {
        match self.rng.u32(..24) {
            0..=3 => self.declaration(),
            4..=6 => self.call_statement().unwrap_or_else(|| self.assignment()),
            7 | 8 => self.copy(),
            9 | 10 => format!("if {} {}", self.condition(), self.exit()),
            11 | 12 => format!("see({})", self.value()),
            13 if !self.scope.vectors.is_empty() => {
                format!("{} = {}", self.pick_visible(|scope| &scope.vectors), self.vector(2))
            }
            _ => self.assignment(),
        }
    }

    fn assignment(&mut self) -> String {
        let (place, value) = (self.place(), self.value());
        match self.rng.u32(..4) {
            0 => format!("{place} = {}({place}) + u64({value})", self.pick(&["u32", "u64"])),
            1 => format!("{place} {} {value}", self.pick(&["^=", "|=", "&="])),
            _ => format!("{place} = {value}"),
        }
    }

    fn declaration(&mut self) -> String {
        let (name, ty) = (self.name("v"), self.some_type());
        let array = self.pick_visible(|scope| &scope.arrays);
        let element = array.element;
        match self.rng.u32(..12) {
            0 => {
                let text = format!("Lanes {name} = {}", self.vector(1));
                self.scope.vectors.push(name);
                text
            }
            1 | 2 => {
                let fresh = format!("{{u64({}), {{1, u32({})}}}}", self.value(), self.value());
                let copied = self.pick_visible(|scope| &scope.records);
                self.scope.records.push(name.clone());
                format!("Record {name} = {}", self.pick(&[fresh, copied]))
            }
            3 => {
                let text = format!("{ty} {name}[{SPAN}] = {{{ty}({}), 2}}", self.value());
                self.scope.arrays.push(Array { name, element: ty, is_global: false });
                text
            }
            4 => {
                let other = self.array_of(&array);
                let text = format!("{element} *{name} = {} ? +{} : +{}", self.condition(), array.name, other.name);
                self.scope.arrays.push(Array { name, element, is_global: false });
                text
            }
            // A local that may be the target of a reference.
            5 => {
                let (value, condition, other) = (self.value(), self.condition(), self.element(&array));
                self.scope.variables.extend([name.clone(), format!("{name}r")]);
                format!("{element} {name} = {value}, &{name}r = {condition} ? {name} : {other}")
            }
            6 => {
                let value = self.value();
                self.scope.variables.push(name.clone());
                format!("{ty} {name} = {value}; Guard<{ty}> {name}g{{{name}}}")
            }
            _ => {
                let text = format!("{}{ty} {name} = {}", if self.one_in(12) { "volatile " } else { "" }, self.value());
                self.scope.variables.push(name);
                text
            }
        }
    }

    /// An array with the same type of element, which may be the same array.
    fn array_of(&mut self, like: &Array) -> Array {
        let alike: Vec<_> = self.scope.arrays.iter().filter(|array| array.element == like.element).cloned().collect();
        self.pick(&alike)
    }

    fn copy(&mut self) -> String {
        let [to, from] = [(); 2].map(|()| self.pick_visible(|scope| &scope.records));
        let size = self.pick(&[1, 2, 3, 4, 7, 8, 8, 12, 16, 24, RECORD_BYTES]);
        let length = if self.one_in(4) { self.index(size + 1) } else { size.to_string() };
        match self.rng.u32(..6) {
            0 => format!("{to} = {from}"),
            1 => format!("{to}.pair = {} ? {from}.pair : Pair{{{to}.pair.second, 3}}", self.condition()),
            2 => format!("__builtin_memset({}, u8({}), {length})", self.bytes(size), self.value()),
            3 => format!("__builtin_memmove({}, {}, {length})", self.bytes(size), self.bytes(size)),
            // No record overlaps an array.
            _ => {
                let array =
                    format!("(u8 *){} + ({})", self.pick_visible(|scope| &scope.arrays).name, self.index(SPAN - size));
                let record = format!("(u8 *)&{to} + {}", self.rng.usize(..=RECORD_BYTES - size));
                let (to, from) = if self.one_in(2) { (array, record) } else { (record, array) };
                format!("__builtin_memcpy({to}, {from}, {length})")
            }
        }
    }

    fn call_statement(&mut self) -> Option<String> {
        let function = self.rng.choice(&self.functions)?.clone();
        let work = function.work * self.scope.repeats();
        let call = (self.work + work < WORK_LIMIT).then(|| self.call(&function))??;
        self.work += work;
        Some(match function.returns_record {
            true => format!("{} = {call}", self.pick_visible(|scope| &scope.records)),
            false => format!("{} = {call}", self.pick_visible(|scope| &scope.variables)),
        })
    }

    /// A call of the function, if pointers that suit it are in sight.
    pub(super) fn call(&mut self, function: &Function) -> Option<String> {
        let suits = |array: &&Array| array.element == function.element && (array.is_global || !function.is_sealed);
        let [p, q] = if self.scope.is_sealed {
            // The first array of a sealed function is its own `p`.
            (function.is_sealed && self.scope.arrays[0].element == function.element)
                .then(|| ["p".into(), "q".into()])?
        } else {
            let arrays: Vec<_> = self.scope.arrays.iter().filter(suits).cloned().collect();
            let halves = [0, if function.is_sealed { SPAN + SLACK } else { 0 }];
            halves.map(|half| match self.pick(&arrays) {
                Array { name, is_global: true, .. } => format!("{name} + {}", half + self.rng.usize(..SLACK)),
                array => array.name,
            })
        };
        let pointers = match self.rng.u32(..3) {
            0 => format!("{p}, {q}"),
            1 => format!("{q}, {p}"),
            _ => {
                let swap = self.condition();
                format!("{swap} ? {q} : {p}, {swap} ? {p} : {q}")
            }
        };
        let record = self.pick_visible(|scope| &scope.records);
        Some(format!("{}({}, {}, {pointers}, {record})", function.name, self.value(), self.value()))
    }

    /// What the current function may return.
    pub(super) fn result(&mut self) -> String {
        match self.scope.returns_record {
            true => self.pick_visible(|scope| &scope.records),
            false => format!("u64({}) + u64({})", self.value(), self.place()),
        }
    }

    fn exit(&mut self) -> String {
        match self.rng.u32(..8) {
            0..=5 if !self.scope.exits.is_empty() => self.pick_visible(|scope| &scope.exits),
            0 | 6 => self.throw(),
            _ => format!("return {}", self.result()),
        }
    }

    fn throw(&mut self) -> String {
        format!("throw {}({})", self.pick(&["u32", "i64"]), self.value())
    }

    /// Writes `header { ... } footer`, where the statements inside see what `enter` adds to the scope.
    fn block(&mut self, header: &str, footer: &str, enter: impl FnOnce(&mut Scope)) {
        self.line(format!("{header} {{").trim_start());
        let outer = self.scope.clone();
        self.scope.depth += 1;
        enter(&mut self.scope);
        for _ in 0..self.rng.usize(1..5) {
            self.statement();
        }
        self.scope = outer;
        self.line(format!("}}{footer}"));
    }

    fn branch(&mut self) {
        let header = format!("if {}", self.condition());
        self.block(&header, "", |_| {});
        if self.one_in(2) {
            self.block("else", "", |_| {});
        }
    }

    fn counted_loop(&mut self) {
        let (i, bound) = (self.name("k"), self.pick(&[2, 3, 5, 8, 17, 19, 33, SPAN - 3]));
        let end = if self.one_in(2) { bound.to_string() } else { format!("u8({}) % {}", self.value(), bound + 1) };
        let (ty, start) = (self.pick(&["i32", "i32", "u32", "i64", "u64", "u8", "i16"]), self.rng.usize(..3));
        let header = match self.rng.u32(..6) {
            0 => format!("for ({ty} {i} = {end}; {i}-- > 0;)"),
            1 => format!("for ({ty} {i} = 0, {i}n = {end}; {i} != {i}n; {i}++)"),
            2 => format!("for (i32 {i} = {end} - 1; {i} >= {start}; {i} -= {})", self.rng.u32(1..4)),
            3 => format!("for ({ty} {i} = {start}; {i} < {end} && {}; {i}++)", self.condition()),
            _ => format!("for ({ty} {i} = {start}; {i} < {end}; {i} += {})", self.pick(&[1, 1, 1, 2, 3])),
        };
        self.block(&header, "", |scope| {
            scope.constants.push(i.clone());
            scope.counters.push((i, bound));
            scope.exits.extend(["break".into(), "continue".into()]);
        });
    }

    fn switch(&mut self) {
        let (first, stride) = (self.rng.i32(-2..3), self.pick(&[1, 1, 2, 5]));
        let header = format!("switch (i32({}){}) {{", self.value(), self.pick(&[" & 7", " % 5", " & 3", ""]));
        self.line(header);
        self.scope.depth += 1;
        let (cases, default) = (self.rng.i32(1..6), self.rng.i32(0..8));
        // Cases that only set one variable become selects and tables.
        let target = self.one_in(3).then(|| self.pick_visible(|scope| &scope.variables));
        for case in 0..cases {
            let label =
                if case == default { "default:".to_owned() } else { format!("case {}:", first + case * stride) };
            let footer = self.pick(&[" break;", " break;", ""]);
            match &target {
                Some(target) => {
                    let value = self.rng.i32(-1..4);
                    self.line(format!("{label} {target} = {value};{footer}"));
                }
                None => self.block(&label, footer, |scope| scope.exits.push("break".into())),
            }
        }
        self.scope.depth -= 1;
        self.line("}");
    }

    fn try_block(&mut self) {
        let throw = self.throw();
        self.block("try", "", |scope| scope.exits.push(throw));
        let (caught, ty) = (self.name("e"), self.pick(&["u32", "i64"]));
        self.block(&format!("catch ({ty} {caught})"), "", |scope| {
            scope.variables.push(caught);
            scope.exits.push("throw".into());
        });
        if self.one_in(2) {
            self.line("catch (...) {}");
        }
    }

    fn labelled_block(&mut self) {
        let label = self.name("out");
        self.block("", &format!(" {label}:;"), |scope| scope.exits.push(format!("goto {label}")));
    }
}
