//! Files that no tool at hand would write, built record by record.

use planish_ir::{AttrKind, Position, Type};

use super::read;
use crate::bitstream::BitWriter;
use crate::codes::{MAGIC, attribute, block, constant, function, identification, module, name, types};

type Records<'a> = &'a [(u32, &'a [u64])];

fn put(out: &mut BitWriter, id: u32, records: Records<'_>) {
    out.block(id, 3, |out| records.iter().for_each(|(code, operands)| out.record(*code, operands)));
}

/// A file of the format without a string table, whose types are `i32`, `void`, `i32*` and `void (i32*)`.
fn file(producer: &str, contents: impl FnOnce(&mut BitWriter)) -> Vec<u8> {
    let mut out = BitWriter::top_level();
    out.aligned_bytes(&MAGIC);
    out.block(block::IDENTIFICATION, 3, |out| out.text_record(identification::PRODUCER, &[], producer.as_bytes()));
    out.block(block::MODULE, 3, |out| {
        out.record(module::VERSION, &[1]);
        let table: Records<'_> =
            &[(types::INTEGER, &[32]), (types::VOID, &[]), (types::TYPED_POINTER, &[0]), (types::FUNCTION, &[0, 1, 2])];
        put(out, block::TYPES, table);
        contents(out);
    });
    out.finish()
}

fn refusal_of_body(producer: &str, records: Records<'_>) -> String {
    let file = file(producer, |out| {
        out.record(module::FUNCTION, &[3, 0, 0, 0, 0, 0, 0, 0]);
        put(out, block::FUNCTION, records);
        put(out, block::VALUE_NAMES, &[(name::VALUE, &[0, b'f' as u64])]);
    });
    read(&file).unwrap_err().to_string()
}

#[test]
fn an_unknown_record_is_refused_with_the_producer() {
    assert_eq!(
        refusal_of_body("LLVM31.1.0", &[(function::BLOCK_COUNT, &[1]), (99, &[])]),
        "unsupported bitcode: unknown instruction code 99 in function @f (written by LLVM31.1.0; planish reads LLVM 14 to 22)"
    );
}

#[test]
fn malformed_bodies_are_refused_with_the_cause() {
    let one_block = (function::BLOCK_COUNT, &[1][..]);
    let cases: [(Records<'_>, &str); 5] = [
        (&[(function::BLOCK_COUNT, &[1 << 40])], "the number of blocks is impossible"),
        (&[one_block, (function::FREEZE, &[1])], "a block has no terminator"),
        (&[one_block, (function::BR, &[1])], "block 1 is not defined"),
        (&[one_block, (function::RET, &[0, 0])], "value 2 is not defined"),
        (&[one_block, (function::RET, &[]), (function::RET, &[])], "an instruction is outside every block"),
    ];
    for (records, cause) in cases {
        let message = refusal_of_body("LLVM22.1.0", records);
        assert!(message.starts_with(&format!("invalid bitcode: {cause} in function @f")), "{message}");
    }
}

#[test]
fn a_constant_that_contains_itself_is_refused() {
    let file = file("LLVM22.1.0", |out| put(out, block::CONSTANTS, &[(constant::BINARY, &[0, 0, 0])]));
    assert!(read(&file).unwrap_err().to_string().contains("a constant contains itself"));
}

#[test]
fn an_attribute_on_an_absurd_parameter_is_refused() {
    let file = file("LLVM22.1.0", |out| {
        put(
            out,
            block::ATTRIBUTE_GROUPS,
            &[(attribute::GROUP, &[1, 1 << 31, attribute::FLAG, AttrKind::NoUndef.code()])],
        );
        put(out, block::ATTRIBUTE_LISTS, &[(attribute::LIST, &[1])]);
    });
    assert!(read(&file).unwrap_err().to_string().contains("absurd parameter"));
}

#[test]
fn types_that_old_records_leave_out_come_from_typed_pointers() {
    let file = file("LLVM3.8.0", |out| {
        put(out, block::ATTRIBUTE_GROUPS, &[(attribute::GROUP, &[1, 1, attribute::FLAG, AttrKind::ByVal.code()])]);
        put(out, block::ATTRIBUTE_LISTS, &[(attribute::LIST, &[1])]);
        out.record(module::VARIABLE, &[2, 0, 0, 0, 0, 0]);
        out.record(module::FUNCTION, &[3, 0, 1, 0, 1, 0, 0, 0]);
        put(out, block::VALUE_NAMES, &[(name::VALUE, &[0, b'v' as u64]), (name::FUNCTION, &[1, 0, b'f' as u64])]);
    });
    let m = read(&file).unwrap();
    let [variable, function] = ["v", "f"].map(|name| m.global(m.global_named(name).unwrap()));
    assert_eq!(variable.value_type, Type::I32);
    let by_value = m.find_attr(function.attributes(), Position::Param(0), AttrKind::ByVal);
    assert_eq!(by_value.and_then(|attr| attr.as_type()), Some(Type::I32));
}
