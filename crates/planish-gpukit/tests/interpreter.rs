//! The interpreter must give LLVM's PTX the results that the CPU computes, and must catch wrong PTX.

use anyhow::Result;
use planish_gpukit::{ARCHITECTURE, Case, Program, SOURCES, Size, compile_with_llvm, link_with_llvm};

#[test]
fn llvm_s_code_gives_the_expected_results() -> Result<()> {
    let folder = tempfile::tempdir()?;
    for source in SOURCES {
        let ptx = compile_with_llvm(ARCHITECTURE, &link_with_llvm(&source.emit_ir(ARCHITECTURE, folder.path())?)?)?;
        let (program, mut cases) = (Program::parse(&ptx)?, source.cases(Size::Small));
        assert_eq!(cases.len(), ptx.matches(".entry ").count(), "each kernel of {} has a case", source.name);
        cases.try_for_each(|case| case.interpret(&program).map(drop))?;
    }
    Ok(())
}

/// Why a kernel that should store 7 through `%rd0` fails.
fn complaint(code: &str) -> String {
    let ptx = format!(
        ".visible .entry k(.param .u64 out) {{
            .reg .pred %p; .reg .b32 %r<2>; .reg .b64 %rd<2>; .shared .align 4 .b8 tile[8];
            ld.param.b64 %rd0, [out]; mov.u32 %r0, %tid.x; setp.eq.u32 %p, %r0, 0;
            {code}
        }}"
    );
    let outcome = Program::parse(&ptx).and_then(|program| Case::new("k", 2, 2).output(&[7]).interpret(&program));
    outcome.err().map(|error| format!("{error:#}")).unwrap_or_default()
}

#[test]
fn wrong_code_is_caught() {
    assert_eq!(complaint("st.global.b32 [%rd0], 7;"), "");
    for (code, expected) in [
        ("st.global.b32 [%rd0], 8;", "element 0 is 8, not 7"),
        ("st.global.b32 [%rd0+4], 7;", "outside Global memory"),
        ("st.global.b16 [%rd0+1], 7;", "misaligned"),
        ("st.shared.b32 [%rd0], 7;", "outside Shared memory"),
        ("mov.b64 %rd1, tile; st.b32 [%rd1], 7;", "outside Global memory"),
        ("ld.global.nc.b32 %r1, [%rd0]; st.global.b32 [%rd0], 7;", "ld.global.nc"),
        ("@%p bra other; bar.sync 0; ret; other: bar.sync 0;", "different barriers"),
        ("@%p bra other; bar.sync 0; ret; other: bar.warp.sync 3;", "wait for each other"),
        ("wgmma.fence.sync.aligned;", "not modelled"),
        ("bra nowhere;", "'nowhere' is not defined"),
    ] {
        let complaint = complaint(code);
        assert!(complaint.contains(expected), "{code} gives '{complaint}'");
    }
}
