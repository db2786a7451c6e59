//! The operand bundles of `llvm.assume`, each of which states an attribute of a value.

use planish_ir::{AttrKind, Payload, Value};

use super::Site;
use crate::report::{Locate, Verdict};

pub(super) fn check(site: Site<'_>) -> Verdict {
    for (tag, inputs) in site.call.bundles() {
        ensure!(site.arguments[0] == Value::TRUE, "with operand bundles, its condition must be `true`");
        check_bundle(site, site.m.bytes(tag), inputs).about(|| format!("\"{}\"", site.m.text(tag)))?;
    }
    Ok(())
}

fn check_bundle(Site { m, body, .. }: Site<'_>, tag: &[u8], inputs: &[Value]) -> Verdict {
    let is_pointer = |value: &Value| body.type_of(m, *value).is_pointer();
    let is_int = |value: &Value| body.type_of(m, *value).is_int();
    let (fits, wanted) = match AttrKind::from_name(tag) {
        None if tag == b"ignore" => return Ok(()),
        None if tag == b"separate_storage" => (inputs.len() == 2 && inputs.iter().all(is_pointer), "two pointers"),
        None => refuse!("the tag must be the name of an attribute"),
        Some(AttrKind::Alignment) => (
            matches!(inputs.len(), 2 | 3) && is_pointer(&inputs[0]) && inputs[1..].iter().all(is_int),
            "a pointer and one or two integers",
        ),
        Some(AttrKind::Dereferenceable) => {
            (matches!(inputs, [pointer, size] if is_pointer(pointer) && is_int(size)), "a pointer and an integer")
        }
        Some(kind) if kind.payload() == Payload::Int => {
            (matches!(*inputs, [_, number] if m.as_int(number).is_some()), "a value and an integer constant")
        }
        Some(kind) if kind.places().contains(planish_ir::Places::PARAM) => (inputs.len() == 1, "one value"),
        Some(_) => (inputs.is_empty(), "nothing"),
    };
    ensure!(fits, "the bundle must hold {wanted}");
    Ok(())
}
