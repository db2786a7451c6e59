//! Inline assembly: its constraints against its type and its call.

use planish_ir::{AttrKind, Call, InlineAsm, Module, Position, Type};

use crate::report::Verdict;

/// What one constraint describes, in the order in which they must come.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Output,
    Input,
    Label,
    Clobber,
}

#[derive(Clone, Copy)]
struct Constraint {
    role: Role,
    /// Whether the operand is the address of the value.
    is_indirect: bool,
}

impl Constraint {
    fn parse(mut text: &[u8]) -> Option<Constraint> {
        let mut take = |mark: u8| text.strip_prefix(&[mark]).inspect(|rest| text = rest).is_some();
        let marks = [(b'~', Role::Clobber), (b'=', Role::Output), (b'!', Role::Label)];
        let role = marks.into_iter().find(|&(mark, _)| take(mark)).map_or(Role::Input, |(_, role)| role);
        let is_indirect = role != Role::Clobber && take(b'*');
        let (is_early_clobber, is_commutative) = (take(b'&'), take(b'%'));
        let has_closed_braces =
            text.iter().rposition(|&byte| byte == b'{') <= text.iter().rposition(|&byte| byte == b'}');
        let suits_role = match role {
            Role::Clobber => text.starts_with(b"{") && !is_early_clobber && !is_commutative,
            Role::Output => !text.first()?.is_ascii_digit(),
            Role::Input | Role::Label => !is_early_clobber && !text.is_empty(),
        };
        (suits_role && has_closed_braces).then_some(Constraint { role, is_indirect })
    }

    fn takes_argument(self) -> bool {
        self.role == Role::Input || (self.role == Role::Output && self.is_indirect)
    }
}

/// Checks a call of inline assembly. `types` are those of its arguments, and `labels` counts its indirect targets.
pub(crate) fn check_call(m: &Module, call: &Call<'_>, asm: &InlineAsm, types: &[Type], labels: usize) -> Verdict {
    let signature = m.signature(asm.function_type).filter(|_| asm.function_type == call.site.function_type);
    let signature = require!(signature, "inline assembly must be called with its own type");
    ensure!(!signature.variadic, "inline assembly cannot be variadic");
    let text = m.bytes(asm.constraints);
    let parts = text.split(|&byte| byte == b',').filter(|_| !text.is_empty());
    let constraints = require!(parts.map(Constraint::parse).collect::<Option<Vec<_>>>(), "a constraint is malformed");
    check_order(&constraints)?;

    let count = |wanted: fn(&Constraint) -> bool| constraints.iter().filter(|constraint| wanted(constraint)).count();
    let fits_result = match count(|constraint| constraint.role == Role::Output && !constraint.is_indirect) {
        0 => signature.result == Type::VOID,
        1 => !signature.result.is_struct(),
        outputs => m.struct_body(signature.result).is_some_and(|body| body.fields.len() == outputs),
    };
    ensure!(fits_result, "inline assembly must return one value for each direct output constraint");
    let fits_arguments = count(|constraint| constraint.takes_argument()) == types.len();
    ensure!(fits_arguments, "inline assembly must have one argument for each input and indirect output constraint");
    let fits_labels = count(|constraint| constraint.role == Role::Label) == labels;
    ensure!(fits_labels, "inline assembly must have one label constraint for each indirect target of a `callbr`");

    for (index, constraint) in constraints.iter().filter(|constraint| constraint.takes_argument()).enumerate() {
        let has_element_type = call.kinds(Position::Param(index)).has(AttrKind::ElementType);
        ensure!(
            has_element_type == constraint.is_indirect && (types[index].is_pointer() || !constraint.is_indirect),
            "argument {index} must be a pointer with `elementtype` exactly if its constraint is indirect"
        );
    }
    Ok(())
}

fn check_order(constraints: &[Constraint]) -> Verdict {
    // Inputs and labels may mix.
    let stage = |constraint: &Constraint| if constraint.role == Role::Label { Role::Input } else { constraint.role };
    ensure!(
        constraints.is_sorted_by_key(stage),
        "constraints must list outputs, then inputs and labels, then clobbers"
    );
    Ok(())
}
