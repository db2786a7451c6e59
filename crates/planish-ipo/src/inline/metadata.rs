//! The metadata of an inlined copy.

use planish_ir::{Appended, Body, GlobalId, Inst, Location, MdKind, Module, Opcode, Renewer};

use super::callee::Callee;

/// Gives a copy locations that say where it was inlined, and alias scopes and ids of its own.
pub(super) fn renew(
    m: &Module,
    caller: GlobalId,
    body: &mut Body,
    call: Inst,
    callee: Callee<'_>,
    copy: &Appended,
    renewer: &mut Renewer,
) {
    renewer.reset();
    let subprogram = m.global(caller).attached(MdKind::DBG);
    let anywhere = |scope| Location { scope, ..Location::default() };
    let place = subprogram.map(|scope| body.location(call).unwrap_or_else(|| body.add_location(anywhere(scope))));
    if let (Some(place), Some(_)) = (place, place.and_then(|_| m.global(callee.id).attached(MdKind::DBG))) {
        renewer.inline_at(m, body, copy, body.locations()[place]);
        for inst in copy.insts() {
            if body.location(inst).is_none() && body.opcode(inst).is_call() {
                body.set_location(inst, Some(place));
            }
        }
    } else if place.is_some() || !callee.body().locations().is_empty() {
        // With debug info on one side only, the copy is all part of the call.
        for inst in copy.insts() {
            body.set_location(inst, place.filter(|_| body.opcode(inst) != Opcode::Alloca));
            body.retain_records(inst, |_| false);
        }
    }
    if callee.summary.has_own_metadata {
        copy.insts().for_each(|inst| renewer.renew_attachments(m, body, inst));
    }
}
