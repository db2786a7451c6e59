//! What `gdb` shows of an optimised program.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use planish_testkit::{Run, compile_to_object, emit_ir, link};

use crate::{optimise, test_folder};

pub fn sees_through_inlined_frames() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let [module, object, executable] = ["module.bc", "module.o", "program"].map(|name| scratch.path().join(name));
    emit_ir(&test_folder("special").join("frames.c"), &module).arg("-g").run()?;
    compile_to_object("-O2", Path::new("-"), &object).input(optimise(&fs::read(module)?, &["-O2"])?).run()?;
    link(&[object], false, &executable)?;

    let mut gdb = Command::new("gdb");
    gdb.args(["-nx", "-batch", "-iex", "set debuginfod enabled off"]);
    for command in ["set print address off", "set print frame-arguments all", "break stop", "run", "backtrace"] {
        gdb.args(["-ex", command]);
    }
    for command in ["up", "info frame", "print unused", "print *item", "up", "info frame", "print factor"] {
        gdb.args(["-ex", command]);
    }
    let shown = gdb.arg(executable).run_text()?;
    let frames = [
        ("#1  inner (width=7, item=", "frames.c:11"),
        ("#2  outer (range={low = 2, high = 9}, items=", "frames.c:17"),
        ("#3  entry (low=2, high=9, items=", "frames.c:22"),
        ("#4  main (", "frames.c:27"),
        (" inlined into frame 2", ""),
        (" inlined into frame 3", ""),
        ("$1 =", " 22"),
        ("$2 =", " 30"),
        ("$3 =", " 4"),
    ];
    for (start, end) in frames {
        let is_shown = shown.lines().any(|line| line.starts_with(start) && line.ends_with(end));
        ensure!(is_shown, "gdb shows no '{start} ... {end}':\n{shown}");
    }
    Ok(())
}
