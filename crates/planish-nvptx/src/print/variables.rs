//! Writing variables.

use std::fmt::Write;

use planish_ir::{GlobalId, Module, SecondaryMap, ThreadLocal};
use planish_pass::{PassError, PassResult};

use super::initializers::{Address, Image, Relocation};
use super::{Printer, about};
use crate::layout::unsupported_type;
use crate::space::Space;
use crate::unsupported;

const WORD_BYTES: usize = 8;

pub(super) struct Variable {
    id: GlobalId,
    space: Space,
    size: u64,
    image: Image,
    is_managed: bool,
}

impl Variable {
    /// Whether it is written as an array of 64-bit words, which is how PTX takes whole addresses.
    fn is_in_words(&self) -> bool {
        let is_word = |it: &Relocation| it.position.is_multiple_of(WORD_BYTES) && it.size == WORD_BYTES;
        let relocations = &self.image.relocations;
        !relocations.is_empty() && relocations.iter().all(is_word) && self.size.is_multiple_of(WORD_BYTES as u64)
    }
}

/// The keys that `nvvm.annotations` sets for each variable.
fn annotations(m: &Module) -> SecondaryMap<GlobalId, Vec<&[u8]>> {
    let mut keys = SecondaryMap::<GlobalId, Vec<_>>::new();
    for (&subject, pairs) in m.named_md("nvvm.annotations").iter().filter_map(|&node| m.md_operands(node).split_first())
    {
        if let Some(address) = m.as_md_value(subject).and_then(|value| Address::of(m, value)) {
            keys[address.global].extend(pairs.iter().filter_map(|&key| m.as_md_bytes(key)));
        }
    }
    keys
}

impl Printer<'_> {
    pub(super) fn gather_variables(&mut self) -> PassResult {
        let (m, annotations) = (self.m, annotations(self.m));
        let is_data = |id| m.global(id).variable().is_some() && !m.global(id).has_reserved_name();
        let (defined, declared): (Vec<_>, Vec<_>) =
            m.globals().iter().filter(|&&id| is_data(id)).partition(|&&id| !m.global(id).is_declaration());
        let mut variables = Vec::new();
        // The definitions show which declarations are needed.
        for id in defined.into_iter().chain(declared) {
            let global = m.global(id);
            if m.bytes(global.section) != b"llvm.metadata" && (!global.is_declaration() || self.is_mentioned[id]) {
                variables.push(self.variable(id, &annotations[id]).map_err(about(m, id))?);
            }
        }
        self.variables = in_order_of_need(m, variables)?;
        Ok(())
    }

    fn variable(&mut self, id: GlobalId, annotations: &[&[u8]]) -> PassResult<Variable> {
        let (m, global) = (self.m, self.m.global(id));
        let space = Space::of_variable(global)?;
        let initializer = global.variable().and_then(|variable| variable.initializer);
        let image = initializer.map_or(Ok(Image::default()), |value| Image::of(m, value))?;
        let size = m.alloc_size(global.value_type).or(global.is_declaration().then_some(0));
        let size = size.ok_or_else(|| unsupported_type(m, global.value_type))?;
        match space {
            _ if global.thread_local != ThreadLocal::No => return Err(unsupported("a thread-local variable")),
            _ if annotations.iter().any(|key| matches!(*key, b"texture" | b"surface" | b"sampler")) => {
                return Err(unsupported("a texture, surface or sampler reference"));
            }
            Space::Shared if !image.bytes.is_empty() => return Err(unsupported("an initialiser of shared memory")),
            Space::Global | Space::Shared | Space::Constant => {}
            _ => return Err(unsupported(format_args!("a variable in address space {}", global.address_space))),
        }
        for target in image.relocations.iter().map(|relocation| relocation.address.global) {
            let is_loaded = matches!(Space::of_variable(m.global(target))?, Space::Global | Space::Constant);
            if !is_loaded || m.global(target).has_reserved_name() {
                return Err(unsupported(format_args!("the address of @{} in an initialiser", m.name_of(target))));
            }
            self.is_mentioned[target] = true;
        }
        let variable = Variable { id, space, size, image, is_managed: annotations.contains(&&b"managed"[..]) };
        if !variable.image.relocations.is_empty() && !variable.is_in_words() {
            self.require("an unaligned address in an initialiser", 71)?;
        }
        Ok(variable)
    }

    pub(super) fn write_variable(&self, variable: &Variable, out: &mut String) {
        let (id, global, Image { bytes, relocations }) = (variable.id, self.m.global(variable.id), &variable.image);
        let unit = if variable.is_in_words() { WORD_BYTES } else { 1 };
        let align = global.align.unwrap_or_else(|| self.m.preferred_align(global.value_type)).bytes().max(unit as u64);
        let managed = if variable.is_managed { " .attribute(.managed)" } else { "" };
        let ty = if relocations.is_empty() {
            "b8"
        } else if unit == 1 {
            "u8"
        } else {
            "u64"
        };
        // Only an array of unknown length is given the shared memory that a launch asks for.
        let length = if global.is_declaration() && variable.size == 0 {
            String::new()
        } else {
            (variable.size / unit as u64).max(1).to_string()
        };
        let (linkage, space, name) = (self.linkage(id), variable.space.suffix(), self.names.of(id));
        let _ = write!(out, "{linkage}{space}{managed} .align {align} .{ty} {name}[{length}]");

        let mut relocations = relocations.iter().peekable();
        for (position, chunk) in (0..).step_by(unit).zip(bytes.chunks(unit)) {
            *out += if position == 0 { " = {" } else { ", " };
            relocations.next_if(|it| it.position + it.size <= position);
            match relocations.peek().filter(|it| it.position <= position) {
                Some(it) if unit == 1 => out.extend([format!(
                    "{:#X}({})",
                    0xffu64 << (8 * (position - it.position)),
                    self.address(it.address)
                )]),
                Some(it) => *out += &self.address(it.address),
                None => {
                    *out += itoa::Buffer::new().format(chunk.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)))
                }
            }
        }
        *out += if bytes.is_empty() { ";\n" } else { "};\n" };
    }

    fn address(&self, Address { global, offset, is_generic }: Address) -> String {
        let name = self.names.of(global);
        let symbol = if is_generic && self.m.global(global).variable().is_some() {
            format!("generic({name})")
        } else {
            name.to_owned()
        };
        if offset == 0 { symbol } else { format!("{symbol}+{offset}") }
    }
}

/// PTX cannot name a variable before its definition, so each goes after those that its initialiser names.
fn in_order_of_need(m: &Module, variables: Vec<Variable>) -> PassResult<Vec<Variable>> {
    let ids = Vec::from_iter(variables.iter().map(|variable| variable.id));
    let mut waiting = rustc_hash::FxHashMap::from_iter(variables.into_iter().map(|variable| (variable.id, variable)));
    let (mut ordered, mut is_open) = (Vec::new(), SecondaryMap::<GlobalId, bool>::new());
    for root in ids {
        // Each variable on the path, with the number of its addresses that have been followed.
        let mut path = Vec::from_iter(waiting.remove(&root).map(|variable| (variable, 0)));
        while let Some((variable, followed)) = path.pop() {
            let next = variable.image.relocations.get(followed).map(|relocation| relocation.address.global);
            is_open[variable.id] = next.is_some();
            match next {
                Some(next) if is_open[next] => {
                    return Err(about(m, next)(PassError::new(
                        "PTX has no initialisers that lead back to their own variable",
                    )));
                }
                Some(next) => {
                    path.extend([(variable, followed + 1)].into_iter().chain(waiting.remove(&next).zip(Some(0))))
                }
                None => ordered.push(variable),
            }
        }
    }
    Ok(ordered)
}
