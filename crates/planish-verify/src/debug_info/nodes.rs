//! The rules of debug-info nodes that relate one field to another.

use planish_ir::metadata::dwarf::*;
use planish_ir::metadata::schema::field::*;
use planish_ir::{Md, Metadata, Module, Node, NodeKind};

use super::{classes, expressions, fields};
use crate::checker::Checker;
use crate::metadata::kind_of;
use crate::report::{Locate, Verdict};

/// Checks a node that is no tuple.
pub(crate) fn check_node(checker: &mut Checker<'_>, md: Md, node: Node<'_>) -> Verdict {
    fields::check(checker.m, node).and_then(|()| check_relations(checker, md, node)).about(|| node.kind.name())
}

fn check_relations(checker: &mut Checker<'_>, md: Md, node: Node<'_>) -> Verdict {
    let m = checker.m;
    let (int, is_given) = (|field| m.int_field(node, field), |field| !node.operand(field).is_null());
    match node.kind {
        NodeKind::Location => check_not_in_declaration(m, node.operand(location::SCOPE))?,
        NodeKind::LexicalBlockFile => check_not_in_declaration(m, node.operand(lexical_block_file::SCOPE))?,
        NodeKind::LexicalBlock => {
            check_not_in_declaration(m, node.operand(lexical_block::SCOPE))?;
            ensure!(int(lexical_block::LINE) != 0 || int(lexical_block::COLUMN) == 0, "a column needs a line");
        }
        NodeKind::Expression => expressions::check(m, node.operands)?,
        NodeKind::AssignId => ensure!(node.distinct, "it must be distinct"),
        NodeKind::Generic => ensure!(int(generic::TAG) != 0, "it needs a tag"),
        NodeKind::Subrange | NodeKind::GenericSubrange => {
            ensure!(
                !is_given(subrange::COUNT) || !is_given(subrange::UPPER_BOUND),
                "it cannot have both `count` and `upperBound`"
            );
            ensure!(node.kind != NodeKind::Subrange || int(subrange::COUNT) as i64 >= -1, "`count` cannot be below -1");
        }
        NodeKind::FixedPointType => match int(fixed_point_type::KIND) {
            FIXED_POINT_RATIONAL => ensure!(int(fixed_point_type::FACTOR) == 0, "a rational type has no `factor`"),
            _ => ensure!(
                int(fixed_point_type::NUMERATOR) == 0 && int(fixed_point_type::DENOMINATOR) == 0,
                "only a rational type has a `numerator` and a `denominator`"
            ),
        },
        NodeKind::DerivedType => check_derived_type(m, node)?,
        NodeKind::CompositeType => check_composite_type(m, node)?,
        NodeKind::SubroutineType => check_passing_flags(int(subroutine_type::FLAGS))?,
        NodeKind::File => check_checksum(m, node)?,
        NodeKind::CompileUnit => check_compile_unit(checker, md, node)?,
        NodeKind::Subprogram => check_subprogram(checker, md, node)?,
        NodeKind::GlobalVariable => {
            ensure!(
                int(global_variable::IS_DEFINITION) == 0 || is_given(global_variable::TYPE),
                "a definition needs a `type`"
            );
        }
        NodeKind::LocalVariable => {
            let is_function = kind_of(m, node.operand(local_variable::TYPE)) == Some(NodeKind::SubroutineType);
            ensure!(!is_function, "`type` cannot be a function's type");
        }
        NodeKind::GlobalVariableExpression => {
            use global_variable_expression::{EXPR, VAR};
            expressions::check_fragment(m, node.operand(EXPR), node.operand(VAR))?;
        }
        _ => {}
    }
    Ok(())
}

fn is_declaration(m: &Module, md: Md) -> bool {
    m.node_of(md, NodeKind::Subprogram)
        .is_some_and(|node| m.int_field(node, subprogram::SP_FLAGS) & SP_FLAG_DEFINITION == 0)
}

pub(super) fn check_not_in_declaration(m: &Module, scope: Md) -> Verdict {
    ensure!(!is_declaration(m, scope), "`scope` cannot be a subprogram that is only declared");
    Ok(())
}

fn check_passing_flags(flags: u64) -> Verdict {
    let has_both = |pair| flags & pair == pair;
    ensure!(!has_both(FLAG_LVALUE_REFERENCE | FLAG_RVALUE_REFERENCE), "it cannot be both kinds of reference");
    ensure!(
        !has_both(FLAG_TYPE_PASS_BY_VALUE | FLAG_TYPE_PASS_BY_REFERENCE),
        "it cannot be passed both by value and by reference"
    );
    Ok(())
}

fn is_enumeration(m: &Module, md: Md) -> bool {
    m.node_of(md, NodeKind::CompositeType)
        .is_some_and(|node| m.int_field(node, composite_type::TAG) == DW_TAG_enumeration_type)
}

fn check_derived_type(m: &Module, node: Node<'_>) -> Verdict {
    use derived_type::*;
    let (tag, extra) = (m.int_field(node, TAG), node.operand(EXTRA_DATA));
    ensure!(
        tag != DW_TAG_variable || m.int_field(node, FLAGS) & FLAG_STATIC_MEMBER != 0,
        "with the tag of a variable, it must be a static member"
    );
    let is_extra_fit = match tag {
        _ if extra.is_null() => true,
        DW_TAG_ptr_to_member_type => classes::TYPE.contains(m, extra),
        DW_TAG_template_alias => fields::is_list_of(m, extra, classes::TEMPLATE_PARAMETER),
        DW_TAG_inheritance | DW_TAG_member | DW_TAG_variable => match m.metadata(extra) {
            Metadata::Node(Node { kind: NodeKind::Tuple, operands: &[only], .. }) => m.as_md_value(only).is_some(),
            Metadata::Node(node) => node.kind == NodeKind::ObjCProperty,
            _ => true,
        },
        _ => true,
    };
    ensure!(is_extra_fit, "`extraData` does not suit the tag");
    ensure!(
        node.operand(DWARF_ADDRESS_SPACE).is_null()
            || matches!(tag, DW_TAG_pointer_type | DW_TAG_reference_type | DW_TAG_rvalue_reference_type),
        "only a pointer or reference can have a `dwarfAddressSpace`"
    );
    ensure!(
        tag != DW_TAG_set_type || is_ordinal(m, node.operand(BASE_TYPE)),
        "the base of a set must be an ordinal type"
    );
    Ok(())
}

fn is_ordinal(m: &Module, ty: Md) -> bool {
    m.node(ty).is_none_or(|node| match node.kind {
        NodeKind::BasicType => matches!(
            m.int_field(node, basic_type::ENCODING),
            DW_ATE_unsigned | DW_ATE_signed | DW_ATE_unsigned_char | DW_ATE_signed_char | DW_ATE_boolean
        ),
        kind => kind == NodeKind::SubrangeType || is_enumeration(m, ty),
    })
}

fn check_composite_type(m: &Module, node: Node<'_>) -> Verdict {
    use composite_type::*;
    let (tag, flags, elements) =
        (m.int_field(node, TAG), m.int_field(node, FLAGS), m.md_operands(node.operand(ELEMENTS)));
    let is_given = |field| !node.operand(field).is_null();
    check_passing_flags(flags)?;
    ensure!(flags & FLAG_RESERVED_BIT4 == 0, "the flag for by-reference block structs is no longer supported");
    ensure!(!elements.contains(&Md::NULL), "`elements` cannot hold null");
    let has_one_subrange = || matches!(*elements, [only] if kind_of(m, only) == Some(NodeKind::Subrange));
    ensure!(flags & FLAG_VECTOR == 0 || has_one_subrange(), "the `elements` of a vector must be one subrange");
    ensure!(!is_given(DISCRIMINATOR) || tag == DW_TAG_variant_part, "only a variant part can have a `discriminator`");
    if tag == DW_TAG_array_type {
        ensure!(is_given(BASE_TYPE), "an array needs a `baseType`");
    } else if let Some(field) = [DATA_LOCATION, ASSOCIATED, ALLOCATED, RANK].into_iter().find(|&field| is_given(field))
    {
        refuse!("only an array can have `{}`", node.kind.fields()[field].name);
    }
    Ok(())
}

fn check_checksum(m: &Module, node: Node<'_>) -> Verdict {
    let Some(checksum) = m.as_md_bytes(node.operand(file::CHECKSUM)) else { return Ok(()) };
    let digits = match m.int_field(node, file::CHECKSUM_KIND) {
        CSK_MD5 => 32,
        CSK_SHA1 => 40,
        CSK_SHA256 => 64,
        _ => refuse!("the kind of its checksum is unknown"),
    };
    let fits = checksum.len() == digits && checksum.iter().all(u8::is_ascii_hexdigit);
    ensure!(fits, "its checksum must be {digits} hexadecimal digits");
    Ok(())
}

fn check_compile_unit(checker: &Checker<'_>, md: Md, node: Node<'_>) -> Verdict {
    use compile_unit::*;
    let m = checker.m;
    let list = |field| m.md_operands(node.operand(field)).iter().copied();
    ensure!(node.distinct, "it must be distinct");
    ensure!(
        m.node(node.operand(FILE)).is_some_and(|file| !file.operand(file::FILENAME).is_null()),
        "its file needs a name"
    );
    ensure!(list(ENUMS).all(|entry| is_enumeration(m, entry)), "`enums` must hold enumerations only");
    let is_definition = |entry| kind_of(m, entry) == Some(NodeKind::Subprogram) && !is_declaration(m, entry);
    ensure!(!list(RETAINED_TYPES).any(is_definition), "`retainedTypes` cannot hold the definition of a subprogram");
    ensure!(
        checker.shared.listed_units.as_ref().is_none_or(|units| units.contains(&md)),
        "it is not listed in !llvm.dbg.cu"
    );
    Ok(())
}

fn check_subprogram(checker: &mut Checker<'_>, md: Md, node: Node<'_>) -> Verdict {
    use subprogram::*;
    let m = checker.m;
    let (flags, is_given) = (m.int_field(node, FLAGS), |field| !node.operand(field).is_null());
    ensure!(is_given(FILE) || m.int_field(node, LINE) == 0, "a `line` needs a `file`");
    check_passing_flags(flags)?;
    if is_declaration(m, md) {
        ensure!(
            !is_given(UNIT) && !is_given(DECLARATION),
            "a declaration can have neither a `unit` nor a `declaration`"
        );
        ensure!(flags & FLAG_ALL_CALLS_DESCRIBED == 0, "only a definition can describe all its calls");
    } else {
        ensure!(node.distinct && is_given(UNIT), "a definition must be distinct and have a `unit`");
        if is_given(DECLARATION) {
            ensure!(is_declaration(m, node.operand(DECLARATION)), "`declaration` cannot be a definition");
        }
    }
    for &retained in m.md_operands(node.operand(RETAINED_NODES)) {
        let scope = super::scopes::scope_of(m, retained);
        let belongs = scope == md || checker.scopes.subprogram(m, scope) == Some(md);
        if !belongs {
            return refusal!("it retains a node that is not in its scope").at_node(md);
        }
    }
    Ok(())
}
