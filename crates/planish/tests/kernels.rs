//! Real CUDA kernels through `planish opt` and `planish llc`: `ptxas` must accept them, and they must give the CPU's
//! results in the PTX interpreter.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use planish_gpukit::{ARCHITECTURE, Case, Program, SOURCES, Size, Source};
use planish_testkit::{Run, assemble, libdevice, verify};

fn planish(arguments: &str) -> Command {
    let mut planish = Command::new(env!("CARGO_BIN_EXE_planish"));
    planish.args(arguments.split(' ')).args(["-o", "-"]).env_remove("CUDA_HOME").env_remove("CUDA_PATH");
    planish
}

fn with_libdevice(arguments: &str) -> Command {
    let mut planish = planish(arguments);
    planish.arg("--libdevice").arg(libdevice());
    planish
}

fn check_source(source: &Source) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let module = fs::read(source.emit_ir(ARCHITECTURE, folder.path())?)?;
    let optimised = with_libdevice("opt -O2").input(&module).run()?;
    verify(&optimised)?;
    for (input, level, architecture) in [
        (&optimised, "-O2", ARCHITECTURE),
        (&optimised, "-O2", "sm_70"),
        (&module, "-O2", "sm_120"),
        (&module, "-O0", ARCHITECTURE),
    ] {
        let flags = format!("llc {level} -mcpu={architecture}");
        let ptx = with_libdevice(&flags).input(input).run_text()?;
        assemble(architecture, &ptx).context(flags.clone())?;
        let program = Program::parse(&ptx)?;
        source.cases(Size::Small).try_for_each(|case| case.interpret(&program).map(drop)).context(flags)?;
    }
    let [alone, together] = ["llc --threads=1", "llc --threads=4"].map(|flags| planish(flags).input(&optimised).run());
    ensure!(alone? == together?, "the PTX depends on the number of threads");
    Ok(())
}

#[test]
fn every_kernel_gives_the_expected_results() -> Result<()> {
    SOURCES.iter().try_for_each(|source| check_source(source).context(source.name))
}

/// The PTX of one kernel of a source, after `opt -O2`.
fn code_of<const N: usize>(source: &str, kernels: [&str; N]) -> Result<[String; N]> {
    let source = SOURCES.iter().find(|known| known.name == source).context("no such source")?;
    let folder = tempfile::tempdir()?;
    let optimised = with_libdevice("opt -O2").arg(source.emit_ir(ARCHITECTURE, folder.path())?).run()?;
    let ptx = planish("llc").input(optimised).run_text()?;
    let code = |kernel| ptx.split(".entry ").find(|code| code.starts_with(&format!("{kernel}(")));
    Ok(kernels.map(|kernel| code(kernel).unwrap_or_default().to_owned()))
}

#[test]
fn the_passes_meet_in_the_code() -> Result<()> {
    let [quads, tiled, registers] = code_of("algebra", ["add_quads", "tiled_product", "register_product"])?;
    assert_eq!((quads.matches("ld.global.nc.v4").count(), quads.matches("st.global.v4").count()), (2, 1), "{quads}");
    assert_eq!((tiled.matches("fma.rn.f32").count(), tiled.matches("bar.sync").count()), (16, 2), "{tiled}");
    assert!(registers.contains("ld.shared.v4") && !registers.contains(".local"), "{registers}");
    Ok(())
}

const MATHS: &str = "
    target triple = \"nvptx64-nvidia-cuda\"
    declare float @sinf(float)
    declare float @sqrtf(float)
    declare double @exp(double)
    declare double @__nv_cbrt(double)
    define ptx_kernel void @maths(float %x, ptr %floats, ptr %doubles) {
      %sine = call float @sinf(float %x)
      %power = call float @llvm.pow.f32(float %sine, float %x)
      %side = call float @sqrtf(float %power)
      %rough = call afn float @llvm.cos.f32(float %side)
      store float %rough, ptr %floats
      %wide = fpext float %x to double
      %e = call double @exp(double %wide)
      %logarithm = call double @llvm.log10.f64(double %e)
      %root = call double @__nv_cbrt(double %logarithm)
      store double %root, ptr %doubles
      ret void
    }";

#[test]
fn libdevice_gives_c_s_functions_and_exact_intrinsics() -> Result<()> {
    let case = Case::new("maths", 1, 1).value(2.5f32);
    let case = case.output(&[2.5f32.sin().powf(2.5).sqrt().cos()]).output(&[2.5f64.exp().log10().cbrt()]);
    let toolkit = libdevice().ancestors().nth(3).context("libdevice lies in a toolkit")?.to_owned();
    let ptx = planish("llc -mcpu=sm_80").env("CUDA_HOME", toolkit).input(MATHS).run_text()?;
    assert!(ptx.contains("cos.approx") && ptx.contains("sqrt.rn.f32") && !ptx.contains(".func"), "{ptx}");
    assemble("sm_80", &ptx)?;
    case.interpret(&Program::parse(&ptx)?).map(drop)
}

#[test]
fn a_libdevice_that_cannot_be_used_is_named() -> Result<()> {
    for (arguments, input, complaint) in [
        ("llc --libdevice=absent.bc", MATHS, "cannot link libdevice from 'absent.bc'"),
        ("opt -S --libdevice=Cargo.toml", MATHS, "cannot link libdevice from 'Cargo.toml'"),
        ("opt -S --libdevice=absent.bc", "declare float @sinf(float)", "needs a module whose triple is nvptx64"),
    ] {
        let outcome = planish(arguments).input(input).outcome()?;
        assert!(outcome.code == Some(1) && outcome.stderr.contains(complaint), "{}", outcome.stderr);
    }
    Ok(())
}

#[test]
fn quotients_by_powers_of_two_and_lone_remainders_round_towards_zero() -> Result<()> {
    const KERNEL: &str = "
        define ptx_kernel void @divide(i32 %x, i32 %y, ptr %out) {
          %quarter = sdiv i32 %x, 4
          %rest = srem i32 %x, 1073741824
          %lone = srem i32 %x, %y
          %first = insertvalue [3 x i32] poison, i32 %quarter, 0
          %second = insertvalue [3 x i32] %first, i32 %rest, 1
          %all = insertvalue [3 x i32] %second, i32 %lone, 2
          store [3 x i32] %all, ptr %out
          ret void
        }";
    let ptx = planish("llc").input(KERNEL).run_text()?;
    assert!(ptx.contains("rem.s32") && !ptx.contains("div."), "{ptx}");
    let program = Program::parse(&ptx)?;
    for x in [i32::MIN, -5, -4, -1, 0, 7, i32::MAX] {
        Case::new("divide", 1, 1).value(x).value(-3).output(&[x / 4, x % (1 << 30), x % -3]).interpret(&program)?;
    }
    Ok(())
}
