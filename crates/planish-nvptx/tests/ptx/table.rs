//! The rows of the table of intrinsics give the instructions that LLVM gives.

use std::fmt::Write;

use planish_testkit::{Run, llvm};

/// The instructions of each function that do more than move values, with the parameters that their operands come from.
fn essence(ptx: &str) -> Vec<String> {
    let (mut found, mut sources) = (Vec::new(), std::collections::HashMap::new());
    let code = ptx.lines().map(|line| line.split("//").next().unwrap()).collect::<Vec<_>>().join("\n");
    for statement in
        code.split(';').map(|it| it.rsplit(['\n']).take_while(|line| line.trim() != "{").collect::<Vec<_>>())
    {
        let statement = statement.into_iter().rev().collect::<Vec<_>>().join(" ");
        let words = Vec::from_iter(
            statement.split(|c: char| c.is_whitespace() || ",{}[]|".contains(c)).filter(|it| !it.is_empty()),
        );
        match words[..] {
            [load, register, parameter] if load.starts_with("ld.param") => {
                drop(sources.insert(register.to_owned(), parameter.to_owned()))
            }
            ["ret"] => sources.clear(),
            [mnemonic, ..] if mnemonic.starts_with('.') || mnemonic.starts_with("st.param") => {}
            [mnemonic, ref operands @ ..] => {
                let is_register = |it: &str| it.starts_with('%') && it.ends_with(|c: char| c.is_ascii_digit());
                let origin = |&it: &&str| {
                    sources.get(it).cloned().unwrap_or_else(|| if is_register(it) { "_" } else { it }.to_owned())
                };
                found.push(format!("{mnemonic} {}", Vec::from_iter(operands.iter().map(origin)).join(", ")));
            }
            [] => {}
        }
    }
    found
}

#[test]
fn a_sample_of_each_family_agrees_with_llvm() {
    let mut module = String::new();
    for (number, line) in include_str!("intrinsics.txt").lines().enumerate() {
        let (result, (name, parameters)) = line.split_once(" @").map(|(a, b)| (a, b.split_once('(').unwrap())).unwrap();
        let parameters = parameters.strip_suffix(')').unwrap().split(", ").filter(|it| !it.is_empty());
        let is_constant = |it: &str| it.split_once(' ').is_some_and(|(_, value)| value.parse::<i32>().is_ok());
        let arguments = Vec::from_iter(
            parameters
                .enumerate()
                .map(|(index, it)| if is_constant(it) { it.to_owned() } else { format!("{it} %p{index}") }),
        );
        let own = Vec::from_iter(arguments.iter().filter(|it| it.contains('%')).cloned()).join(", ");
        let call = format!("call {result} @llvm.nvvm.{name}({})", arguments.join(", "));
        let body = if result == "void" { format!("{call}\nret void") } else { format!("%r = {call}\nret {result} %r") };
        let _ = writeln!(module, "define {result} @f{number}({own}) {{\n{body}\n}}");
    }
    let theirs =
        llvm("llc").args(["-march=nvptx64", "-mcpu=sm_90", "-mattr=+ptx87"]).input(module.clone()).run_text().unwrap();
    let (ours, theirs) = (essence(&crate::compile(crate::on("sm_90"), &module)), essence(&theirs));
    ours.iter().zip(&theirs).for_each(|(ours, theirs)| assert_eq!(ours, theirs));
    assert_eq!(ours.len(), theirs.len());
    assert!(ours.len() >= include_str!("intrinsics.txt").lines().count());
}
