//! planish as a library inside a small front end: it compiles a formula in `x`, written in reverse Polish notation.
//!
//!     cargo run --example calculator -- x 2 + 3 + x -

use planish::pass::Runner;
use planish::prelude::*;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (mut module, mut body) = (Module::new(), Body::new(&[Type::I64]));
    let x = Value::from(body.arguments().next().ok_or("no argument")?);
    let (mut builder, mut stack) = (body.at_end(&module, Block::ENTRY), Vec::new());
    for word in std::env::args().skip(1) {
        let mut apply = |opcode| match (stack.pop(), stack.pop()) {
            (Some(right), Some(left)) => Ok(builder.binary(opcode, Flags::empty(), left, right)),
            _ => Err(format!("'{word}' needs two operands")),
        };
        let value = match word.as_str() {
            "x" => x,
            "+" => apply(Opcode::Add)?,
            "-" => apply(Opcode::Sub)?,
            "*" => apply(Opcode::Mul)?,
            number => module.int_of(Type::I64, number.parse()?),
        };
        stack.push(value);
    }
    builder.ret(Some(stack.pop().ok_or("the formula is empty")?));

    let mut formula =
        Global::internal_function(&module, "formula", module.function_type(Type::I64, &[Type::I64], false));
    formula.linkage = Linkage::External;
    module.add_function(formula, body);
    planish::verify(&module)?;
    Runner::default().run(&planish::registry().parse("default<O2>")?, &mut module)?;
    print!("{}", planish::text::module_to_string(&module));
    Ok(())
}
