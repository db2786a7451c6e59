//! The fields of every kind of metadata node. This one table drives the readers, the writers and the verifier.
//!
//! A specialised node has one operand per field, in the table's order, which is the order of printing. An absent field
//! holds its default. The operands of an expression are its integers, and those of a generic node continue
//! past its fields.

use super::dwarf::{self, Vocabulary};

/// What a field may hold.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum FieldType {
    /// Any metadata, or null. The verifier decides which kinds make sense.
    Node,
    /// A string. The empty string is held as null.
    String,
    /// A string, where the empty string differs from null.
    ExactString,
    /// A plain integer of at most this value.
    Unsigned(u64),
    /// A plain integer: a 32-bit signed number, sign-extended.
    Signed32,
    /// A plain integer: 0 or 1.
    Bool,
    /// A plain integer that has a name in this vocabulary.
    Named(Vocabulary),
    /// A plain integer: a set of this vocabulary's flags.
    Flags(Vocabulary),
    /// A plain integer read as unsigned, or a node that computes it. Null is held as zero.
    UnsignedOrNode,
    /// A plain integer read as signed, a node that computes it, or null.
    SignedOrNode,
    /// An integer of any width: a plain integer if it fits in 64 bits, else an integer constant. It is read as signed,
    /// except in an enumerator with `isUnsigned`, and a fixed-point type whose encoding is not `DW_ATE_signed_fixed`.
    WideInteger,
}

/// When a field appears in text.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Presence {
    /// It may be left out, and is printed only when it differs from its default.
    Optional,
    /// As [`Optional`](Self::Optional), but text may not spell out a null or empty value.
    OptionalNonNull,
    /// It may be left out, but is always printed.
    Printed,
    /// It must be given.
    Required,
    /// It must be given, and may not be null.
    RequiredNonNull,
}

/// One field of a specialised node.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Field {
    /// The label in text.
    pub name: &'static str,
    /// What it may hold.
    pub ty: FieldType,
    /// When it appears in text.
    pub presence: Presence,
    /// The plain integer that an absent field holds, or `None` if it holds null.
    pub default: Option<u64>,
    /// The first LLVM release that has the field; 0 if all the supported ones do.
    pub since: u32,
}

impl Field {
    const fn new(name: &'static str, ty: FieldType) -> Self {
        let default = if matches!(ty, Node | String | ExactString | SignedOrNode) { None } else { Some(0) };
        Self { name, ty, presence: Presence::Optional, default, since: 0 }
    }

    /// Whether text must give the field.
    pub const fn is_required(&self) -> bool {
        matches!(self.presence, Presence::Required | Presence::RequiredNonNull)
    }

    const fn required(self) -> Self {
        Self { presence: Presence::Required, ..self }
    }

    const fn non_null(self) -> Self {
        Self {
            presence: if self.is_required() { Presence::RequiredNonNull } else { Presence::OptionalNonNull },
            ..self
        }
    }

    const fn printed(self) -> Self {
        Self { presence: Presence::Printed, ..self }
    }

    const fn default(self, value: u64) -> Self {
        Self { default: Some(value), ..self }
    }

    /// For an integer whose absence differs from every value.
    const fn nullable(self) -> Self {
        Self { default: None, ..self }
    }

    const fn since(self, release: u32) -> Self {
        Self { since: release, ..self }
    }
}

use FieldType::{Bool, ExactString, Node, Signed32, SignedOrNode, String, UnsignedOrNode, WideInteger};

const U8: FieldType = FieldType::Unsigned(0xff);
const U16: FieldType = FieldType::Unsigned(0xffff);
const U32: FieldType = FieldType::Unsigned(0xffff_ffff);
const U64: FieldType = FieldType::Unsigned(u64::MAX);
const U3: FieldType = FieldType::Unsigned(7);
const DW_TAG: FieldType = FieldType::Named(Vocabulary::Tag);
const DW_ATE: FieldType = FieldType::Named(Vocabulary::Encoding);
const DW_LANG: FieldType = FieldType::Named(Vocabulary::Language);
const DW_LNAME: FieldType = FieldType::Named(Vocabulary::LanguageName);
const DW_CC: FieldType = FieldType::Named(Vocabulary::CallingConvention);
const DW_MACINFO: FieldType = FieldType::Named(Vocabulary::MacroType);
const ENUM_KIND: FieldType = FieldType::Named(Vocabulary::EnumKind);
const CHECKSUM_KIND: FieldType = FieldType::Named(Vocabulary::ChecksumKind);
const EMISSION_KIND: FieldType = FieldType::Named(Vocabulary::EmissionKind);
const NAME_TABLE_KIND: FieldType = FieldType::Named(Vocabulary::NameTableKind);
const FIXED_POINT_KIND: FieldType = FieldType::Named(Vocabulary::FixedPointKind);
const DI_FLAGS: FieldType = FieldType::Flags(Vocabulary::Flag);
const SP_FLAGS: FieldType = FieldType::Flags(Vocabulary::SubprogramFlag);

macro_rules! node_kinds {
    ($($kind:ident $text:literal $module:ident {
        $($position:ident $label:literal: $ty:ident $(.$modifier:ident($($argument:expr)?))*,)*
    })*) => {
        /// The kind of a metadata node.
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        #[repr(u8)]
        pub enum NodeKind {
            /// `!{...}`
            Tuple,
            $(
                #[doc = concat!("`!", $text, "(...)`")]
                $kind,
            )*
        }

        impl NodeKind {
            /// Every kind, in the order of their discriminants.
            pub const ALL: &[Self] = &[Self::Tuple, $(Self::$kind,)*];

            /// The name in text, without the `!`. A tuple's is empty.
            pub const fn name(self) -> &'static str {
                match self {
                    Self::Tuple => "",
                    $(Self::$kind => $text,)*
                }
            }

            /// The specialised kind with this name in text.
            pub fn from_name(name: &str) -> Option<Self> {
                match name {
                    $($text => Some(Self::$kind),)*
                    _ => None,
                }
            }

            /// The fields, in operand order.
            pub const fn fields(self) -> &'static [Field] {
                match self {
                    Self::Tuple => &[],
                    $(Self::$kind => const { &[$(Field::new($label, $ty) $(.$modifier($($argument)?))*,)*] },)*
                }
            }
        }

        /// The position of each field among its node's operands, such as `field::subprogram::SCOPE`.
        pub mod field {
            $(
                #[doc = concat!("The fields of `!", $text, "`.")]
                pub mod $module {
                    #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
                    enum Position {
                        $($position,)*
                        End,
                    }

                    $(
                        #[doc = concat!("`", $label, ":`")]
                        pub const $position: usize = Position::$position as usize;
                    )*

                    /// The number of fields.
                    pub const FIELD_COUNT: usize = Position::End as usize;
                }
            )*
        }
    };
}

node_kinds! {
    Location "DILocation" location {
        LINE "line": U32.printed(),
        COLUMN "column": U16,
        SCOPE "scope": Node.required().non_null(),
        INLINED_AT "inlinedAt": Node,
        IS_IMPLICIT_CODE "isImplicitCode": Bool,
        ATOM_GROUP "atomGroup": U64.since(21),
        ATOM_RANK "atomRank": U8.since(21),
    }
    Expression "DIExpression" expression {}
    AssignId "DIAssignID" assign_id {}
    Generic "GenericDINode" generic {
        TAG "tag": DW_TAG.required(),
        HEADER "header": String,
    }
    GlobalVariableExpression "DIGlobalVariableExpression" global_variable_expression {
        VAR "var": Node.required(),
        EXPR "expr": Node.required(),
    }
    Subrange "DISubrange" subrange {
        COUNT "count": SignedOrNode.non_null(),
        LOWER_BOUND "lowerBound": SignedOrNode,
        UPPER_BOUND "upperBound": SignedOrNode,
        STRIDE "stride": SignedOrNode,
    }
    GenericSubrange "DIGenericSubrange" generic_subrange {
        COUNT "count": SignedOrNode,
        LOWER_BOUND "lowerBound": SignedOrNode,
        UPPER_BOUND "upperBound": SignedOrNode,
        STRIDE "stride": SignedOrNode,
    }
    Enumerator "DIEnumerator" enumerator {
        NAME "name": String.required(),
        VALUE "value": WideInteger.required(),
        IS_UNSIGNED "isUnsigned": Bool,
    }
    BasicType "DIBasicType" basic_type {
        TAG "tag": DW_TAG.default(dwarf::DW_TAG_base_type),
        NAME "name": String,
        SIZE "size": UnsignedOrNode,
        ALIGN "align": U32,
        DATA_SIZE "dataSize": U32.since(22),
        ENCODING "encoding": DW_ATE,
        NUM_EXTRA_INHABITANTS "num_extra_inhabitants": U32.since(20),
        FLAGS "flags": DI_FLAGS,
    }
    FixedPointType "DIFixedPointType" fixed_point_type {
        TAG "tag": DW_TAG.default(dwarf::DW_TAG_base_type),
        NAME "name": String,
        SIZE "size": UnsignedOrNode,
        ALIGN "align": U32,
        ENCODING "encoding": DW_ATE,
        FLAGS "flags": DI_FLAGS,
        KIND "kind": FIXED_POINT_KIND.printed(),
        FACTOR "factor": Signed32,
        NUMERATOR "numerator": WideInteger,
        DENOMINATOR "denominator": WideInteger,
    }
    StringType "DIStringType" string_type {
        TAG "tag": DW_TAG.default(dwarf::DW_TAG_string_type),
        NAME "name": String,
        STRING_LENGTH "stringLength": Node,
        STRING_LENGTH_EXPRESSION "stringLengthExpression": Node,
        STRING_LOCATION_EXPRESSION "stringLocationExpression": Node,
        SIZE "size": UnsignedOrNode,
        ALIGN "align": U32,
        ENCODING "encoding": DW_ATE,
    }
    DerivedType "DIDerivedType" derived_type {
        TAG "tag": DW_TAG.required(),
        NAME "name": String,
        SCOPE "scope": Node,
        FILE "file": Node,
        LINE "line": U32,
        BASE_TYPE "baseType": Node.required(),
        SIZE "size": UnsignedOrNode,
        ALIGN "align": U32,
        OFFSET "offset": UnsignedOrNode,
        FLAGS "flags": DI_FLAGS,
        EXTRA_DATA "extraData": Node,
        DWARF_ADDRESS_SPACE "dwarfAddressSpace": U32.nullable(),
        ANNOTATIONS "annotations": Node,
        PTR_AUTH_KEY "ptrAuthKey": U3,
        PTR_AUTH_IS_ADDRESS_DISCRIMINATED "ptrAuthIsAddressDiscriminated": Bool,
        PTR_AUTH_EXTRA_DISCRIMINATOR "ptrAuthExtraDiscriminator": U16,
        PTR_AUTH_ISA_POINTER "ptrAuthIsaPointer": Bool,
        PTR_AUTH_AUTHENTICATES_NULL_VALUES "ptrAuthAuthenticatesNullValues": Bool,
    }
    SubrangeType "DISubrangeType" subrange_type {
        NAME "name": String,
        SCOPE "scope": Node,
        FILE "file": Node,
        LINE "line": U32,
        SIZE "size": UnsignedOrNode,
        ALIGN "align": U32,
        FLAGS "flags": DI_FLAGS,
        BASE_TYPE "baseType": Node.printed(),
        LOWER_BOUND "lowerBound": SignedOrNode,
        UPPER_BOUND "upperBound": SignedOrNode,
        STRIDE "stride": SignedOrNode,
        BIAS "bias": SignedOrNode,
    }
    CompositeType "DICompositeType" composite_type {
        TAG "tag": DW_TAG.required(),
        NAME "name": String,
        SCOPE "scope": Node,
        FILE "file": Node,
        LINE "line": U32,
        BASE_TYPE "baseType": Node,
        SIZE "size": UnsignedOrNode,
        ALIGN "align": U32,
        OFFSET "offset": UnsignedOrNode,
        NUM_EXTRA_INHABITANTS "num_extra_inhabitants": U32.since(20),
        FLAGS "flags": DI_FLAGS,
        ELEMENTS "elements": Node,
        RUNTIME_LANG "runtimeLang": DW_LANG,
        VTABLE_HOLDER "vtableHolder": Node,
        TEMPLATE_PARAMS "templateParams": Node,
        IDENTIFIER "identifier": String,
        DISCRIMINATOR "discriminator": Node,
        DATA_LOCATION "dataLocation": Node,
        ASSOCIATED "associated": Node,
        ALLOCATED "allocated": Node,
        RANK "rank": SignedOrNode,
        ANNOTATIONS "annotations": Node,
        SPECIFICATION "specification": Node.since(20),
        ENUM_KIND "enumKind": ENUM_KIND.nullable().since(21),
        BIT_STRIDE "bitStride": Node.since(21),
    }
    SubroutineType "DISubroutineType" subroutine_type {
        FLAGS "flags": DI_FLAGS,
        CC "cc": DW_CC,
        TYPES "types": Node.required(),
    }
    File "DIFile" file {
        FILENAME "filename": String.required(),
        DIRECTORY "directory": String.required(),
        CHECKSUM_KIND "checksumkind": CHECKSUM_KIND,
        CHECKSUM "checksum": ExactString,
        SOURCE "source": ExactString,
    }
    CompileUnit "DICompileUnit" compile_unit {
        LANGUAGE "language": DW_LANG.nullable(),
        SOURCE_LANGUAGE_NAME "sourceLanguageName": DW_LNAME.nullable().since(22),
        SOURCE_LANGUAGE_VERSION "sourceLanguageVersion": U32.since(22),
        FILE "file": Node.required().non_null(),
        PRODUCER "producer": String,
        IS_OPTIMIZED "isOptimized": Bool.printed(),
        FLAGS "flags": String,
        RUNTIME_VERSION "runtimeVersion": U32.printed(),
        SPLIT_DEBUG_FILENAME "splitDebugFilename": String,
        EMISSION_KIND "emissionKind": EMISSION_KIND.printed(),
        ENUMS "enums": Node,
        RETAINED_TYPES "retainedTypes": Node,
        GLOBALS "globals": Node,
        IMPORTS "imports": Node,
        MACROS "macros": Node,
        DWO_ID "dwoId": U64,
        SPLIT_DEBUG_INLINING "splitDebugInlining": Bool.default(1),
        DEBUG_INFO_FOR_PROFILING "debugInfoForProfiling": Bool,
        NAME_TABLE_KIND "nameTableKind": NAME_TABLE_KIND,
        RANGES_BASE_ADDRESS "rangesBaseAddress": Bool,
        SYSROOT "sysroot": String,
        SDK "sdk": String,
    }
    Subprogram "DISubprogram" subprogram {
        NAME "name": String,
        LINKAGE_NAME "linkageName": String,
        SCOPE "scope": Node.printed(),
        FILE "file": Node,
        LINE "line": U32,
        TYPE "type": Node,
        SCOPE_LINE "scopeLine": U32,
        CONTAINING_TYPE "containingType": Node,
        VIRTUAL_INDEX "virtualIndex": U32,
        THIS_ADJUSTMENT "thisAdjustment": Signed32,
        FLAGS "flags": DI_FLAGS,
        SP_FLAGS "spFlags": SP_FLAGS.printed(),
        UNIT "unit": Node,
        TEMPLATE_PARAMS "templateParams": Node,
        DECLARATION "declaration": Node,
        RETAINED_NODES "retainedNodes": Node,
        THROWN_TYPES "thrownTypes": Node,
        ANNOTATIONS "annotations": Node,
        TARGET_FUNC_NAME "targetFuncName": String,
        KEY_INSTRUCTIONS "keyInstructions": Bool.since(21),
    }
    LexicalBlock "DILexicalBlock" lexical_block {
        SCOPE "scope": Node.required().non_null(),
        FILE "file": Node,
        LINE "line": U32,
        COLUMN "column": U16,
    }
    LexicalBlockFile "DILexicalBlockFile" lexical_block_file {
        SCOPE "scope": Node.required().non_null(),
        FILE "file": Node,
        DISCRIMINATOR "discriminator": U32.required(),
    }
    Namespace "DINamespace" namespace {
        NAME "name": String,
        SCOPE "scope": Node.required(),
        EXPORT_SYMBOLS "exportSymbols": Bool,
    }
    CommonBlock "DICommonBlock" common_block {
        SCOPE "scope": Node.required(),
        DECLARATION "declaration": Node.printed(),
        NAME "name": String,
        FILE "file": Node,
        LINE "line": U32,
    }
    Module "DIModule" module {
        SCOPE "scope": Node.required(),
        NAME "name": String.required(),
        CONFIG_MACROS "configMacros": String,
        INCLUDE_PATH "includePath": String,
        APINOTES "apinotes": String,
        FILE "file": Node,
        LINE "line": U32,
        IS_DECL "isDecl": Bool,
    }
    TemplateTypeParameter "DITemplateTypeParameter" template_type_parameter {
        NAME "name": String,
        TYPE "type": Node.required(),
        DEFAULTED "defaulted": Bool,
    }
    TemplateValueParameter "DITemplateValueParameter" template_value_parameter {
        TAG "tag": DW_TAG.default(dwarf::DW_TAG_template_value_parameter),
        NAME "name": String,
        TYPE "type": Node,
        DEFAULTED "defaulted": Bool,
        VALUE "value": Node.required(),
    }
    GlobalVariable "DIGlobalVariable" global_variable {
        NAME "name": String.non_null(),
        LINKAGE_NAME "linkageName": String,
        SCOPE "scope": Node.printed(),
        FILE "file": Node,
        LINE "line": U32,
        TYPE "type": Node,
        IS_LOCAL "isLocal": Bool.printed(),
        IS_DEFINITION "isDefinition": Bool.printed().default(1),
        DECLARATION "declaration": Node,
        TEMPLATE_PARAMS "templateParams": Node,
        ALIGN "align": U32,
        ANNOTATIONS "annotations": Node,
    }
    LocalVariable "DILocalVariable" local_variable {
        NAME "name": String,
        ARG "arg": U16,
        SCOPE "scope": Node.required().non_null(),
        FILE "file": Node,
        LINE "line": U32,
        TYPE "type": Node,
        FLAGS "flags": DI_FLAGS,
        ALIGN "align": U32,
        ANNOTATIONS "annotations": Node,
    }
    Label "DILabel" label {
        SCOPE "scope": Node.required().non_null(),
        NAME "name": String.required(),
        FILE "file": Node.required(),
        LINE "line": U32.required(),
        COLUMN "column": U16.since(21),
        IS_ARTIFICIAL "isArtificial": Bool.since(21),
        CORO_SUSPEND_IDX "coroSuspendIdx": U32.nullable().since(21),
    }
    ObjCProperty "DIObjCProperty" objc_property {
        NAME "name": String,
        FILE "file": Node,
        LINE "line": U32,
        SETTER "setter": String,
        GETTER "getter": String,
        ATTRIBUTES "attributes": U32,
        TYPE "type": Node,
    }
    ImportedEntity "DIImportedEntity" imported_entity {
        TAG "tag": DW_TAG.required(),
        NAME "name": String,
        SCOPE "scope": Node.required(),
        ENTITY "entity": Node,
        FILE "file": Node,
        LINE "line": U32,
        ELEMENTS "elements": Node,
    }
    Macro "DIMacro" macro_definition {
        TYPE "type": DW_MACINFO.required(),
        LINE "line": U32,
        NAME "name": String.required(),
        VALUE "value": String,
    }
    MacroFile "DIMacroFile" macro_file {
        TYPE "type": DW_MACINFO.default(dwarf::DW_MACINFO_start_file),
        LINE "line": U32,
        FILE "file": Node.required(),
        NODES "nodes": Node,
    }
}

impl NodeKind {
    /// The position of the field labelled `name`. It finds fields that several kinds share, such as `scope`.
    pub fn position(self, name: &str) -> Option<usize> {
        self.fields().iter().position(|field| field.name == name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_follow_the_table() {
        assert_eq!(NodeKind::Subprogram.position("scope"), Some(field::subprogram::SCOPE));
        assert_eq!(NodeKind::Location.fields().len(), field::location::FIELD_COUNT);
        assert_eq!(NodeKind::CompileUnit.fields()[field::compile_unit::SPLIT_DEBUG_INLINING].default, Some(1));
    }

    #[test]
    fn kinds_are_found_by_name_and_discriminant() {
        for (index, &kind) in NodeKind::ALL.iter().enumerate().skip(1) {
            assert_eq!(kind as usize, index);
            assert_eq!(NodeKind::from_name(kind.name()), Some(kind));
        }
    }
}
