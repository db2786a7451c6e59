//! Matching trees of instructions.
//!
//! A pattern is a function from a value to what it captures, and patterns nest as the instructions do. Commutative
//! operations are tried both ways round.
//!
//! ```
//! use planish::pattern::{Matches, add, any, int, mul, one_use};
//! use planish::prelude::*;
//!
//! /// Rewrites `(x + a) * b` to `x * b + a * b`.
//! fn distribute(cx: &mut FunctionContext) -> PassResult {
//!     for inst in cx.body.all_insts().collect::<Vec<_>>() {
//!         if let Some(((x, a), b)) = cx.matches(inst, mul(one_use(add(any, int)), int)) {
//!             let (m, ty, mut builder) = (cx.module, cx.body.ty(inst), cx.before(inst));
//!             let scaled = builder.binary(Opcode::Mul, Flags::empty(), x, m.int_of(ty, b));
//!             let sum = builder.binary(Opcode::Add, Flags::empty(), scaled, m.int_of(ty, a.wrapping_mul(b)));
//!             cx.body.replace(inst, sum);
//!         }
//!     }
//!     Ok(())
//! }
//!
//! let input = "define i32 @f(i32 %x) { %sum = add i32 2, %x  %product = mul i32 %sum, 5  ret i32 %product }";
//! let output = planish::run_on_text(|passes| passes.add(Step::function("p", distribute)), "p", input)?;
//! assert!(output.contains("%1 = mul i32 %x, 5\n  %2 = add i32 %1, 10"), "{output}");
//! # Ok::<(), anyhow::Error>(())
//! ```

use planish_ir::{Body, Flags, Inst, Module, Opcode, Predicate, Value};
use planish_pass::FunctionContext;

/// Tests a value of a body, and captures a `T`. Any function of this shape is one.
pub trait Pattern<T>: Fn(&Module, &Body, Value) -> Option<T> {}

impl<T, F: Fn(&Module, &Body, Value) -> Option<T>> Pattern<T> for F {}

/// Gives [`FunctionContext`] its method `matches`.
pub trait Matches {
    /// What `pattern` captures from `value`, if it matches.
    fn matches<T>(&self, value: impl Into<Value>, pattern: impl Pattern<T>) -> Option<T>;
}

impl Matches for FunctionContext<'_> {
    fn matches<T>(&self, value: impl Into<Value>, pattern: impl Pattern<T>) -> Option<T> {
        pattern(self.module, self.body, value.into())
    }
}

/// Any value.
pub fn any(_: &Module, _: &Body, value: Value) -> Option<Value> {
    Some(value)
}

/// Any constant.
pub fn constant(_: &Module, _: &Body, value: Value) -> Option<Value> {
    value.is_constant().then_some(value)
}

/// An integer constant, or a vector that repeats one, read as signed.
pub fn int(m: &Module, _: &Body, value: Value) -> Option<i128> {
    m.as_splat_int(value).map(|int| int.signed())
}

/// This integer, or a vector that repeats it.
pub fn int_equal_to(wanted: i128) -> impl Pattern<()> {
    move |m: &Module, body: &Body, value| (int(m, body, value)? == wanted).then_some(())
}

/// This very value.
pub fn exactly(wanted: Value) -> impl Pattern<()> {
    move |_: &Module, _: &Body, value| (value == wanted).then_some(())
}

/// What `inner` matches, with the value itself.
pub fn named<T>(inner: impl Pattern<T>) -> impl Pattern<(Value, T)> {
    move |m: &Module, body: &Body, value| Some((value, inner(m, body, value)?))
}

/// What `first` matches, or else `second`.
pub fn either<T>(first: impl Pattern<T>, second: impl Pattern<T>) -> impl Pattern<T> {
    move |m: &Module, body: &Body, value| first(m, body, value).or_else(|| second(m, body, value))
}

/// What `inner` matches, if it is an instruction or an argument with one use.
pub fn one_use<T>(inner: impl Pattern<T>) -> impl Pattern<T> {
    provided(Body::has_one_use, inner)
}

/// What `inner` matches, if it is an instruction with all of these flags.
pub fn with_flags<T>(flags: Flags, inner: impl Pattern<T>) -> impl Pattern<T> {
    provided(move |body, inst| body.flags(inst).contains(flags), inner)
}

fn provided<T>(test: impl Fn(&Body, Inst) -> bool, inner: impl Pattern<T>) -> impl Pattern<T> {
    move |m: &Module, body: &Body, value: Value| test(body, value.as_inst()?).then(|| inner(m, body, value))?
}

/// An instruction with one operand, such as a conversion or a `load`.
pub fn unary<T>(opcode: Opcode, operand: impl Pattern<T>) -> impl Pattern<T> {
    move |m: &Module, body: &Body, value| match *body.operands(body.defined_by(value, opcode)?) {
        [only] => operand(m, body, only),
        _ => None,
    }
}

/// An instruction with two operands. Those of a `store` are the value and the address.
pub fn binary<L, R>(opcode: Opcode, left: impl Pattern<L>, right: impl Pattern<R>) -> impl Pattern<(L, R)> {
    move |m: &Module, body: &Body, value| {
        let [first, second] = *body.operands(body.defined_by(value, opcode)?) else { return None };
        let in_order = |first, second| Some((left(m, body, first)?, right(m, body, second)?));
        in_order(first, second).or_else(|| opcode.is_commutative().then(|| in_order(second, first))?)
    }
}

macro_rules! binary_patterns {
    ($($name:ident $opcode:ident),*) => {$(
        #[doc = concat!("A [`binary`] `", stringify!($name), "`.")]
        pub fn $name<L, R>(left: impl Pattern<L>, right: impl Pattern<R>) -> impl Pattern<(L, R)> {
            binary(Opcode::$opcode, left, right)
        }
    )*};
}

binary_patterns!(add Add, sub Sub, mul Mul, and And, or Or, xor Xor, shl Shl, lshr LShr, ashr AShr);

/// An `icmp` or an `fcmp`. If the operands match the other way round, the predicate is swapped to suit.
pub fn compare<L, R>(left: impl Pattern<L>, right: impl Pattern<R>) -> impl Pattern<(Predicate, L, R)> {
    move |m: &Module, body: &Body, value| {
        let inst = body.defined_by(value, Opcode::ICmp).or_else(|| body.defined_by(value, Opcode::FCmp))?;
        let (predicate, first, second) =
            (body.operation(inst).predicate(), body.operand(inst, 0), body.operand(inst, 1));
        let in_order = |predicate, first, second| Some((predicate, left(m, body, first)?, right(m, body, second)?));
        in_order(predicate, first, second).or_else(|| in_order(predicate.swapped(), second, first))
    }
}

/// A `select`.
pub fn select<C, T, F>(
    condition: impl Pattern<C>,
    if_true: impl Pattern<T>,
    if_false: impl Pattern<F>,
) -> impl Pattern<(C, T, F)> {
    move |m: &Module, body: &Body, value| {
        let [first, second, third] = *body.operands(body.defined_by(value, Opcode::Select)?) else { return None };
        Some((condition(m, body, first)?, if_true(m, body, second)?, if_false(m, body, third)?))
    }
}

/// A direct call of the function with this name and `N` arguments, which it captures.
pub fn call_of<const N: usize>(name: &str) -> impl Pattern<[Value; N]> {
    move |m: &Module, body: &Body, value: Value| {
        let inst = value.as_inst()?;
        body.direct_callee(m, inst).filter(|&callee| m.name_of(callee) == name)?;
        body.call(m, inst)?.arguments().try_into().ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const INPUT: &str = "declare void @use(i1, i64)
        define void @f(i32 %x, i32 %y) {
          %less = icmp slt i32 7, %x
          %down = sub nsw i32 %x, 1
          %pick = select i1 %less, i32 %down, i32 %x
          %wide = zext i32 %pick to i64
          call void @use(i1 %less, i64 %wide)
          ret void
        }";

    #[test]
    fn patterns_capture_what_matches_and_nothing_else() {
        let m = &planish_text::read(INPUT.as_bytes()).unwrap();
        let body = m.body(m.global_named("f").unwrap()).unwrap();
        let values: Vec<Value> = body.arguments().chain(body.all_insts()).map(Value::from).collect();
        let [x, y, less, down, pick, wide, call, _] = values[..] else { panic!("{values:?}") };

        assert_eq!(compare(any, int)(m, body, less), Some((Predicate::Sgt, x, 7)));
        assert_eq!(with_flags(Flags::NSW, sub(exactly(x), int))(m, body, down), Some(((), 1)));
        assert!(sub(constant, any)(m, body, down).is_none() && sub(exactly(y), any)(m, body, down).is_none());
        assert!(with_flags(Flags::NUW, any)(m, body, down).is_none() && one_use(any)(m, body, less).is_none());
        let decrement = either(add(any, int_equal_to(-1)), sub(any, int_equal_to(1)));
        let tree = unary(Opcode::ZExt, named(select(any, one_use(decrement), exactly(x))));
        assert_eq!(tree(m, body, wide), Some((pick, (less, (x, ()), ()))));
        assert_eq!(call_of("use")(m, body, call), Some([less, wide]));
        assert!(call_of::<1>("use")(m, body, call).is_none() && call_of::<2>("other")(m, body, call).is_none());
    }
}
