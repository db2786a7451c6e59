//! `DIExpression`s, which say how a variable is computed from the values of a debug record, and variables' sizes.

use smallvec::SmallVec;

use super::dwarf::{self, *};
use super::schema::field;
use crate::{Md, Module, NodeKind};

/// How many typedefs and qualifiers are followed to find a size. Invalid input may have cycles.
const TYPE_DEPTH_LIMIT: usize = 64;

/// A part of a variable, in bits.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Fragment {
    /// Where it starts.
    pub offset: u64,
    /// How long it is.
    pub size: u64,
}

impl Fragment {
    /// What an expression without a fragment describes.
    pub const WHOLE: Fragment = Fragment { offset: 0, size: u64::MAX };

    fn end(self) -> u64 {
        self.offset.saturating_add(self.size)
    }

    /// Whether the two have a bit in common.
    pub fn overlaps(self, other: Fragment) -> bool {
        self.offset < other.end() && other.offset < self.end()
    }

    /// Whether every bit of `other` is in this one.
    pub fn covers(self, other: Fragment) -> bool {
        self.offset <= other.offset && other.end() <= self.end()
    }
}

/// A `DIExpression` taken apart for editing. The default is the empty one.
#[derive(Clone, PartialEq, Eq, Debug, Default)]
pub struct Expression {
    /// The operations and their operands, without the two that may close the expression.
    pub elements: SmallVec<[u64; 12]>,
    /// Whether the result is the variable's value, and not where that is.
    pub is_stack_value: bool,
    /// The part of the variable that is described.
    pub fragment: Option<Fragment>,
}

impl Expression {
    /// The operations that add a signed offset.
    pub fn offset(bytes: i64) -> SmallVec<[u64; 3]> {
        match bytes {
            0 => SmallVec::new(),
            1.. => SmallVec::from_slice(&[DW_OP_plus_uconst, bytes as u64]),
            _ => SmallVec::from_slice(&[DW_OP_constu, bytes.unsigned_abs(), DW_OP_minus]),
        }
    }

    /// Whether the values of the record are pushed by `DW_OP_LLVM_arg`.
    pub fn names_arguments(&self) -> bool {
        dwarf::operations(&self.elements).any(|(operation, _)| operation == DW_OP_LLVM_arg)
    }

    /// Whether the last operation reads memory, so that the expression gives the variable's place there.
    pub fn ends_in_deref(&self) -> bool {
        dwarf::operations(&self.elements).last().is_some_and(|(operation, _)| operation == DW_OP_deref)
    }

    /// This expression, after `elements` have been applied to the record's value at `index`.
    pub fn prepend(mut self, index: usize, elements: &[u64]) -> Expression {
        if !self.names_arguments() {
            self.elements.insert_from_slice(0, elements);
            return self;
        }
        for (operation, operands) in dwarf::operations(&std::mem::take(&mut self.elements)) {
            self.elements.push(operation);
            self.elements.extend_from_slice(operands);
            if operation == DW_OP_LLVM_arg && operands == [index as u64] {
                self.elements.extend_from_slice(elements);
            }
        }
        self
    }

    /// This expression, with `elements` applied to its result.
    pub fn append(mut self, elements: &[u64]) -> Expression {
        self.elements.extend_from_slice(elements);
        self
    }

    /// This expression for one part of what it describes now. A computed value cannot be split, as carries cross the
    /// parts.
    pub fn narrow(mut self, part: Fragment) -> Option<Expression> {
        let whole = self.fragment.unwrap_or(Fragment::WHOLE);
        let part = Fragment { offset: whole.offset.checked_add(part.offset)?, size: part.size };
        self.fragment = Some(part);
        (whole.covers(part) && (!self.is_stack_value || self.elements.is_empty())).then_some(self)
    }

    /// The node of this expression.
    pub fn intern(&self, m: &Module) -> Md {
        let stack_value = self.is_stack_value.then_some(DW_OP_stack_value);
        let fragment = self.fragment.into_iter().flat_map(|part| [DW_OP_LLVM_fragment, part.offset, part.size]);
        let elements = self.elements.iter().copied().chain(stack_value).chain(fragment);
        m.md_node(NodeKind::Expression, &elements.map(|element| m.md_int(element)).collect::<SmallVec<[Md; 16]>>())
    }
}

impl Module {
    /// The expression that `md` is.
    pub fn expression(&self, md: Md) -> Option<Expression> {
        let node = self.node_of(md, NodeKind::Expression)?;
        let all: SmallVec<[u64; 16]> = node.operands.iter().map(|&md| self.as_md_int(md)).collect::<Option<_>>()?;
        let mut expression = Expression::default();
        for (operation, operands) in dwarf::operations(&all) {
            match (operation, operands) {
                (dwarf::DW_OP_stack_value, _) => expression.is_stack_value = true,
                (dwarf::DW_OP_LLVM_fragment, &[offset, size]) => expression.fragment = Some(Fragment { offset, size }),
                _ => expression.elements.extend([operation].into_iter().chain(operands.iter().copied())),
            }
        }
        Some(expression)
    }

    /// The fragment of an expression, if it has one.
    #[inline]
    pub fn fragment(&self, expression: Md) -> Option<Fragment> {
        let [before @ .., operation, offset, size] = self.md_operands(expression) else { return None };
        match (self.as_md_int(*operation)?, before) {
            (dwarf::DW_OP_LLVM_fragment, []) => {
                Some(Fragment { offset: self.as_md_int(*offset)?, size: self.as_md_int(*size)? })
            }
            // The number may be an operand of an earlier operation.
            (dwarf::DW_OP_LLVM_fragment, _) => self.expression(expression)?.fragment,
            _ => None,
        }
    }

    /// The size in bits of a `DILocalVariable` or `DIGlobalVariable`, if its type has a fixed one. A fragment must be
    /// smaller than that, and lie within it.
    pub fn variable_bits(&self, variable: Md) -> Option<u64> {
        let variable = self.node(variable)?;
        let is_local = variable.kind == NodeKind::LocalVariable;
        let mut ty =
            variable.operand(if is_local { field::local_variable::TYPE } else { field::global_variable::TYPE });
        for _ in 0..TYPE_DEPTH_LIMIT {
            let node = self.node(ty)?;
            match self.as_md_int(node.operand(node.kind.position("size")?)) {
                Some(bits @ 1..) => return Some(bits),
                _ if node.kind == NodeKind::DerivedType => ty = node.operand(field::derived_type::BASE_TYPE),
                _ => return None,
            }
        }
        None
    }
}

#[test]
fn edits_keep_the_closing_operations_last() {
    let m = Module::new();
    let half = Expression::default().narrow(Fragment { offset: 64, size: 64 }).unwrap();
    assert_eq!(half.clone().narrow(Fragment { offset: 32, size: 64 }), None);
    let mut edited = half.narrow(Fragment { offset: 32, size: 8 }).unwrap().prepend(0, &Expression::offset(-2));
    edited.is_stack_value = true;
    let node = edited.intern(&m);
    let elements: Vec<u64> = m.md_operands(node).iter().filter_map(|&md| m.as_md_int(md)).collect();
    assert_eq!(elements, [DW_OP_constu, 2, DW_OP_minus, DW_OP_stack_value, DW_OP_LLVM_fragment, 96, 8]);
    assert_eq!((m.fragment(node), m.expression(node)), (edited.fragment, Some(edited)));

    let lookalike = Expression::default().append(&[DW_OP_plus_uconst, DW_OP_LLVM_fragment, DW_OP_deref, DW_OP_deref]);
    assert_eq!(m.fragment(lookalike.intern(&m)), None);
}
