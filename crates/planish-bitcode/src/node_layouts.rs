//! The record of each specialised metadata node. One description drives both the reader and the writer.
//!
//! A record is a header, whose lowest bit says `distinct`, and then the slots. Releases only ever add slots at the end,
//! so a short record leaves the remaining fields at their defaults, and an older dialect is written by stopping early.

use planish_compat::Dialect;
use planish_ir::NodeKind;
use planish_ir::metadata::schema::field;

use crate::codes::metadata;

/// How one or more of a node's fields are stored. Each number is a field's position.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Slot {
    /// A metadata id plus one, or zero for null.
    Ref(usize),
    /// A metadata id.
    NonNullRef(usize),
    /// A plain integer.
    Int(usize),
    /// A plain integer, or for null this value.
    IntOr(usize, u64),
    /// A plain integer plus one, or zero for null.
    OneBased(usize),
    /// As `Int`, or as `ConstantRef` if the header has the layout's `sizes_are_refs` bit.
    Size(usize),
    /// As `Ref`, with an `i64` constant standing for a plain integer.
    ConstantRef(usize),
    /// As `Ref`, with the expression `DW_OP_consts, n` standing for a plain integer.
    ExpressionRef(usize),
    /// Several plain integers in one word, each given with its width, from the lowest bit.
    Packed(&'static [(usize, u32)]),
    /// The first field, or the second with the top bit set.
    Either(usize, usize),
    /// The width of a wide integer whose words end the record.
    Width(usize),
    /// Those words.
    Words(usize),
    /// The number of words and the width of a wide integer in one operand, then the words.
    Wide(usize),
    /// An operand that no longer means anything.
    Unused,
}

impl Slot {
    /// The field, if it is one that holds either a plain integer or metadata that computes it.
    #[inline]
    pub const fn computed_field(self) -> Option<usize> {
        match self {
            Size(field) | ConstantRef(field) | ExpressionRef(field) => Some(field),
            _ => None,
        }
    }
}

/// The bit that picks the second field of [`Slot::Either`].
pub const SECOND_CHOICE: u64 = 1 << 63;

/// The record of one kind of node.
pub struct Layout {
    pub kind: NodeKind,
    pub code: u32,
    /// Header bits that mark the current form of the record, which every supported release writes.
    pub version: u64,
    /// The header bit that changes the meaning of [`Slot::Size`], or zero.
    pub sizes_are_refs: u64,
    /// A boolean field that is kept in the header's second bit.
    pub header_field: Option<usize>,
    pub slots: &'static [Slot],
    has_computed_slots: bool,
}

impl Layout {
    const fn new(kind: NodeKind, code: u32, slots: &'static [Slot]) -> Self {
        let (mut has_computed_slots, mut index) = (false, 0);
        while index < slots.len() {
            has_computed_slots |= slots[index].computed_field().is_some();
            index += 1;
        }
        Self { kind, code, version: 0, sizes_are_refs: 0, header_field: None, slots, has_computed_slots }
    }

    const fn version(self, version: u64) -> Self {
        Self { version, ..self }
    }

    const fn sizes_are_refs(self, sizes_are_refs: u64) -> Self {
        Self { sizes_are_refs, ..self }
    }

    const fn header_field(self, field: usize) -> Self {
        Self { header_field: Some(field), ..self }
    }

    /// The layout of a kind of node. A tuple has none.
    #[inline]
    pub fn of(kind: NodeKind) -> Option<&'static Self> {
        LAYOUTS.get(usize::from(INDEX.0[kind as usize]))
    }

    /// The layout of the records with this code.
    #[inline]
    pub fn with_code(code: u32) -> Option<&'static Self> {
        LAYOUTS.get(usize::from(*INDEX.1.get(code as usize)?))
    }

    /// The slots of a kind of node that have a [`Slot::computed_field`], each with that field.
    #[inline]
    pub fn computed_slots(kind: NodeKind) -> impl Iterator<Item = (Slot, usize)> {
        let slots = Self::of(kind).filter(|layout| layout.has_computed_slots).map_or(&[][..], |layout| layout.slots);
        slots.iter().filter_map(|&slot| Some((slot, slot.computed_field()?)))
    }

    /// The slots that a release of LLVM knows.
    pub fn slots_in(&self, dialect: Dialect) -> &'static [Slot] {
        let is_newer = |slot: &Slot| match *slot {
            Ref(field) | Int(field) | IntOr(field, _) => !dialect.has_field(&self.kind.fields()[field]),
            _ => false,
        };
        &self.slots[..self.slots.iter().position(is_newer).unwrap_or(self.slots.len())]
    }
}

/// Positions in [`LAYOUTS`], by kind and by code.
static INDEX: ([u8; NodeKind::ALL.len()], [u8; 64]) = {
    let mut index = ([u8::MAX; NodeKind::ALL.len()], [u8::MAX; 64]);
    let mut position = 0;
    while position < LAYOUTS.len() {
        index.0[LAYOUTS[position].kind as usize] = position as u8;
        index.1[LAYOUTS[position].code as usize] = position as u8;
        position += 1;
    }
    index
};

use Slot::*;

macro_rules! layouts {
    ($($kind:ident $fields:ident = $code:expr, [$($slot:expr),*] $(.$modifier:ident($argument:expr))*;)*) => {
        &[$({
            #[allow(unused_imports)]
            use field::$fields::*;
            Layout::new(NodeKind::$kind, $code, &[$($slot),*]) $(.$modifier($argument))*
        }),*]
    };
}

static LAYOUTS: &[Layout] = layouts! {
    Location location = metadata::LOCATION, [
        Int(LINE), Int(COLUMN), NonNullRef(SCOPE), Ref(INLINED_AT), Int(IS_IMPLICIT_CODE), Int(ATOM_GROUP),
        Int(ATOM_RANK)
    ];
    Generic generic = 12, [Int(TAG), Unused, Ref(HEADER)];
    Subrange subrange = 13, [
        ConstantRef(COUNT), ConstantRef(LOWER_BOUND), ConstantRef(UPPER_BOUND), ConstantRef(STRIDE)
    ].version(4);
    Enumerator enumerator = 14, [Width(VALUE), Ref(NAME), Words(VALUE)].version(4).header_field(IS_UNSIGNED);
    BasicType basic_type = 15, [
        Int(TAG), Ref(NAME), Size(SIZE), Int(ALIGN), Int(ENCODING), Int(FLAGS), Int(NUM_EXTRA_INHABITANTS),
        Int(DATA_SIZE)
    ].sizes_are_refs(2);
    File file = 16, [Ref(FILENAME), Ref(DIRECTORY), Int(CHECKSUM_KIND), Ref(CHECKSUM), Ref(SOURCE)];
    DerivedType derived_type = 17, [
        Int(TAG), Ref(NAME), Ref(FILE), Int(LINE), Ref(SCOPE), Ref(BASE_TYPE), Size(SIZE), Int(ALIGN), Size(OFFSET),
        Int(FLAGS), Ref(EXTRA_DATA), OneBased(DWARF_ADDRESS_SPACE), Ref(ANNOTATIONS),
        Packed(&[
            (PTR_AUTH_KEY, 4), (PTR_AUTH_IS_ADDRESS_DISCRIMINATED, 1), (PTR_AUTH_EXTRA_DISCRIMINATOR, 16),
            (PTR_AUTH_ISA_POINTER, 1), (PTR_AUTH_AUTHENTICATES_NULL_VALUES, 1),
        ])
    ].sizes_are_refs(2);
    CompositeType composite_type = 18, [
        Int(TAG), Ref(NAME), Ref(FILE), Int(LINE), Ref(SCOPE), Ref(BASE_TYPE), Size(SIZE), Int(ALIGN), Size(OFFSET),
        Int(FLAGS), Ref(ELEMENTS), Int(RUNTIME_LANG), Ref(VTABLE_HOLDER), Ref(TEMPLATE_PARAMS), Ref(IDENTIFIER),
        Ref(DISCRIMINATOR), Ref(DATA_LOCATION), Ref(ASSOCIATED), Ref(ALLOCATED), ConstantRef(RANK), Ref(ANNOTATIONS),
        Int(NUM_EXTRA_INHABITANTS), Ref(SPECIFICATION), IntOr(ENUM_KIND, 0xffff_ffff), Ref(BIT_STRIDE)
    ].version(2).sizes_are_refs(4);
    SubroutineType subroutine_type = 19, [Int(FLAGS), Ref(TYPES), Int(CC)].version(2);
    CompileUnit compile_unit = 20, [
        Either(LANGUAGE, SOURCE_LANGUAGE_NAME), Ref(FILE), Ref(PRODUCER), Int(IS_OPTIMIZED), Ref(FLAGS),
        Int(RUNTIME_VERSION), Ref(SPLIT_DEBUG_FILENAME), Int(EMISSION_KIND), Ref(ENUMS), Ref(RETAINED_TYPES), Unused,
        Ref(GLOBALS), Ref(IMPORTS), Int(DWO_ID), Ref(MACROS), Int(SPLIT_DEBUG_INLINING), Int(DEBUG_INFO_FOR_PROFILING),
        Int(NAME_TABLE_KIND), Int(RANGES_BASE_ADDRESS), Ref(SYSROOT), Ref(SDK), Int(SOURCE_LANGUAGE_VERSION)
    ];
    Subprogram subprogram = 21, [
        Ref(SCOPE), Ref(NAME), Ref(LINKAGE_NAME), Ref(FILE), Int(LINE), Ref(TYPE), Int(SCOPE_LINE),
        Ref(CONTAINING_TYPE), Int(SP_FLAGS), Int(VIRTUAL_INDEX), Int(FLAGS), Ref(UNIT), Ref(TEMPLATE_PARAMS),
        Ref(DECLARATION), Ref(RETAINED_NODES), Int(THIS_ADJUSTMENT), Ref(THROWN_TYPES), Ref(ANNOTATIONS),
        Ref(TARGET_FUNC_NAME), Int(KEY_INSTRUCTIONS)
    ].version(6);
    LexicalBlock lexical_block = 22, [Ref(SCOPE), Ref(FILE), Int(LINE), Int(COLUMN)];
    LexicalBlockFile lexical_block_file = 23, [Ref(SCOPE), Ref(FILE), Int(DISCRIMINATOR)];
    Namespace namespace = 24, [Ref(SCOPE), Ref(NAME)].header_field(EXPORT_SYMBOLS);
    TemplateTypeParameter template_type_parameter = 25, [Ref(NAME), Ref(TYPE), Int(DEFAULTED)];
    TemplateValueParameter template_value_parameter = 26, [Int(TAG), Ref(NAME), Ref(TYPE), Int(DEFAULTED), Ref(VALUE)];
    GlobalVariable global_variable = 27, [
        Ref(SCOPE), Ref(NAME), Ref(LINKAGE_NAME), Ref(FILE), Int(LINE), Ref(TYPE), Int(IS_LOCAL), Int(IS_DEFINITION),
        Ref(DECLARATION), Ref(TEMPLATE_PARAMS), Int(ALIGN), Ref(ANNOTATIONS)
    ].version(4);
    LocalVariable local_variable = 28, [
        Ref(SCOPE), Ref(NAME), Ref(FILE), Int(LINE), Ref(TYPE), Int(ARG), Int(FLAGS), Int(ALIGN), Ref(ANNOTATIONS)
    ].version(2);
    Expression expression = 29, [].version(6);
    ObjCProperty objc_property = 30, [
        Ref(NAME), Ref(FILE), Int(LINE), Ref(SETTER), Ref(GETTER), Int(ATTRIBUTES), Ref(TYPE)
    ];
    ImportedEntity imported_entity = 31, [
        Int(TAG), Ref(SCOPE), Ref(ENTITY), Int(LINE), Ref(NAME), Ref(FILE), Ref(ELEMENTS)
    ];
    Module module = 32, [
        Ref(FILE), Ref(SCOPE), Ref(NAME), Ref(CONFIG_MACROS), Ref(INCLUDE_PATH), Ref(APINOTES), Int(LINE), Int(IS_DECL)
    ];
    Macro macro_definition = 33, [Int(TYPE), Int(LINE), Ref(NAME), Ref(VALUE)];
    MacroFile macro_file = 34, [Int(TYPE), Int(LINE), Ref(FILE), Ref(NODES)];
    GlobalVariableExpression global_variable_expression = 37, [Ref(VAR), Ref(EXPR)];
    Label label = 40, [
        Ref(SCOPE), Ref(NAME), Ref(FILE), Int(LINE), Int(COLUMN), IntOr(CORO_SUSPEND_IDX, u64::MAX)
    ].header_field(IS_ARTIFICIAL);
    StringType string_type = 41, [
        Int(TAG), Ref(NAME), Ref(STRING_LENGTH), Ref(STRING_LENGTH_EXPRESSION), Ref(STRING_LOCATION_EXPRESSION),
        Size(SIZE), Int(ALIGN), Int(ENCODING)
    ].sizes_are_refs(2);
    CommonBlock common_block = 44, [Ref(SCOPE), Ref(DECLARATION), Ref(NAME), Ref(FILE), Int(LINE)];
    GenericSubrange generic_subrange = 45, [
        ExpressionRef(COUNT), ExpressionRef(LOWER_BOUND), ExpressionRef(UPPER_BOUND), ExpressionRef(STRIDE)
    ];
    AssignId assign_id = 47, [];
    SubrangeType subrange_type = 48, [
        Ref(NAME), Ref(FILE), Int(LINE), Ref(SCOPE), Size(SIZE), Int(ALIGN), Int(FLAGS), Ref(BASE_TYPE),
        ConstantRef(LOWER_BOUND), ConstantRef(UPPER_BOUND), ConstantRef(STRIDE), ConstantRef(BIAS)
    ].sizes_are_refs(2);
    FixedPointType fixed_point_type = 49, [
        Int(TAG), Ref(NAME), Size(SIZE), Int(ALIGN), Int(ENCODING), Int(FLAGS), Int(KIND), Int(FACTOR),
        Wide(NUMERATOR), Wide(DENOMINATOR)
    ].sizes_are_refs(2);
};

#[test]
fn every_field_of_every_kind_is_stored_exactly_once() {
    for &kind in &NodeKind::ALL[1..] {
        let layout = Layout::of(kind).unwrap_or_else(|| panic!("{kind:?} has no layout"));
        let mut stored = Vec::from_iter(layout.header_field);
        for &slot in layout.slots {
            match slot {
                Ref(field)
                | NonNullRef(field)
                | Int(field)
                | IntOr(field, _)
                | OneBased(field)
                | Size(field)
                | ConstantRef(field)
                | ExpressionRef(field)
                | Words(field)
                | Wide(field) => stored.push(field),
                Packed(parts) => stored.extend(parts.iter().map(|part| part.0)),
                Either(first, second) => stored.extend([first, second]),
                Width(_) | Unused => {}
            }
        }
        stored.sort_unstable();
        assert_eq!(stored, Vec::from_iter(0..kind.fields().len()), "{kind:?}");
        assert_eq!(Layout::with_code(layout.code).map(|found| found.kind), Some(kind));
    }
}
