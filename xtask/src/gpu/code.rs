//! What `ptxas` makes of each kernel.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use planish_gpukit::ARCHITECTURE;
use planish_testkit::{Run, llvm, ptxas};

/// What the tools say of one assembled module.
pub struct Reports {
    of_ptxas: String,
    sections: String,
}

/// One kernel's machine code, with that of the functions that it calls.
#[derive(PartialEq, Debug)]
pub struct Code {
    pub bytes: u64,
    pub registers: u64,
}

/// Assembles a PTX file, and leaves the result beside it.
pub fn assemble(ptx: &Path) -> Result<Reports> {
    let cubin = ptx.with_extension("cubin");
    let outcome = ptxas(ARCHITECTURE).arg("--verbose").arg(ptx).arg("-o").arg(&cubin).outcome()?;
    ensure!(outcome.code == Some(0), "ptxas refuses {}:\n{}", ptx.display(), outcome.stderr);
    Ok(Reports { of_ptxas: outcome.stderr, sections: llvm("llvm-size").arg("-A").arg(cubin).run_text()? })
}

impl Reports {
    pub fn of(&self, kernel: &str) -> Result<Code> {
        let number_after = |text: &str, mark: &str| text.split_once(mark)?.1.split_whitespace().next()?.parse().ok();
        let own_report = self.of_ptxas.split_once(&format!("entry function '{kernel}'"));
        let registers = own_report.and_then(|(_, report)| number_after(report, "Used "));
        let code = number_after(&self.sections, &format!("\n.text.{kernel} ")).zip(registers);
        code.map(|(bytes, registers)| Code { bytes, registers }).with_context(|| format!("no code for '{kernel}'"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kernel_gets_its_own_figures() -> Result<()> {
        let loads: String = (0..64).map(|i| format!("ld.volatile.global.b32 %r{i}, [%p+{}];", 4 * i)).collect();
        let stores: String = (0..64).rev().map(|i| format!("st.volatile.global.b32 [%p], %r{i};")).collect();
        let ptx = tempfile::tempdir()?;
        let text = format!(
            ".version 8.0\n.target sm_90\n.address_size 64\n.entry busy() {{ ret; }}
            .entry busy_too(.param .u64 p) {{ .reg .b64 %p; .reg .b32 %r<64>; ld.param.b64 %p, [p]; {loads} {stores} }}"
        );
        std::fs::write(ptx.path().join("a.ptx"), text)?;
        let reports = assemble(&ptx.path().join("a.ptx"))?;
        let (idle, busy) = (reports.of("busy")?, reports.of("busy_too")?);
        assert!(idle.bytes < 512 && idle.registers < 16, "{idle:?}");
        assert!(busy.bytes >= 128 * 16 && busy.registers >= 64, "{busy:?}");
        assert!(reports.of("absent").is_err());
        Ok(())
    }
}
