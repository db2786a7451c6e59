//! Writing a module as PTX.

mod functions;
mod initializers;
mod names;
mod variables;

use std::fmt::Write;

use planish_codegen::{AssemblyPrinter, MachineFunction, Operand};
use planish_ir::metadata::schema::field::file;
use planish_ir::{GlobalId, GlobalKind, Linkage, Md, Module, SecondaryMap};
use planish_pass::{PassError, PassResult};
use rustc_hash::FxHashMap;

use self::names::Names;
use self::variables::Variable;
use crate::abi::is_kernel;
use crate::{Nvptx, Version, unsupported};

pub(crate) struct Printer<'a> {
    target: &'a Nvptx,
    m: &'a Module,
    names: Names,
    version: Version,
    /// Whether code or an initialiser names a global.
    is_mentioned: SecondaryMap<GlobalId, bool>,
    /// Each after those that its initialiser names.
    variables: Vec<Variable>,
    /// The aliases that other modules can name, with their functions. Code names the function itself.
    aliases: Vec<(GlobalId, GlobalId)>,
    /// The source files, and the number of each, which is one more than its position.
    files: Vec<Md>,
    file_numbers: FxHashMap<Md, usize>,
}

/// Says which global an error is about.
fn about(m: &Module, id: GlobalId) -> impl Fn(PassError) -> PassError {
    move |error| PassError::new(format_args!("in @{}: {error}", m.name_of(id).escape_debug()))
}

impl<'a> Printer<'a> {
    pub fn new(target: &'a Nvptx, m: &'a Module, functions: &[MachineFunction]) -> PassResult<Printer<'a>> {
        let mut printer = Printer {
            target,
            m,
            names: Names::new(m),
            version: functions.iter().map(|it| Version(it.needed_version)).fold(target.least_version, Version::max),
            is_mentioned: SecondaryMap::new(),
            variables: Vec::new(),
            aliases: Vec::new(),
            files: Vec::new(),
            file_numbers: FxHashMap::default(),
        };
        functions.iter().for_each(|function| printer.survey(function));
        printer.gather_variables()?;
        printer.gather_aliases()?;
        Ok(printer)
    }

    fn survey(&mut self, function: &MachineFunction) {
        for inst in function.insts() {
            for &operand in &inst.operands {
                if let Operand::Global(id) = operand {
                    self.is_mentioned[id] = true;
                }
            }
            if let Some(position) = inst.position {
                self.file_numbers.entry(position.file).or_insert_with(|| {
                    self.files.push(position.file);
                    self.files.len()
                });
            }
        }
    }

    fn require(&mut self, construct: &str, version: u32) -> PassResult {
        self.version = self.version.max(Version(self.target.require(construct, 0, version)?));
        Ok(())
    }

    fn gather_aliases(&mut self) -> PassResult {
        let m = self.m;
        for &id in m.globals().iter().filter(|&&id| !m.global(id).linkage.is_local()) {
            let aliasee = match m.global(id).kind {
                GlobalKind::Alias(_) => {
                    initializers::Address::of(m, id.into()).filter(|it| it.offset == 0).map(|it| it.global)
                }
                GlobalKind::IFunc(_) => return Err(about(m, id)(unsupported("an ifunc"))),
                _ => continue,
            };
            let is_strong =
                |id| matches!(m.global(id).linkage, Linkage::External | Linkage::Internal | Linkage::Private);
            let is_device_function = |it| m.global(it).function().is_some() && !is_kernel(m.global(it));
            let function = aliasee.filter(|&it| is_device_function(it) && is_strong(it) && is_strong(id));
            let function = function.ok_or_else(|| {
                about(m, id)(unsupported("an alias that is weak, or of anything but a device function,"))
            })?;
            self.require("an alias", 63).map_err(about(m, id))?;
            self.aliases.push((id, function));
        }
        Ok(())
    }

    /// The directive that starts a global's declaration.
    fn linkage(&self, id: GlobalId) -> &'static str {
        let global = self.m.global(id);
        match global.linkage {
            _ if global.is_declaration() => ".extern ",
            Linkage::Internal | Linkage::Private => "",
            Linkage::External | Linkage::Appending => ".visible ",
            Linkage::Common if global.address_space <= 1 => ".common ",
            _ => ".weak ",
        }
    }

    /// PTX strings have no escapes, so what would end one is replaced.
    fn write_file(&self, number: usize, file: Md, out: &mut String) {
        let field =
            |index| self.m.node(file).and_then(|node| node.operand(index).as_string()).map(|it| self.m.text(it));
        let [directory, name] = [file::DIRECTORY, file::FILENAME].map(|index| field(index).unwrap_or_default());
        let path =
            if directory.is_empty() || name.starts_with('/') { name.into() } else { format!("{directory}/{name}") };
        let path = path.replace('\\', "/").replace(|c: char| c == '"' || !(' '..='~').contains(&c), "?");
        let _ = writeln!(out, ".file {number} \"{path}\"");
    }
}

impl AssemblyPrinter for Printer<'_> {
    fn begin(&self, out: &mut String) -> PassResult {
        let (m, version, processor) = (self.m, self.version, self.target.processor());
        let _ = write!(out, "// Generated by planish\n\n.version {version}\n.target {processor}\n.address_size 64\n\n");
        *out += &String::from_utf8_lossy(&m.assembly);
        let mentioned =
            m.globals().iter().copied().filter(|&id| self.is_mentioned[id] && m.global(id).function().is_some());
        for (id, function) in mentioned.map(|id| (id, id)).chain(self.aliases.iter().copied()) {
            self.write_head(id, function, out).map_err(about(m, id))?;
            *out += ";\n";
        }
        self.variables.iter().for_each(|variable| self.write_variable(variable, out));
        Ok(())
    }

    fn function(&self, function: &MachineFunction, out: &mut String) -> PassResult {
        self.write_function(function, out).map_err(about(self.m, function.id))
    }

    fn end(&self, out: &mut String) -> PassResult {
        for &(alias, function) in &self.aliases {
            let _ = writeln!(out, ".alias {}, {};", self.names.of(alias), self.names.of(function));
        }
        self.files.iter().enumerate().for_each(|(index, &file)| self.write_file(index + 1, file, out));
        Ok(())
    }
}
