//! The benchmark's two uses of the library. Each runs in a process of its own, from an optimised build of `xtask`.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use planish_ir::{Align, Block, Body, Flags, Global, Linkage, Module, Odds, Opcode, Predicate, Type, Value};
use planish_link::Linker;
use planish_testkit::find;

/// As in `bench/llvm_build.c`.
const STEPS: u64 = 10;

/// Builds a module as a front end would, verifies it and writes it.
#[derive(clap::Args)]
pub struct BuildIr {
    functions: u64,
    output: PathBuf,
}

impl BuildIr {
    pub fn run(&self) -> Result<()> {
        let (mut m, mut previous) = (Module::new(), None);
        let (parameters, align) = ([Type::PTR, Type::I64], Align::covering(8));
        for number in 0..self.functions {
            let mut body = Body::new(&parameters);
            let arguments = Vec::from_iter(body.arguments().map(Value::from));
            let (array, mut value) = (arguments[0], arguments[1]);
            let mut builder = body.at_end(&m, Block::ENTRY);
            for step in 0..STEPS {
                let cell = builder.gep(Flags::empty(), Type::I64, array, &[value]);
                let (old, addend) = (builder.load(Type::I64, cell, align), m.int_of(Type::I64, (number + step).into()));
                let sum = builder.binary(Opcode::Add, Flags::empty(), old.into(), addend);
                let has_wrapped = builder.compare(Predicate::Ult, sum, value);
                builder.if_then(has_wrapped, Odds::Unknown, |then| _ = then.store(sum, cell, align));
                value = builder.binary(Opcode::Xor, Flags::empty(), value, sum);
            }
            let result = previous.map_or(value, |callee| builder.call(callee, &[array, value]).into());
            builder.ret(Some(result));
            let ty = m.function_type(Type::I64, &parameters, false);
            let mut function = Global::internal_function(&m, format!("f{number}"), ty);
            function.linkage = Linkage::External;
            previous = Some(m.add_function(function, body));
        }
        ensure!(planish_verify::verify_module(&m).is_clean(), "the module is invalid");
        write(m, &self.output)
    }
}

/// Links whole programs into one module, taking them in turn until it is large enough, and prints its size.
#[derive(clap::Args)]
pub struct Amass {
    instructions: usize,
    output: PathBuf,
    /// Folders that each hold the bitcode of one program
    #[arg(required = true)]
    programs: Vec<PathBuf>,
}

impl Amass {
    pub fn run(&self) -> Result<()> {
        let (mut linker, mut instructions) = (Linker::new(Default::default()), 0);
        for (number, folder) in self.programs.iter().cycle().enumerate() {
            if instructions >= self.instructions {
                break;
            }
            let mut program = link_folder(folder)?;
            instructions +=
                program.defined_functions().flat_map(|id| program.body(id)).map(Body::live_inst_count).sum::<usize>();
            suffix_definitions(&mut program, number);
            linker.add(&folder.to_string_lossy(), program)?;
        }
        println!("{instructions}");
        write(linker.finish(), &self.output)
    }
}

fn link_folder(folder: &Path) -> Result<Module> {
    let mut linker = Linker::new(Default::default());
    for path in find(folder, "*.bc")? {
        linker.add(&path.to_string_lossy(), planish_bitcode::read(&fs::read(&path)?)?)?;
    }
    Ok(linker.finish())
}

/// Keeps a program's definitions from merging with those of another, and leaves their linkage as it is.
fn suffix_definitions(m: &mut Module, number: usize) {
    for id in m.globals().to_vec() {
        let global = m.global(id);
        if !global.is_declaration() && !global.has_reserved_name() && !global.linkage.is_local() {
            m.rename_global(id, m.symbol(format!("{}.{number}", m.name_of(id))));
        }
    }
    for id in m.comdats.keys() {
        m.comdats[id].name = m.symbol(format!("{}.{number}", m.text(m.comdats[id].name)));
    }
}

fn write(module: Module, path: &Path) -> Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    planish_bitcode::write(&module, &Default::default(), &mut file)?;
    // LLVM's side frees nothing either.
    std::mem::forget(module);
    Ok(file.flush()?)
}
