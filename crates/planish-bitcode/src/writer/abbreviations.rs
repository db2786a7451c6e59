//! The abbreviations that the writer defines.

use crate::bitstream::Scalar::{Char6, Fixed, Literal, Vbr};
use crate::bitstream::{Abbreviation, BitWriter, FIRST_ABBREVIATION, Tail};
use crate::codes::{STRING_ENTRY, block};

/// Defines the abbreviations of one block, and `record`, which writes any record in the shortest form that there is.
///
/// A form is chosen by the record's code and length alone, so each operand is in chunks, of the width given.
macro_rules! short_forms {
    ($module:ident, width $width:literal {
        $($name:ident = $code:ident [$($chunk:literal),*];)*
    } $(any length { $($open_name:ident = $open_code:ident;)* })? $(apart { $($other:ident = $scalars:expr, $tail:expr;)* })?) => {
        pub mod $module {
            use super::*;
            use crate::codes::$module as code;

            /// The width of abbreviation ids in the block.
            pub const WIDTH: u32 = $width;

            #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
            enum Position {
                $($name,)* $($($open_name,)*)? $($($other,)*)?
            }

            const fn form(position: Position, scalars: &'static [crate::bitstream::Scalar], tail: Tail) -> Abbreviation {
                Abbreviation { id: FIRST_ABBREVIATION + position as u32, scalars, tail }
            }

            $(const $name: Abbreviation =
                form(Position::$name, &[Literal(code::$code as u64), $(Vbr($chunk)),*], Tail::None);)*
            $($(const $open_name: Abbreviation =
                form(Position::$open_name, &[Literal(code::$open_code as u64)], Tail::Array(Vbr(6)));)*)?
            $($(pub const $other: Abbreviation = form(Position::$other, &$scalars, $tail);)*)?

            pub(super) const ALL: &[&Abbreviation] = &[$(&$name,)* $($(&$open_name,)*)? $($(&$other,)*)?];
            const _: () = assert!(FIRST_ABBREVIATION as usize + ALL.len() <= 1 << WIDTH);

            pub fn record(out: &mut BitWriter, code: u32, operands: &[u64]) {
                match code {
                    $(code::$code if operands.len() == $name.scalars.len() - 1 => out.abbreviated(&$name, operands),)*
                    $($(code::$open_code => out.with_array(&$open_name, &[], operands),)*)?
                    _ => out.record(code, operands),
                }
            }
        }
    };
}

short_forms! {
    function, width 5 {
        LOAD = LOAD [6, 6, 4, 2];
        STORE = STORE [6, 6, 4, 2];
        ALLOCA = ALLOCA [6, 6, 6, 8];
        BINARY = BINARY [6, 6, 5];
        FLAGGED_BINARY = BINARY [6, 6, 5, 3];
        CAST = CAST [6, 6, 5];
        COMPARE = COMPARE [6, 6, 7];
        JUMP = BR [6];
        BRANCH = BR [6, 6, 6];
        RET_VOID = RET [];
        RET = RET [6];
        UNREACHABLE = UNREACHABLE [];
        LOCATION = LOCATION [6, 6, 6, 6, 2];
        SAME_LOCATION = SAME_LOCATION [];
        DEBUG_DECLARE = DEBUG_DECLARE [6, 6, 6, 6];
        DEBUG_PLAIN_VALUE = DEBUG_PLAIN_VALUE [6, 6, 6, 6];
    } any length {
        GEP = GEP;
        CALL = CALL;
        INVOKE = INVOKE;
        PHI = PHI;
    }
}

short_forms! {
    constant, width 4 {
        SET_TYPE = SET_TYPE [6];
        INTEGER = INTEGER [6];
        NULL = NULL [];
    } any length {
        AGGREGATE = AGGREGATE;
    } apart {
        BYTES = [Fixed(4)], Tail::Array(Fixed(8));
    }
}

short_forms! {
    metadata, width 4 {
        VALUE = VALUE [6, 6];
        LOCATION = LOCATION [2, 6, 6, 6, 6, 2];
        ATTACHMENT = ATTACHMENT [6, 4, 6];
    } any length {
        TUPLE = TUPLE;
    } apart {
        STRINGS = [Literal(code::STRINGS as u64), Vbr(6), Vbr(6)], Tail::Blob;
        INDEX_OFFSET = [Literal(code::INDEX_OFFSET as u64), Fixed(32), Fixed(32)], Tail::None;
    }
}

/// The forms of a record that names a value or a block.
pub mod name {
    use super::*;

    pub const WIDTH: u32 = 3;
    pub const PLAIN: Abbreviation = Abbreviation { id: 4, scalars: &[Fixed(2), Vbr(6)], tail: Tail::Array(Char6) };
    pub const ANY: Abbreviation = Abbreviation { id: 5, scalars: &[Fixed(2), Vbr(6)], tail: Tail::Array(Fixed(8)) };
}

/// The one record of the string table.
pub const STRING_TABLE: Abbreviation =
    Abbreviation { id: 4, scalars: &[Literal(STRING_ENTRY as u64)], tail: Tail::Blob };

/// Defines the abbreviations of all blocks inside the module's.
pub fn write_block_info(out: &mut BitWriter) {
    out.block_info(&[
        (block::FUNCTION, function::ALL),
        (block::CONSTANTS, constant::ALL),
        (block::METADATA, metadata::ALL),
        (block::ATTACHMENTS, metadata::ALL),
        (block::VALUE_NAMES, &[&name::PLAIN, &name::ANY]),
    ]);
}
