//! Gives the declarations of library functions the attributes that are promised of them.

use planish_analysis::library_attributes;
use planish_ir::{AttrKind, AttrKinds, Module, Position};

/// Adds the promised attributes to the declarations of library functions.
pub fn annotate_library_functions(m: &mut Module) {
    const LEFT_ALONE: AttrKinds = AttrKinds::of(&[AttrKind::NoBuiltin, AttrKind::OptimizeNone]);
    for id in m.globals().to_vec() {
        let global = m.global(id);
        if !global.is_declaration() || m.attr_data(global.attributes()).kinds(Position::Function).has_any(LEFT_ALONE) {
            continue;
        }
        let annotated = library_attributes(m, &m.text(global.name()), global.value_type, global.attributes());
        if let (Some(attributes), Some(function)) = (annotated, m.global_mut(id).function_mut()) {
            function.attributes = attributes;
        }
    }
}
