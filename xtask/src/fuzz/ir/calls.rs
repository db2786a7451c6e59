//! Functions and their calls.

use std::fmt::Arguments;
use std::mem::take;

use planish_ir::Predicate;

use super::Generator;
use super::memory::RECORD_BYTES;
use super::scope::{Array, Place, Scope};
use super::types::{Ty, Val, listed};
use crate::fuzz::choices::{Chooses, pick_recent};

/// The instructions that one call may execute, roughly.
const WORK_LIMIT: usize = 40_000;

/// A recursive function goes at most this deep.
const RECURSION_MASK: usize = 7;

#[derive(Clone, PartialEq, Eq)]
enum Parameter {
    Scalar(Ty),
    /// Most calls pass this constant.
    Usually(Val),
    /// At most the module's bound.
    Count(Ty),
    Array(Ty),
    /// A pointer to one value.
    Reference(Ty),
    /// A record, `byval`.
    Record,
    /// A pointer to a function with the signature of the one that has this number.
    Callback(usize),
}

#[derive(Clone, PartialEq, Eq)]
struct Signature {
    parameters: Vec<Parameter>,
    results: Vec<Ty>,
    is_sealed: bool,
}

/// A function that later ones may call.
#[derive(Clone)]
pub struct Function {
    name: String,
    signature: Signature,
    work: usize,
}

fn result_type(results: &[Ty]) -> String {
    match results {
        [] => "void".to_owned(),
        [result] => result.to_string(),
        _ => format!("{{ {} }}", listed(results)),
    }
}

fn by_value() -> String {
    format!("byval([{RECORD_BYTES} x i8]) align 8")
}

impl Generator {
    fn signature(&mut self) -> Signature {
        if let Some(other) = self.rng.choice(&self.functions).cloned().filter(|_| self.one_in(3)) {
            return other.signature;
        }
        let (is_sealed, count) = (self.one_in(3), self.pick(&[Ty::I32, Ty::I64]));
        let mut parameters = vec![Parameter::Count(count), Parameter::Scalar(self.some_type())];
        for _ in 0..self.rng.usize(1..6) {
            let (ty, callbacks) = (self.some_type(), if is_sealed { 0 } else { self.functions.len() });
            parameters.push(match self.rng.u32(..12) {
                0 => Parameter::Scalar(ty),
                1 => Parameter::Usually(self.constant(ty)),
                2 | 3 => Parameter::Reference(ty),
                4 => Parameter::Record,
                5 if callbacks > 0 => Parameter::Callback(self.rng.usize(..callbacks)),
                _ => Parameter::Array(if ty.is_usual() { ty.element() } else { self.types[0] }),
            });
        }
        Signature {
            parameters,
            results: (0..self.pick(&[0, 1, 1, 1, 2])).map(|_| self.some_type()).collect(),
            is_sealed,
        }
    }

    pub(super) fn function(&mut self, globals: &Scope) {
        let (name, signature) = (self.name("@f"), self.signature());
        let (is_sealed, results) = (signature.is_sealed, signature.results.clone());
        let visible = if is_sealed { Scope::default() } else { globals.clone() };
        self.start_function(Scope { is_sealed, results, ..visible });
        let parameters = listed(signature.parameters.iter().map(|it| self.receive(it)).collect::<Vec<_>>());
        let mut function = Function { name, signature, work: 0 };
        let recurs = self.one_in(8);
        if recurs {
            self.scope.repeats = RECURSION_MASK;
        }
        (0..self.rng.usize(1..7)).for_each(|_| self.statement());
        if recurs {
            self.recur(&function);
        }
        self.return_values();

        function.work = self.text.work;
        let linkage = self.pick(&["internal", "internal", "internal", "dso_local", "linkonce_odr", "weak"]);
        let attributes =
            self.pick(&["", "", "", "noinline", "noinline", "noinline", "mustprogress", "optsize", "alwaysinline"]);
        let result = result_type(&function.signature.results);
        self.finish_function(format_args!("{linkage} {result} {}({parameters}) {attributes}", function.name));
        self.functions.push(function);
    }

    pub(super) fn start_function(&mut self, scope: Scope) {
        (self.scope, self.text.work, self.text.block) = (Scope { repeats: 1, ..scope }, 0, "entry".to_owned());
    }

    pub(super) fn finish_function(&mut self, head: Arguments<'_>) {
        let (allocas, body) = (take(&mut self.text.allocas), take(&mut self.text.body));
        let personality = if body.contains("landingpad") { "personality ptr @__gxx_personality_v0" } else { "" };
        self.top_level(format_args!("define {head} #0 {personality} {{\nentry:\n{allocas}{body}}}"));
    }

    /// Puts a parameter in scope, and gives its declaration.
    fn receive(&mut self, parameter: &Parameter) -> String {
        let name = self.name("%p");
        let pointer = Val::pointer(&name);
        let mut attributes = self.pick(&["", "noundef "]).to_owned();
        if self.scope.is_sealed && matches!(parameter, Parameter::Array(_) | Parameter::Reference(_)) {
            attributes += "noalias ";
        }
        let mut declared = Ty::POINTER;
        match *parameter {
            Parameter::Scalar(ty) | Parameter::Usually(Val { ty, .. }) => {
                let (value, copy) = (Val { ty, name: name.clone() }, self.local(&Val { ty, name: name.clone() }));
                self.scope.values.push(value);
                self.scope.variables.push(copy);
                declared = ty;
            }
            Parameter::Count(ty) => {
                self.scope.counts.push(Val { ty, name: name.clone() });
                declared = ty;
            }
            Parameter::Array(element) => {
                let objects = if self.scope.is_sealed { self.own_object() } else { Array::OUTSIDE };
                self.scope.arrays.push(Array { pointer, element, objects, slack: 0 });
            }
            Parameter::Reference(ty) => {
                if self.one_in(2) {
                    attributes +=
                        &format!("align {} dereferenceable({}) ", ty.bytes(), (ty.bits * ty.lanes).div_ceil(8));
                }
                self.scope.variables.push(Place::new(ty, pointer));
            }
            Parameter::Record => {
                attributes += &by_value();
                self.scope.records.push(pointer);
            }
            Parameter::Callback(like) => {
                self.scope.callbacks.push(Function { name: name.clone(), ..self.functions[like].clone() });
            }
        }
        format!("{declared} {attributes} {name}")
    }

    pub(super) fn return_values(&mut self) {
        let values: Vec<_> = self.scope.results.clone().into_iter().map(|ty| self.value(ty)).collect();
        self.write_return(&values);
    }

    fn write_return(&mut self, values: &[Val]) {
        let ty = result_type(&self.scope.results);
        let mut result = match values {
            [] => String::new(),
            [value] => value.name.clone(),
            _ => "poison".to_owned(),
        };
        for (index, value) in values.iter().enumerate().filter(|_| values.len() > 1) {
            result = self.emit(value.ty, format_args!("insertvalue {ty} {result}, {value}, {index}")).name;
        }
        self.line(format_args!("ret {ty} {result}"));
    }

    /// A call of the function to itself with a lower count, which is a tail call or nearly one.
    fn recur(&mut self, function: &Function) {
        let depth = self.with_number("and", &self.scope.counts[0].clone(), RECURSION_MASK);
        let goes_on = self.compare(Predicate::Ne, &depth, &depth.ty.number(0));
        self.when(&goes_on, |this| {
            let terms: Vec<_> = function.signature.results.iter().map(|&ty| this.expression(ty, 1)).collect();
            let mut arguments = this.arguments(&function.signature);
            arguments[0] = this.with_number("sub", &depth, 1).to_string();
            let mut results = this.call_with(function, &arguments);
            for (result, term) in results.iter_mut().zip(&terms) {
                if this.one_in(2) {
                    let name = if term.ty.is_float() { "fadd" } else { this.pick(&["add", "mul", "xor", "sub"]) };
                    *result = this.binary(name, term, result);
                }
            }
            this.write_return(&results);
            this.start_dead_block();
        });
    }

    pub(super) fn call_statement(&mut self) {
        let is_allowed = |function: &&Function| {
            (function.signature.is_sealed || !self.scope.is_sealed)
                && self.text.work + function.work * self.scope.repeats < WORK_LIMIT
        };
        let callees: Vec<_> = self.functions.iter().chain(&self.scope.callbacks).filter(is_allowed).cloned().collect();
        let Some(mut callee) = pick_recent(&mut self.rng, &callees) else { return };
        if self.one_in(5) {
            callee.name = self.function_pointer(&callee.signature).name;
        }
        for result in self.call(&callee) {
            let place = self.place(result.ty);
            let converted = self.convert(result, place.ty);
            self.store(&converted, &place);
        }
    }

    /// A pointer to some function that has this signature.
    fn function_pointer(&mut self, signature: &Signature) -> Val {
        let alike = self.functions.iter().filter(|function| function.signature == *signature);
        let alike: Vec<_> = alike.map(|function| Val::pointer(&function.name)).collect();
        let (one, other) = (self.pick(&alike), self.pick(&alike));
        match self.rng.u32(..4) {
            0 => {
                let condition = self.condition();
                self.select(&condition, &one, &other)
            }
            1 => {
                let (table, kind, index) =
                    (self.name("@table"), self.pick(&["constant", "global"]), self.count(Ty::I32, 1));
                self.top_level(format_args!("{table} = internal {kind} [2 x ptr] [{one}, {other}], align 8"));
                let entry = self.offset(Ty::POINTER, &Val::pointer(table), &index);
                self.load(&Place { align: 4, ..Place::new(Ty::POINTER, entry) })
            }
            _ => one,
        }
    }

    pub(super) fn call(&mut self, function: &Function) -> Vec<Val> {
        let arguments = self.arguments(&function.signature);
        self.call_with(function, &arguments)
    }

    fn call_with(&mut self, function: &Function, arguments: &[String]) -> Vec<Val> {
        let (results, name) = (&function.signature.results, self.name("%result"));
        let (ty, target) =
            (result_type(results), if results.is_empty() { String::new() } else { format!("{name} = ") });
        self.text.work += function.work * self.scope.repeats;
        self.call_or_invoke(format_args!("{ty} {}({})", function.name, listed(arguments)), &target);
        let part = |(index, &part): (usize, &Ty)| match results.len() {
            1 => Val { ty: part, name: name.clone() },
            _ => self.emit(part, format_args!("extractvalue {ty} {name}, {index}")),
        };
        results.iter().enumerate().map(part).collect()
    }

    /// Writes `target`, and then a call that unwinds to the handler in scope, if there is one.
    pub(super) fn call_or_invoke(&mut self, call: Arguments<'_>, target: &str) {
        let Some(handler) = self.scope.handler.clone() else { return self.line(format_args!("{target}call {call}")) };
        let next = self.name("returned");
        self.line(format_args!("{target}invoke {call} to label %{next} unwind label %{handler}"));
        self.start_block(&next);
    }

    fn arguments(&mut self, signature: &Signature) -> Vec<String> {
        let mut passed_objects = 0;
        let argument = |parameter: &Parameter| match *parameter {
            Parameter::Usually(ref constant) if !self.one_in(6) => constant.to_string(),
            Parameter::Scalar(ty) | Parameter::Usually(Val { ty, .. }) => self.expression(ty, 0).to_string(),
            Parameter::Count(ty) => self.count(ty, self.bound).to_string(),
            Parameter::Array(element) => {
                let array = self.array_argument(element, if signature.is_sealed { passed_objects } else { 0 });
                passed_objects |= array.objects;
                let any = if self.one_in(2) { array.slack } else { self.rng.usize(..=array.slack) };
                let offset = match self.one_in(2) {
                    true => self.count(self.size_type, array.slack.min(self.bound)),
                    false => self.size_type.number(any as i128),
                };
                self.offset(element, &array.pointer, &offset).to_string()
            }
            Parameter::Reference(ty) => self.reference_argument(ty, signature.is_sealed).to_string(),
            Parameter::Record => {
                let record = pick_recent(&mut self.rng, &self.scope.records).unwrap_or_else(|| self.local_record());
                format!("ptr {} {}", by_value(), record.name)
            }
            Parameter::Callback(like) => self.function_pointer(&self.functions[like].signature.clone()).to_string(),
        };
        signature.parameters.iter().map(argument).collect()
    }

    /// An array that overlaps none of `avoided`.
    fn array_argument(&mut self, element: Ty, avoided: u64) -> Array {
        let suits = |array: &&Array| array.element == element && array.objects & avoided == 0;
        let arrays: Vec<_> = self.scope.arrays.iter().filter(suits).cloned().collect();
        pick_recent(&mut self.rng, &arrays).unwrap_or_else(|| {
            let array = self.local_array(element);
            self.scope.arrays.push(array.clone());
            array
        })
    }

    fn reference_argument(&mut self, ty: Ty, must_be_alone: bool) -> Val {
        let place = self.place(ty);
        if !must_be_alone && place.ty == ty && place.align == ty.bytes() && !place.is_volatile {
            return place.pointer;
        }
        let value = self.expression(ty, 0);
        let place = self.local(&value);
        self.scope.variables.insert(0, place.clone());
        place.pointer
    }
}
