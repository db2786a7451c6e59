//! The module block's own records: globals, comdats and settings of the whole module.

use planish_compat::{Dialect, layout_for, upgraded_layout};
use planish_ir::{
    CallingConv, CodeModel, Comdat, ComdatId, ComdatSelection, DataLayout, DllStorage, Function, Global, GlobalId,
    GlobalKind, Module, Position, SanitizerFlags, Symbol, ThreadLocal, Type, TypeKind, UnnamedAddr, Value, Variable,
    Visibility,
};

use super::attributes::AttributeTable;
use super::record::{
    Fields, SavedRecords, address_space, alignment, bytes, checked_name, lookup, lookup_optional, symbol,
};
use super::types::TypeTable;
use crate::bitstream::{BlockReader, Operands};
use crate::codes::{call, module as code, name};
use crate::encoding::{LINKAGES, decode};
use crate::error::{Result, ensure, invalid, unknown};

/// A function that has a block further on.
#[derive(Clone, Copy)]
pub struct Definition {
    pub function: GlobalId,
    /// A value id plus one, or zero.
    pub personality: u64,
}

/// Sets the triple and the data layout, on which the defaults in other records depend.
pub fn read_target(m: &mut Module, records: &SavedRecords) -> Result<()> {
    let text =
        |wanted| records.iter().find(|record| record.0 == wanted).map(|record| bytes(record.1.0)).unwrap_or_default();
    m.triple = m.symbol(text(code::TRIPLE));
    let triple = m.text(m.triple);
    let written = text(code::DATA_LAYOUT);
    let layout =
        layout_for(&triple, &upgraded_layout(&triple, &String::from_utf8_lossy(&written), Dialect::of_input(m)));
    m.set_data_layout(DataLayout::parse(&layout).map_err(|error| invalid(error.to_string()))?);
    Ok(())
}

/// Reads the records, and keeps what must wait for the constants.
pub struct GlobalReader<'a> {
    types: &'a TypeTable,
    attributes: &'a AttributeTable,
    /// None in files from before LLVM 5, which name their globals in a block of value names.
    strings: Option<&'a [u8]>,
    sections: Vec<Symbol>,
    collectors: Vec<Symbol>,
    comdats: Vec<ComdatId>,
    /// The ids plus one of the constants that each global holds, in the order of [`Global::constants`].
    held: Vec<(GlobalId, [u64; 2])>,
    pub definitions: Vec<Definition>,
}

impl<'a> GlobalReader<'a> {
    pub fn new(types: &'a TypeTable, attributes: &'a AttributeTable) -> Self {
        let (sections, collectors, comdats, held, definitions) = Default::default();
        Self { types, attributes, strings: None, sections, collectors, comdats, held, definitions }
    }

    pub fn read_record(&mut self, m: &mut Module, code: u32, mut fields: Fields<'_>, strings: &'a [u8]) -> Result<()> {
        match code {
            code::VERSION => match fields.next()? {
                1 => self.strings = None,
                2 => self.strings = Some(strings),
                version => return Err(unknown("module version", version)),
            },
            code::SOURCE_FILENAME => m.source_filename = symbol(m, fields.0),
            code::ASSEMBLY => {
                m.assembly = bytes(fields.0).into_vec();
                m.assembly.extend(m.assembly.last().filter(|&&last| last != b'\n').map(|_| b'\n'));
            }
            code::SECTION_NAME => self.sections.push(symbol(m, fields.0)),
            code::GC_NAME => self.collectors.push(symbol(m, fields.0)),
            code::COMDAT => self.comdat(m, fields)?,
            code::VARIABLE | code::FUNCTION | code::ALIAS | code::IFUNC => self.global(m, code, fields)?,
            code::TRIPLE | code::DATA_LAYOUT => {}
            code::DEPENDENT_LIBRARY | code::VALUE_NAMES_OFFSET | code::METADATA_COUNT | code::HASH => {}
            _ => return Err(unknown("module record", code)),
        }
        Ok(())
    }

    /// Gives the globals their initialisers and other constants.
    pub fn fill_in_constants(&self, m: &mut Module, values: &[Value]) -> Result<()> {
        for &(id, numbers) in &self.held {
            for (slot, number) in m.global_mut(id).constants_mut().zip(numbers.into_iter().filter(|&n| n != 0)) {
                *slot = lookup(values, number - 1, "value")?;
            }
        }
        Ok(())
    }

    /// Names the globals of a file that has no string table.
    pub fn read_names(&self, m: &mut Module, mut reader: BlockReader<'_>) -> Result<()> {
        let mut operands = Operands::default();
        while self.strings.is_none()
            && let Some(code) = reader.next_record(&mut operands)?
        {
            let mut fields = Fields(&operands);
            let global = lookup(m.globals(), fields.next()?, "global")?;
            fields.take((code == name::FUNCTION).into())?;
            m.rename_global(global, checked_name(m, &bytes(fields.0))?);
        }
        Ok(())
    }

    /// An offset and a length in the string table.
    fn string(&self, m: &Module, fields: &mut Fields<'_>) -> Result<Symbol> {
        let Some(strings) = self.strings else { return Ok(Symbol::EMPTY) };
        let (offset, length) = (fields.or_zero(), fields.or_zero());
        let text = || strings.get(usize::try_from(offset).ok()?..)?.get(..usize::try_from(length).ok()?);
        Ok(match length {
            0 => Symbol::EMPTY,
            _ => checked_name(m, text().ok_or_else(|| invalid("a name lies outside the string table"))?)?,
        })
    }

    fn comdat(&mut self, m: &mut Module, mut fields: Fields<'_>) -> Result<()> {
        let name = self.string(m, &mut fields)?;
        let selection = lookup_optional(ComdatSelection::ALL, fields.next()?, "comdat selection")?;
        let name = if self.strings.is_some() { name } else { checked_name(m, &bytes(fields.counted()?))? };
        self.comdats.push(m.comdats.push(Comdat { name, selection: selection.unwrap_or(ComdatSelection::Any) }));
        Ok(())
    }

    fn global(&mut self, m: &mut Module, code: u32, mut fields: Fields<'_>) -> Result<()> {
        let name = self.string(m, &mut fields)?;
        let (mut held, mut personality) = ([0; 2], None);
        let mut global = match code {
            code::VARIABLE => self.variable(m, name, &mut fields, &mut held)?,
            code::FUNCTION => self.function(m, name, &mut fields, &mut held, &mut personality)?,
            _ => self.indirect(m, name, code, &mut fields, &mut held)?,
        };
        if global.linkage.is_local() {
            (global.visibility, global.dll_storage) = (Visibility::Default, DllStorage::Default);
        }
        global.dso_local |= global.is_implicitly_dso_local();
        let id = m.add_global(global);
        self.held.extend((held != [0; 2]).then_some((id, held)));
        self.definitions.extend(personality.map(|personality| Definition { function: id, personality }));
        Ok(())
    }

    fn variable(&self, m: &Module, name: Symbol, fields: &mut Fields<'_>, held: &mut [u64; 2]) -> Result<Global> {
        let [type_id, packed, initializer, linkage, align] = fields.array()?;
        let (ty, space) = match self.types.get(type_id)? {
            ty if packed & 2 != 0 => (ty, address_space(packed >> 2)?),
            pointer => (self.types.get(self.types.pointee(type_id)?)?, pointer.address_space().unwrap_or(0)),
        };
        ensure(ty.is_first_class(), "a variable has a type that no value can have")?;
        held[0] = initializer;
        let mut variable = Variable { is_constant: packed & 1 != 0, ..Variable::default() };
        variable.initializer = to_be_filled(initializer);

        let mut global = new_global(name, ty, linkage)?;
        (global.address_space, global.align) = (space, alignment(align)?);
        global.section = lookup_optional(&self.sections, fields.next()?, "section")?.unwrap_or_default();
        global.visibility = fields.choice(Visibility::ALL, "visibility")?;
        global.thread_local = fields.choice(ThreadLocal::ALL, "thread-local model")?;
        global.unnamed_addr = fields.choice(UnnamedAddr::ALL, "kind of unnamed_addr")?;
        variable.externally_initialized = fields.or_zero() != 0;
        global.dll_storage = fields.choice(DllStorage::ALL, "DLL storage class")?;
        global.comdat = lookup_optional(&self.comdats, fields.or_zero(), "comdat")?;
        variable.attributes = m.attr_data(self.attributes.list(fields.or_zero())?).set(Position::Function);
        global.dso_local = fields.or_zero() == 1;
        global.partition = self.string(m, fields)?;
        variable.sanitizer = SanitizerFlags::from_bits_truncate(fields.or_zero() as u8);
        variable.code_model = lookup_optional(CodeModel::ALL, fields.or_zero(), "code model")?;
        global.kind = GlobalKind::Variable(variable);
        Ok(global)
    }

    /// `personality` is set, if only to zero, for a function that has a body.
    fn function(
        &self,
        m: &Module,
        name: Symbol,
        fields: &mut Fields<'_>,
        held: &mut [u64; 2],
        personality: &mut Option<u64>,
    ) -> Result<Global> {
        let [mut type_id, convention, is_declaration, linkage, attributes, align] = fields.array()?;
        if self.types.get(type_id)?.is_pointer() {
            type_id = self.types.pointee(type_id)?;
        }
        let ty = self.types.get(type_id)?;
        ensure(ty.kind() == TypeKind::Function, "a function's type is not a function type")?;
        ensure(convention <= call::CONVENTION_MASK, "a calling convention is out of range")?;
        let mut function = Function::default();
        function.calling_conv = CallingConv(convention as u32);
        function.attributes = self.attributes.list_for(m, self.types, attributes, type_id)?;

        let mut global = new_global(name, ty, linkage)?;
        global.align = alignment(align)?;
        global.section = lookup_optional(&self.sections, fields.next()?, "section")?.unwrap_or_default();
        global.visibility = fields.choice(Visibility::ALL, "visibility")?;
        function.gc = lookup_optional(&self.collectors, fields.or_zero(), "garbage collector")?.unwrap_or_default();
        global.unnamed_addr = fields.choice(UnnamedAddr::ALL, "kind of unnamed_addr")?;
        held[1] = fields.or_zero();
        global.dll_storage = fields.choice(DllStorage::ALL, "DLL storage class")?;
        global.comdat = lookup_optional(&self.comdats, fields.or_zero(), "comdat")?;
        held[0] = fields.or_zero();
        (function.prefix, function.prologue) = (to_be_filled(held[0]), to_be_filled(held[1]));
        let routine = fields.or_zero();
        ensure(is_declaration == 0 || routine == 0, "a function without a body has a personality")?;
        *personality = (is_declaration == 0).then_some(routine);
        global.dso_local = fields.or_zero() == 1;
        global.address_space = fields.optional().map_or(Ok(m.data_layout().program_address_space), address_space)?;
        global.partition = self.string(m, fields)?;
        global.kind = GlobalKind::Function(function);
        Ok(global)
    }

    /// An alias or an ifunc.
    fn indirect(
        &self,
        m: &Module,
        name: Symbol,
        code: u32,
        fields: &mut Fields<'_>,
        held: &mut [u64; 2],
    ) -> Result<Global> {
        let [type_id, space, target, linkage] = fields.array()?;
        held[0] = target.saturating_add(1);
        let mut global = new_global(name, self.types.get(type_id)?, linkage)?;
        global.address_space = address_space(space)?;
        global.visibility = fields.choice(Visibility::ALL, "visibility")?;
        if code == code::ALIAS {
            global.dll_storage = fields.choice(DllStorage::ALL, "DLL storage class")?;
            global.thread_local = fields.choice(ThreadLocal::ALL, "thread-local model")?;
            global.unnamed_addr = fields.choice(UnnamedAddr::ALL, "kind of unnamed_addr")?;
        } else {
            global.kind = GlobalKind::IFunc(Value::NULL);
        }
        global.dso_local = fields.or_zero() == 1;
        global.partition = self.string(m, fields)?;
        Ok(global)
    }
}

/// An alias of nothing yet, which the caller may turn into another kind of global.
fn new_global(name: Symbol, ty: Type, linkage: u64) -> Result<Global> {
    let mut global = Global::new(name, ty, GlobalKind::Alias(Value::NULL));
    global.linkage = decode(&LINKAGES, linkage).ok_or_else(|| unknown("linkage", linkage))?;
    Ok(global)
}

/// A stand-in for the constant with this id plus one, until [`GlobalReader::fill_in_constants`].
fn to_be_filled(number: u64) -> Option<Value> {
    (number != 0).then_some(Value::NULL)
}
