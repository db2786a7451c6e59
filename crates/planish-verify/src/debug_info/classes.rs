//! Sets of the things that a metadata operand can be.

use planish_ir::NodeKind::{self, *};
use planish_ir::{Md, Metadata, Module};

/// Some kinds of node, and some of the other sorts of operand.
#[derive(Clone, Copy)]
pub(super) struct Class {
    bits: u64,
    /// What a member is called in messages.
    pub description: &'static str,
}

const NULL: u64 = 1 << 63;
const NUMBER: u64 = 1 << 62;

impl Class {
    pub const fn of(description: &'static str, kinds: &[NodeKind]) -> Class {
        match kinds {
            [] => Class { bits: 0, description },
            [first, rest @ ..] => Class { bits: 1 << *first as u32 | Class::of(description, rest).bits, description },
        }
    }

    /// The class of one kind of node.
    pub const fn only(kind: NodeKind) -> Class {
        Class::of(kind.name(), &[kind])
    }

    const fn and(self, bits: u64) -> Class {
        Class { bits: self.bits | bits, ..self }
    }

    pub const fn or_null(self) -> Class {
        self.and(NULL)
    }

    pub const fn non_null(self) -> Class {
        Class { bits: self.bits & !NULL, ..self }
    }

    /// This class with the members of another too.
    pub const fn with(self, other: Class) -> Class {
        self.and(other.bits)
    }

    #[inline]
    pub fn contains(self, m: &Module, md: Md) -> bool {
        let bit = match m.metadata(md) {
            Metadata::Null => NULL,
            Metadata::Int(_) | Metadata::Value(_) => NUMBER,
            Metadata::String(_) => 0,
            Metadata::Node(node) => 1 << node.kind as u32,
        };
        self.bits & bit != 0
    }
}

pub(super) const TUPLE: Class = Class::of("tuple", &[Tuple]).or_null();
pub(super) const FILE: Class = Class::only(File).or_null();

pub(super) const TYPE: Class = Class::of(
    "type",
    &[BasicType, FixedPointType, StringType, DerivedType, SubrangeType, CompositeType, SubroutineType],
)
.or_null();

pub(super) const LOCAL_SCOPE: Class =
    Class::of("subprogram or lexical block", &[Subprogram, LexicalBlock, LexicalBlockFile]);

pub(super) const SCOPE: Class =
    Class::of("scope", &[File, CompileUnit, Namespace, CommonBlock, NodeKind::Module]).with(TYPE).with(LOCAL_SCOPE);

pub(super) const CONSTANT: Class = Class::of("constant", &[]).and(NUMBER).or_null();

pub(super) const COMPUTED: Class =
    Class::of("constant, variable or expression", &[LocalVariable, GlobalVariable, Expression]).with(CONSTANT);

pub(super) const BOUND: Class = Class::of("constant, variable, expression or member", &[DerivedType]).with(COMPUTED);

pub(super) const TEMPLATE_PARAMETER: Class =
    Class::of("template parameter", &[TemplateTypeParameter, TemplateValueParameter]);

pub(super) const MACRO: Class = Class::of("macro", &[Macro, MacroFile]);

/// What DWARF describes with an entry of its own.
pub(super) const ENTITY: Class = Class::of(
    "described entity",
    &[
        Generic,
        Subrange,
        GenericSubrange,
        Enumerator,
        GlobalVariable,
        LocalVariable,
        Label,
        ObjCProperty,
        ImportedEntity,
    ],
)
.with(SCOPE)
.with(TEMPLATE_PARAMETER);
