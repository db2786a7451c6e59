//! The module block's own records, and the string table that holds their names.

use planish_ir::{ComdatId, Function, Global, GlobalId, GlobalKind, Symbol, Value, Variable};
use rustc_hash::FxHashMap;

use super::numbering::{Numbering, Ordered, attributes_of};
use crate::bitstream::BitWriter;
use crate::codes::module as code;
use crate::encoding::{LINKAGES, align_field, encode};

/// Writes the records, and gives the string table.
pub fn write_globals(out: &mut BitWriter, numbering: &Numbering<'_>) -> Vec<u8> {
    let m = numbering.m;
    for (code, text) in [
        (code::TRIPLE, m.bytes(m.triple)),
        (code::DATA_LAYOUT, m.data_layout().as_str().as_bytes()),
        (code::ASSEMBLY, &m.assembly),
        (code::SOURCE_FILENAME, m.bytes(m.source_filename)),
    ] {
        if !text.is_empty() {
            out.text_record(code, &[], text);
        }
    }
    let (sections, collectors, comdats, strings, offsets, record) = Default::default();
    let mut writer = GlobalWriter { out, numbering, sections, collectors, comdats, strings, offsets, record };
    m.globals().iter().for_each(|&id| writer.global(id));
    writer.strings
}

struct GlobalWriter<'a> {
    out: &'a mut BitWriter,
    numbering: &'a Numbering<'a>,
    sections: Ordered<Symbol>,
    collectors: Ordered<Symbol>,
    comdats: Ordered<ComdatId>,
    strings: Vec<u8>,
    /// Where each name is in `strings`. Most comdats share theirs with a function.
    offsets: FxHashMap<Symbol, u64>,
    record: Vec<u64>,
}

impl GlobalWriter<'_> {
    fn global(&mut self, id: GlobalId) {
        let global = self.numbering.m.global(id);
        let name = self.string(global.name());
        self.record.clear();
        self.record.extend(name);
        self.record.push(self.numbering.types.id(global.value_type));
        let code = match &global.kind {
            GlobalKind::Variable(variable) => self.variable(id, global, variable),
            GlobalKind::Function(function) => self.function(id, global, function),
            GlobalKind::Alias(target) => self.indirect(code::ALIAS, global, *target),
            GlobalKind::IFunc(resolver) => self.indirect(code::IFUNC, global, *resolver),
        };
        self.out.record(code, &self.record);
    }

    fn variable(&mut self, id: GlobalId, global: &Global, variable: &Variable) -> u32 {
        const EXPLICIT_TYPE: u64 = 2;
        let [partition_offset, partition_length] = self.string(global.partition);
        let fields = [
            u64::from(global.address_space) << 2 | EXPLICIT_TYPE | u64::from(variable.is_constant),
            self.optional_constant(variable.initializer),
            encode(&LINKAGES, global.linkage),
            align_field(global.align),
            self.listed_name(code::SECTION_NAME, global.section),
            global.visibility as u64,
            global.thread_local as u64,
            global.unnamed_addr as u64,
            variable.externally_initialized.into(),
            global.dll_storage as u64,
            self.comdat(global.comdat),
            self.numbering.attributes_number(attributes_of(self.numbering.m, id)),
            global.dso_local.into(),
            partition_offset,
            partition_length,
            variable.sanitizer.bits().into(),
            variable.code_model.map_or(0, |model| model as u64 + 1),
        ];
        self.record.extend(fields);
        code::VARIABLE
    }

    fn function(&mut self, id: GlobalId, global: &Global, function: &Function) -> u32 {
        let body = self.numbering.m.body(id);
        let [partition_offset, partition_length] = self.string(global.partition);
        let fields = [
            function.calling_conv.0.into(),
            body.is_none().into(),
            encode(&LINKAGES, global.linkage),
            self.numbering.attributes_number(function.attributes),
            align_field(global.align),
            self.listed_name(code::SECTION_NAME, global.section),
            global.visibility as u64,
            self.listed_name(code::GC_NAME, function.gc),
            global.unnamed_addr as u64,
            self.optional_constant(function.prologue),
            global.dll_storage as u64,
            self.comdat(global.comdat),
            self.optional_constant(function.prefix),
            self.optional_constant(body.and_then(|body| body.personality)),
            global.dso_local.into(),
            global.address_space.into(),
            partition_offset,
            partition_length,
        ];
        self.record.extend(fields);
        code::FUNCTION
    }

    /// An alias or an ifunc.
    fn indirect(&mut self, code: u32, global: &Global, target: Value) -> u32 {
        let (linkage, partition) = (encode(&LINKAGES, global.linkage), self.string(global.partition));
        let target = self.numbering.constant_id(target);
        self.record.extend([global.address_space.into(), target, linkage, global.visibility as u64]);
        if code == code::ALIAS {
            self.record.extend([global.dll_storage as u64, global.thread_local as u64, global.unnamed_addr as u64]);
        }
        self.record.push(global.dso_local.into());
        self.record.extend(partition);
        code
    }

    fn optional_constant(&self, constant: Option<Value>) -> u64 {
        constant.map_or(0, |constant| self.numbering.constant_id(constant) + 1)
    }

    /// The offset and the length of a name in the string table.
    fn string(&mut self, name: Symbol) -> [u64; 2] {
        if name.is_empty() {
            return [0, 0];
        }
        let (text, end) = (self.numbering.m.bytes(name), self.strings.len() as u64);
        let offset = *self.offsets.entry(name).or_insert(end);
        if offset == end {
            self.strings.extend_from_slice(text);
        }
        [offset, text.len() as u64]
    }

    /// The number of a section or a garbage collector, which gets its record on first use.
    fn listed_name(&mut self, code: u32, name: Symbol) -> u64 {
        if name.is_empty() {
            return 0;
        }
        let list = if code == code::SECTION_NAME { &mut self.sections } else { &mut self.collectors };
        if !list.has(name) {
            list.add(name);
            self.out.text_record(code, &[], self.numbering.m.bytes(name));
        }
        list.id(name) + 1
    }

    /// The number of a comdat, which gets its record on first use.
    fn comdat(&mut self, comdat: Option<ComdatId>) -> u64 {
        let Some(id) = comdat else { return 0 };
        if !self.comdats.has(id) {
            self.comdats.add(id);
            let comdat = self.numbering.m.comdats[id];
            let [offset, length] = self.string(comdat.name);
            self.out.record(code::COMDAT, &[offset, length, comdat.selection as u64 + 1]);
        }
        self.comdats.id(id) + 1
    }
}
