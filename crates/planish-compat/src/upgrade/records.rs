//! Calls of `llvm.dbg.*` become debug records.

use planish_ir::metadata::dwarf::DW_OP_deref;
use planish_ir::{DebugRecord, Md, Module, RecordKind, Type, Value};
use smallvec::smallvec;

use crate::calls::CallEdit;

/// The debug intrinsics that there have been.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum DebugIntrinsic {
    Plain(RecordKind),
    /// `llvm.dbg.addr`: a value record for what is at an address.
    Address,
    /// `llvm.dbg.value` with an offset as its second operand.
    OffsetValue,
}

impl DebugIntrinsic {
    pub fn recognise(name: &[u8], params: &[Type]) -> Option<DebugIntrinsic> {
        const M: Type = Type::METADATA;
        Some(match (name.strip_prefix(b"llvm.dbg.")?, params) {
            (b"value", [M, M, M]) => Self::Plain(RecordKind::Value),
            (b"declare", [M, M] | [M, M, M]) => Self::Plain(RecordKind::Declare),
            (b"assign", [M, M, M, M, M, M]) => Self::Plain(RecordKind::Assign),
            (b"label", [M]) => Self::Plain(RecordKind::Label),
            (b"addr", [M, M, M]) => Self::Address,
            (b"value", [M, Type::I64, M] | [M, Type::I64, M, M]) => Self::OffsetValue,
            _ => return None,
        })
    }

    pub fn replace(self, call: &mut CallEdit) -> Option<()> {
        if self == Self::OffsetValue && !call.arguments.remove(1).0.is_zero() {
            return call.erase();
        }
        let (m, argument) = (call.m, |index: usize| call.arguments[index].0);
        // The oldest forms have no expression, which makes their debug info invalid.
        let node = |index: usize| call.arguments.get(index).and_then(|one| m.as_metadata(one.0)).unwrap_or_default();
        let kind = if let Self::Plain(kind) = self { kind } else { RecordKind::Value };
        let mut record = DebugRecord {
            kind,
            is_list: false,
            values: smallvec![],
            variable: node(usize::from(kind != RecordKind::Label)),
            expression: if kind == RecordKind::Label { Md::NULL } else { node(2) },
            location: call.body.location(call.inst),
            assignment: (kind == RecordKind::Assign).then(|| (node(3), unwrapped(m, argument(4)), node(5))),
        };
        // Readers pass the values of a `DIArgList` as a bundle.
        match call.body.call(m, call.inst)?.bundles().next() {
            _ if kind == RecordKind::Label => {}
            Some((_, list)) => {
                (record.is_list, record.values) = (true, list.iter().map(|&one| unwrapped(m, one)).collect())
            }
            None => record.values.push(unwrapped(m, argument(0))),
        }
        if self == Self::Address {
            record.expression = m.expression(record.expression)?.append(&[DW_OP_deref]).intern(m);
        }
        call.body.add_record(call.inst, record);
        call.erase()
    }
}

/// A constant that is passed as metadata, even alone in a tuple, is held by a record as itself.
fn unwrapped(m: &Module, value: Value) -> Value {
    let Some(md) = m.as_metadata(value) else { return value };
    match *m.md_operands(md) {
        [Md::NULL] => m.metadata_argument(m.md_tuple(&[])),
        [only] => m.as_md_value(only).unwrap_or(value),
        _ => m.as_md_value(md).unwrap_or(value),
    }
}
