//! Random C++ programs that use what Csmith's do not: loops over arrays that may alias, mixed widths, vectors, structs
//! copied as bytes, switches, exceptions and `restrict` calls.
//!
//! A program has no undefined behaviour by construction, and keeps that when any statement is deleted. Expressions have
//! no side effects, every variable is initialised where it is declared, and every loop counts in its own header.

mod expression;
mod scope;
mod statement;

use fastrand::Rng;

use self::scope::{Array, Int, Scope};
use super::choices::{Chooses, pick_recent};

/// The text that every program starts with.
pub const PRELUDE: &str = include_str!("prelude.h");

/// Every array and pointer has at least this many elements.
const SPAN: usize = 40;

/// A pointer argument starts up to this far into one half of a global array.
const SLACK: usize = 4;

/// The statements that one call may execute, roughly.
const WORK_LIMIT: usize = 20_000;

/// The program for a seed, without its [`PRELUDE`]. A nested statement is indented further than its parent.
pub fn program(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    // With few types in a program, its accesses and expressions meet more often.
    let types = (0..rng.usize(1..5)).map(|_| Int::random(&mut rng)).collect();
    let mut generator = Generator { rng, types, ..Generator::default() };
    generator.program();
    generator.text
}

/// A function that later ones may call.
#[derive(Clone)]
struct Function {
    name: String,
    /// What its two pointer parameters point to.
    element: Int,
    /// Its pointers are `restrict`, and it touches no global.
    is_sealed: bool,
    returns_record: bool,
    work: usize,
}

#[derive(Default)]
struct Generator {
    rng: Rng,
    types: Vec<Int>,
    text: String,
    functions: Vec<Function>,
    scope: Scope,
    /// The statements that the current function executes so far, at most.
    work: usize,
    names_made: usize,
}

impl Chooses for Generator {
    fn rng(&mut self) -> &mut Rng {
        &mut self.rng
    }
}

impl Generator {
    fn program(&mut self) {
        let mut globals = Scope::default();
        let mut names = vec!["record".to_owned()];
        self.line("static Record record;");
        globals.records.push("record".to_owned());
        for ty in self.types.clone() {
            let (scalar, array) = (self.name("g"), self.name("array"));
            let linkage = self.pick(&["static ", ""]);
            self.line(format!("{linkage}{ty} {scalar}, {array}[{}];", 2 * (SPAN + SLACK)));
            globals.variables.push(scalar.clone());
            globals.arrays.push(Array { name: array.clone(), element: ty, is_global: true });
            names.extend([scalar, array]);
        }
        for _ in 0..self.rng.usize(2..7) {
            self.function(&globals);
        }
        self.main(globals, &names);
    }

    fn function(&mut self, globals: &Scope) {
        let (name, element, scalar) = (self.name("f"), self.some_type(), self.some_type());
        let (is_sealed, returns_record) = (self.one_in(3), self.one_in(4));
        let attribute = self.pick(&["static ", "static ", "", "inline ", "static __attribute__((always_inline)) "]);
        let attribute = if self.one_in(6) { "__attribute__((noinline)) " } else { attribute };
        let pointer = format!("{element} *{}", if is_sealed { "__restrict " } else { "" });
        let result = if returns_record { "Record" } else { "u64" };
        self.line(format!("{attribute}{result} {name}({element} a, {scalar} b, {pointer}p, {pointer}q, Record r) {{"));

        self.work = 0;
        self.scope = if is_sealed { Scope::default() } else { globals.clone() };
        self.scope.variables.extend(["a".into(), "b".into()]);
        self.scope.records.push("r".into());
        self.scope.arrays.extend(["p", "q"].map(|name| Array { name: name.into(), element, is_global: false }));
        (self.scope.is_sealed, self.scope.returns_record, self.scope.depth) = (is_sealed, returns_record, 1);
        for _ in 0..self.rng.usize(2..12) {
            self.statement();
        }
        // On the line of the brace, it cannot be deleted alone.
        let result = self.result();
        self.scope.depth = 0;
        self.line(format!("return {result}; }}"));
        self.functions.push(Function { name, element, is_sealed, returns_record, work: self.work });
    }

    fn main(&mut self, globals: Scope, names: &[String]) {
        self.line("int main() {");
        self.scope = Scope { depth: 1, ..globals };
        for name in names {
            let state = self.rng.u32(..);
            self.line(format!("scramble(&{name}, sizeof {name}, {state});"));
        }
        self.scope.constants.push("turn".into());
        for function in self.functions.clone() {
            let (rounds, call) = (self.rng.usize(1..6), self.call(&function).expect("main sees every array"));
            let call = if function.returns_record { format!("record = {call}") } else { format!("see({call})") };
            self.line(format!(
                "for (turn = 0; turn < {rounds}; turn = turn + 1) try {{ {call}; }} catch (...) {{ see(1); }}"
            ));
        }
        for name in names {
            self.line(format!("see_bytes(&{name}, sizeof {name});"));
        }
        self.scope.depth = 0;
        self.line(r#"return printf("%llx\n", hash) < 0; }"#);
    }

    fn line(&mut self, text: impl AsRef<str>) {
        self.text.extend([&"  ".repeat(self.scope.depth), text.as_ref(), "\n"]);
    }

    fn name(&mut self, stem: &str) -> String {
        self.names_made += 1;
        format!("{stem}{}", self.names_made)
    }

    /// One of the things that `choices` lists from the scope, with a liking for the latest. There must be one.
    fn pick_visible<T: Clone>(&mut self, choices: impl Fn(&Scope) -> &[T]) -> T {
        pick_recent(&mut self.rng, choices(&self.scope)).expect("one is in sight")
    }

    fn some_type(&mut self) -> Int {
        self.types[self.rng.usize(..self.types.len())]
    }
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use planish_testkit::{Run, llvm};

    use super::*;

    #[test]
    fn a_seed_fixes_the_program() {
        assert_eq!(program(1), program(1));
        assert_ne!(program(1), program(2));
    }

    #[test]
    fn programs_have_no_undefined_behaviour_that_clang_can_trap() {
        let folder = tempfile::tempdir().unwrap();
        let executable = folder.path().join("program");
        for seed in 0..20 {
            let mut clang = llvm("clang++");
            clang.args(["-w", "-fsanitize=undefined", "-fsanitize-trap=all", "-fuse-ld=lld", "-xc++", "-", "-o"]);
            clang.arg(&executable).input(PRELUDE.to_owned() + &program(seed)).run().unwrap();
            assert_eq!(Command::new(&executable).outcome().unwrap().code, Some(0), "seed {seed}");
        }
    }
}
