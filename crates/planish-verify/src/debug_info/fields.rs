//! What each field of a debug-info node may hold.

use planish_ir::metadata::dwarf::*;
use planish_ir::metadata::schema::field;
use planish_ir::{Module, Node, NodeKind};

use super::classes::{self as class, Class};
use crate::report::Verdict;

#[derive(Clone, Copy)]
enum Rule {
    Is(Class),
    /// Null, or a tuple of these.
    ListOf(Class),
    /// A plain integer among these.
    OneOf(&'static [u64]),
    /// Anything but null.
    Given,
}

use Rule::{Given, Is, ListOf, OneOf};

const fn optional(kind: NodeKind) -> Rule {
    Is(Class::only(kind).or_null())
}

#[rustfmt::skip]
const DERIVED_TAGS: &[u64] = &[
    DW_TAG_member, DW_TAG_pointer_type, DW_TAG_typedef, DW_TAG_const_type, DW_TAG_reference_type,
    DW_TAG_rvalue_reference_type, DW_TAG_inheritance, DW_TAG_variable, DW_TAG_ptr_to_member_type, DW_TAG_volatile_type,
    DW_TAG_immutable_type, DW_TAG_restrict_type, DW_TAG_atomic_type, DW_TAG_LLVM_ptrauth_type, DW_TAG_friend,
    DW_TAG_set_type, DW_TAG_template_alias,
];

#[rustfmt::skip]
const COMPOSITE_TAGS: &[u64] = &[
    DW_TAG_structure_type, DW_TAG_class_type, DW_TAG_array_type, DW_TAG_union_type, DW_TAG_enumeration_type,
    DW_TAG_variant_part, DW_TAG_variant, DW_TAG_namelist,
];

const TEMPLATE_VALUE_TAGS: &[u64] =
    &[DW_TAG_template_value_parameter, DW_TAG_GNU_template_template_param, DW_TAG_GNU_template_parameter_pack];

const RETAINED_TYPE: Class = Class::of("type or subprogram", &[NodeKind::Subprogram]).with(class::TYPE).non_null();

const RETAINED_NODE: Class =
    Class::of("local variable, label or import", &[NodeKind::LocalVariable, NodeKind::Label, NodeKind::ImportedEntity]);

/// Declares `check`, with the rules of each kind unrolled, as it runs for every node.
macro_rules! rules {
    ($($kind:ident $fields:ident { $($field:ident: $rule:expr,)* })*) => {
        pub(super) fn check(m: &Module, node: Node<'_>) -> Verdict {
            match node.kind {
                $(NodeKind::$kind => { $(check_field(m, node, field::$fields::$field, const { $rule })?;)* })*
                _ => {}
            }
            Ok(())
        }
    };
}

rules! {
    Location location { SCOPE: Is(class::LOCAL_SCOPE), INLINED_AT: optional(NodeKind::Location), }
    GlobalVariableExpression global_variable_expression {
        VAR: Is(Class::only(NodeKind::GlobalVariable)), EXPR: optional(NodeKind::Expression),
    }
    Subrange subrange {
        COUNT: Is(class::COMPUTED), LOWER_BOUND: Is(class::COMPUTED), UPPER_BOUND: Is(class::COMPUTED),
        STRIDE: Is(class::COMPUTED),
    }
    GenericSubrange generic_subrange {
        COUNT: Is(class::COMPUTED), LOWER_BOUND: Given, LOWER_BOUND: Is(class::COMPUTED),
        UPPER_BOUND: Is(class::COMPUTED), STRIDE: Given, STRIDE: Is(class::COMPUTED),
    }
    BasicType basic_type {
        TAG: OneOf(&[DW_TAG_base_type, DW_TAG_unspecified_type, DW_TAG_string_type]), SIZE: Is(class::CONSTANT),
    }
    FixedPointType fixed_point_type {
        TAG: OneOf(&[DW_TAG_base_type]), SIZE: Is(class::CONSTANT),
        ENCODING: OneOf(&[DW_ATE_signed_fixed, DW_ATE_unsigned_fixed]),
        KIND: OneOf(&[FIXED_POINT_BINARY, FIXED_POINT_DECIMAL, FIXED_POINT_RATIONAL]),
    }
    StringType string_type { TAG: OneOf(&[DW_TAG_string_type]), }
    DerivedType derived_type {
        TAG: OneOf(DERIVED_TAGS), SCOPE: Is(class::SCOPE), FILE: Is(class::FILE), BASE_TYPE: Is(class::TYPE),
        SIZE: Is(class::COMPUTED),
    }
    SubrangeType subrange_type {
        BASE_TYPE: Is(class::TYPE), LOWER_BOUND: Is(class::BOUND), UPPER_BOUND: Is(class::BOUND),
        STRIDE: Is(class::COMPUTED), BIAS: Is(class::COMPUTED), SIZE: Is(class::CONSTANT),
    }
    CompositeType composite_type {
        TAG: OneOf(COMPOSITE_TAGS), SCOPE: Is(class::SCOPE), FILE: Is(class::FILE), BASE_TYPE: Is(class::TYPE),
        SIZE: Is(class::COMPUTED), ELEMENTS: Is(class::TUPLE), VTABLE_HOLDER: Is(class::TYPE),
        TEMPLATE_PARAMS: ListOf(class::TEMPLATE_PARAMETER), DISCRIMINATOR: optional(NodeKind::DerivedType),
    }
    SubroutineType subroutine_type { TYPES: ListOf(class::TYPE), }
    CompileUnit compile_unit {
        FILE: Is(Class::only(NodeKind::File)), ENUMS: ListOf(Class::only(NodeKind::CompositeType)),
        EMISSION_KIND: OneOf(&[EMIT_NO_DEBUG, EMIT_FULL_DEBUG, EMIT_LINE_TABLES_ONLY, EMIT_DIRECTIVES_ONLY]),
        RETAINED_TYPES: ListOf(RETAINED_TYPE), GLOBALS: ListOf(Class::only(NodeKind::GlobalVariableExpression)),
        IMPORTS: ListOf(Class::only(NodeKind::ImportedEntity)), MACROS: ListOf(class::MACRO),
    }
    Subprogram subprogram {
        SCOPE: Is(class::SCOPE), FILE: Is(class::FILE), TYPE: optional(NodeKind::SubroutineType),
        CONTAINING_TYPE: Is(class::TYPE), UNIT: optional(NodeKind::CompileUnit),
        TEMPLATE_PARAMS: ListOf(class::TEMPLATE_PARAMETER), DECLARATION: optional(NodeKind::Subprogram),
        RETAINED_NODES: ListOf(RETAINED_NODE), THROWN_TYPES: ListOf(class::TYPE.non_null()),
    }
    LexicalBlock lexical_block { SCOPE: Is(class::LOCAL_SCOPE), }
    LexicalBlockFile lexical_block_file { SCOPE: Is(class::LOCAL_SCOPE), }
    Namespace namespace { SCOPE: Is(class::SCOPE), }
    CommonBlock common_block { SCOPE: Is(class::SCOPE), DECLARATION: optional(NodeKind::GlobalVariable), }
    Module module { NAME: Given, }
    TemplateTypeParameter template_type_parameter { TYPE: Is(class::TYPE), }
    TemplateValueParameter template_value_parameter { TAG: OneOf(TEMPLATE_VALUE_TAGS), TYPE: Is(class::TYPE), }
    GlobalVariable global_variable {
        SCOPE: Is(class::SCOPE), FILE: Is(class::FILE), TYPE: Is(class::TYPE),
        DECLARATION: optional(NodeKind::DerivedType),
    }
    LocalVariable local_variable { SCOPE: Is(class::LOCAL_SCOPE), FILE: Is(class::FILE), TYPE: Is(class::TYPE), }
    Label label { SCOPE: Is(class::LOCAL_SCOPE), FILE: Is(class::FILE), }
    ObjCProperty objc_property { FILE: Is(class::FILE), TYPE: Is(class::TYPE), }
    ImportedEntity imported_entity {
        TAG: OneOf(&[DW_TAG_imported_module, DW_TAG_imported_declaration]), SCOPE: Is(class::SCOPE),
        ENTITY: Is(class::ENTITY),
    }
    Macro macro_definition { TYPE: OneOf(&[DW_MACINFO_define, DW_MACINFO_undef]), NAME: Given, }
    MacroFile macro_file { TYPE: OneOf(&[DW_MACINFO_start_file]), FILE: Is(class::FILE), NODES: ListOf(class::MACRO), }
}

#[inline(always)]
fn check_field(m: &Module, node: Node<'_>, position: usize, rule: Rule) -> Verdict {
    let (operand, name) = (node.operand(position), || node.kind.fields()[position].name);
    match rule {
        Is(class) => ensure!(class.contains(m, operand), "`{}` must be a {}", name(), class.description),
        ListOf(class) => {
            ensure!(is_list_of(m, operand, class), "`{}` must be a tuple, each entry a {}", name(), class.description)
        }
        OneOf(values) => ensure!(values.contains(&m.int_field(node, position)), "`{}` cannot have this value", name()),
        Given => ensure!(!operand.is_null(), "`{}` is missing", name()),
    }
    Ok(())
}

/// Whether `list` is null, or a tuple of members of `class`.
#[inline]
pub(super) fn is_list_of(m: &Module, list: planish_ir::Md, class: Class) -> bool {
    class::TUPLE.contains(m, list) && m.md_operands(list).iter().all(|&entry| class.contains(m, entry))
}
