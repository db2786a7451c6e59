//! Globals with `appending` linkage. Their elements are gathered as the inputs come, and joined once at the end.

use planish_ir::{Global, GlobalId, Linkage, Module, Value};
use rustc_hash::FxHashMap;

use crate::Error;

/// The elements of the result's appending arrays.
#[derive(Default)]
pub(crate) struct Arrays(FxHashMap<GlobalId, Vec<Value>>);

/// For an appending array, its elements. Those of the lists of constructors and destructors may have a key.
pub(crate) fn keyed_entries<'a>(
    m: &'a Module,
    global: &Global,
) -> Option<impl Iterator<Item = (Value, Option<GlobalId>)> + use<'a>> {
    let array = global.variable()?.initializer.filter(|_| global.linkage == Linkage::Appending)?;
    let has_keys = matches!(m.bytes(global.name()), b"llvm.global_ctors" | b"llvm.global_dtors");
    let entries = (0..m.element_count(global.value_type)?).filter_map(move |index| m.element(array, index));
    Some(entries.map(move |entry| (entry, m.element(entry, 2).filter(|_| has_keys).and_then(Value::as_global))))
}

/// Fails unless `new` may be appended to `old`. Both are in terms of `m`.
pub(crate) fn check_appendable(m: &Module, old: &Global, new: &Global) -> Result<(), Error> {
    let element = |global: &Global| m.sequence(global.value_type).map(|(element, _)| element);
    let is_constant = |global: &Global| global.variable().map(|variable| variable.is_constant);
    let differences = [
        ("linkage", old.linkage != new.linkage),
        ("element type", element(old) != element(new)),
        ("constness", is_constant(old) != is_constant(new)),
        ("alignment", old.align != new.align),
        ("visibility", old.visibility != new.visibility),
        ("unnamed_addr", old.unnamed_addr != new.unnamed_addr),
        ("section", old.section != new.section),
        ("address space", old.address_space != new.address_space),
    ];
    match differences.into_iter().find(|difference| difference.1) {
        Some((difference, _)) => Err(Error::Appending { name: m.text(old.name()).into_owned(), difference }),
        None => Ok(()),
    }
}

impl Arrays {
    pub fn elements_mut(&mut self, id: GlobalId) -> &mut Vec<Value> {
        self.0.entry(id).or_default()
    }

    pub fn elements(&self, id: GlobalId) -> &[Value] {
        self.0.get(&id).map_or(&[], Vec::as_slice)
    }

    pub fn finish(self, m: &mut Module) {
        for (id, elements) in self.0 {
            let Some((element, _)) = m.sequence(m.global(id).value_type) else { continue };
            let elements: Vec<Value> = elements.into_iter().filter_map(|element| m.surviving(element)).collect();
            let ty = m.array_type(element, elements.len() as u64);
            let (array, global) = (m.aggregate(ty, &elements), m.global_mut(id));
            global.value_type = ty;
            global.variable_mut().into_iter().for_each(|variable| variable.initializer = Some(array));
        }
    }
}
