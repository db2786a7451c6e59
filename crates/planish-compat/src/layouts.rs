//! Data layouts: each target's own, and how they changed between releases.

use planish_ir::{ObjectFormat, Triple};

use crate::{Dialect, Feature};

const MIXED_POINTERS: &str = "-p270:32:32-p271:32:32-p272:64:64";

/// Whether it is one of the targets besides x86 whose `i128` is now aligned to its size.
fn gained_aligned_i128(triple: Triple, layout: &str) -> bool {
    let is_mips64 = triple.arch.starts_with("mips64") && !layout.contains("m:m");
    is_mips64 || triple.is_of_family(&["sparc", "powerpc64", "ppc64", "wasm"])
}

fn is_msvc(triple: Triple) -> bool {
    triple.is_windows() && (triple.environment.is_empty() || triple.environment.starts_with("msvc"))
}

/// The letter of the object format's way of mangling names.
fn mangling(triple: Triple) -> char {
    match triple.object_format() {
        ObjectFormat::MachO => 'o',
        ObjectFormat::Coff if triple.is_windows() && triple.is_x86_32() => 'x',
        ObjectFormat::Coff if triple.is_windows() || triple.runs_on(&["uefi"]) => 'w',
        _ => 'e',
    }
}

/// The data layout of a module that states this triple and this layout: the target's own if it states none.
pub fn layout_for(triple: &str, written: &str) -> String {
    if written.is_empty() { target_layout(Triple::new(triple)).unwrap_or_default() } else { written.to_owned() }
}

fn target_layout(triple: Triple) -> Option<String> {
    let fixed = match triple.arch {
        _ if triple.is_x86_32() || triple.is_x86_64() => return x86_layout(triple),
        _ if triple.is_aarch64() => return Some(aarch64_layout(triple)),
        arch if arch.starts_with("arm") || arch.starts_with("thumb") => return arm_layout(triple),
        "powerpc64" | "powerpc64le" | "ppc64" | "ppc64le" => return powerpc64_layout(triple),
        "wasm32" | "wasm64" => {
            let (bits, f128) = (&triple.arch[4..], if triple.runs_on(&["emscripten"]) { "-f128:64" } else { "" });
            return Some(format!("e-m:e-p:{bits}:{bits}-p10:8:8-p20:8:8-i64:64-i128:128{f128}-n32:64-S128-ni:1:10:20"));
        }
        "powerpc" if triple.runs_on(&["aix"]) => "E-m:a-p:32:32-Fi32-i64:64-n32-f64:32:64",
        "powerpc" => "E-m:e-p:32:32-Fn32-i64:64-n32",
        "riscv32" => "e-m:e-p:32:32-i64:64-n32-S128",
        "riscv64" | "loongarch64" | "bpfel" => "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128",
        "s390x" | "systemz" if !triple.runs_on(&["zos"]) => {
            "E-m:e-i1:8:16-i8:8:16-i64:64-f128:64-v128:64-a:8:16-n32:64"
        }
        "sparcv9" => "E-m:e-i64:64-i128:128-n32:64-S128",
        "mipsel" => "e-m:m-p:32:32-i8:8:32-i16:16:32-i64:64-n32-S64",
        "nvptx" => "e-p:32:32-p6:32:32-p7:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64",
        "nvptx64" => "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64",
        "amdgcn" => {
            "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48\
             -p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024\
             -v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
        }
        _ => return None,
    };
    Some(fixed.to_owned())
}

fn x86_layout(triple: Triple) -> Option<String> {
    let pointer = if triple.is_x86_32() || triple.environment.ends_with("x32") { "-p:32:32" } else { "" };
    let rest = match () {
        _ if triple.runs_on(&["elfiamcu"]) => return None,
        _ if triple.is_x86_64() => "i64:64-i128:128-f80:128-n8:16:32:64-S128",
        _ if is_msvc(triple) => "i64:64-i128:128-f80:128-n8:16:32-a:0:32-S32",
        _ if triple.is_windows() => "i64:64-i128:128-f80:32-n8:16:32-a:0:32-S32",
        _ if triple.is_darwin() => "i128:128-f64:32:64-f80:128-n8:16:32-S128",
        _ => "i128:128-f64:32:64-f80:32-n8:16:32-S128",
    };
    Some(format!("e-m:{}{pointer}{MIXED_POINTERS}-{rest}", mangling(triple)))
}

fn aarch64_layout(triple: Triple) -> String {
    let (order, mangling) = (if triple.arch == "aarch64_be" { 'E' } else { 'e' }, mangling(triple));
    let pointer = if triple.arch.ends_with("_32") || triple.environment.ends_with("ilp32") { "-p:32:32" } else { "" };
    let small = match mangling {
        'o' => "",
        'w' => "-p:64:64-i32:32",
        _ => "-i8:8:32-i16:16:32",
    };
    format!("{order}-m:{mangling}{pointer}{MIXED_POINTERS}{small}-i64:64-i128:128-n32:64-S128-Fn32")
}

/// Only the little-endian targets that follow the AAPCS: Apple's older conventions depend on the processor.
fn arm_layout(triple: Triple) -> Option<String> {
    let follows_aapcs = triple.environment.contains("eabi") || triple.arch.ends_with('m');
    (follows_aapcs && !triple.arch.contains("eb"))
        .then(|| format!("e-m:{}-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64", mangling(triple)))
}

fn powerpc64_layout(triple: Triple) -> Option<String> {
    let start = if triple.arch.ends_with("le") { "e-m:e-Fn32" } else { "E-m:e-Fi64" };
    let is_known = triple.runs_on(&["linux"]) && !triple.environment.starts_with("musl");
    is_known.then(|| format!("{start}-i64:64-i128:128-n32:64-S128-v256:256:256-v512:512:512"))
}

/// A layout with the items that LLVM has added to the target's since. Those that [`downgrade`](crate::downgrade())
/// cannot take back are added only if `dialect` has them: aligning `i128` moves the fields of structs.
pub fn upgraded_layout(triple: &str, written: &str, dialect: Dialect) -> String {
    let triple = Triple::new(triple);
    if triple.is_aarch64() && !written.is_empty() {
        let function_pointers = if written.contains("-Fn32") { "" } else { "-Fn32" };
        with_mixed_pointers(&format!("{written}{function_pointers}"))
    } else if (triple.is_x86_32() || triple.is_x86_64()) && !triple.runs_on(&["elfiamcu"]) {
        let layout = with_aligned_i128(with_mixed_pointers(written));
        if is_msvc(triple) && triple.is_x86_32() { layout.replacen("-f80:32-", "-f80:128-", 1) } else { layout }
    } else if matches!(triple.arch, "riscv64" | "loongarch64") {
        written.replacen("-n64-", "-n32:64-", 1)
    } else if matches!(triple.arch, "amdgcn" | "r600" | "spir" | "spir64" | "spirv32" | "spirv64") {
        with_gpu_address_spaces(triple.arch, written, dialect)
    } else if dialect.has(Feature::WidelyAlignedI128)
        && gained_aligned_i128(triple, written)
        && !written.contains("-i128:128")
    {
        written.replacen("-i64:64", "-i64:64-i128:128", 1)
    } else {
        written.to_owned()
    }
}

/// Adds the address spaces that these targets have gained, even to an empty layout.
fn with_gpu_address_spaces(arch: &str, written: &str, dialect: Dialect) -> String {
    let resource = if dialect.has(Feature::AmdgpuResourceIndex) { "p8:128:128:128:48" } else { "p8:128:128" };
    let buffer_pointers =
        [("ni", "ni:7:8:9"), ("p7", "p7:160:256:256:32"), ("p8", resource), ("p9", "p9:192:256:256:32")];
    let renewed = |item| match item {
        "ni:7" | "ni:7:8" if arch == "amdgcn" => buffer_pointers[0].1,
        "p8:128:128" if arch == "amdgcn" => resource,
        _ => item,
    };
    let mut items: Vec<&str> = written.split_terminator('-').map(renewed).collect();
    for &(start, item) in [("G", "G1")].iter().chain(buffer_pointers.iter().filter(|_| arch == "amdgcn")) {
        if !items.iter().any(|known| known.starts_with(start)) {
            items.push(item);
        }
    }
    if dialect.has(Feature::AmdgpuMangling) && !arch.starts_with("spir") && !items.contains(&"m:e") {
        items.insert(0, "m:e");
    }
    items.join("-")
}

/// The items go after the byte order, the mangling and any 32-bit pointer, if the layout starts like that.
fn with_mixed_pointers(layout: &str) -> String {
    let mut layout = layout.to_owned();
    if !layout.contains(MIXED_POINTERS) && matches!(layout.as_bytes(), [b'e' | b'E', b'-', b'm', b':', _, b'-', ..]) {
        let (start, pointer) = ("e-m:e".len(), "-p:32:32");
        let has_pointer = layout[start..].strip_prefix(pointer).is_some_and(|rest| rest.starts_with('-'));
        layout.insert_str(start + if has_pointer { pointer.len() } else { 0 }, MIXED_POINTERS);
    }
    layout
}

/// The item goes after those for mangling, pointers and integers, if these come first.
fn with_aligned_i128(layout: String) -> String {
    let mut items: Vec<&str> = layout.split('-').collect();
    let comes_first = |item: &&str| item.starts_with(['m', 'p', 'i']);
    let end = 1 + items[1..].iter().copied().take_while(comes_first).count();
    if items[0] == "e" && !layout.contains("-i128:128") && !items[end..].iter().any(comes_first) {
        items.insert(end, "i128:128");
    }
    items.join("-")
}

/// The layout without the items that an older release's back end does not expect. None of them moves any data.
pub(crate) fn downgraded(triple: &str, layout: &str, dialect: Dialect) -> String {
    let triple = Triple::new(triple);
    let additions: &[_] = match triple.arch {
        _ if triple.is_aarch64() => &[(Feature::AArch64MixedPointers, MIXED_POINTERS)],
        "nvptx" | "nvptx64" => &[(Feature::NvptxTensorMemory, "-p6:32:32"), (Feature::NvptxI256, "-i256:256")],
        _ => &[],
    };
    let missing = additions.iter().filter(|(feature, _)| !dialect.has(*feature));
    missing.fold(layout.to_owned(), |layout, (_, item)| layout.replacen(&format!("{item}-"), "-", 1))
}

#[test]
fn old_layouts_become_the_targets_own_and_back() {
    for (triple, old) in [
        ("x86_64-pc-linux-gnu", "e-m:e-i64:64-f80:128-n8:16:32:64-S128"),
        ("i686-pc-windows-msvc", "e-m:x-p:32:32-i64:64-f80:32-n8:16:32-a:0:32-S32"),
        ("arm64-apple-macosx", "e-m:o-i64:64-i128:128-n32:64-S128"),
        ("riscv64", "e-m:e-p:64:64-i64:64-i128:128-n64-S128"),
    ] {
        assert_eq!(upgraded_layout(triple, old, Dialect::NEWEST), layout_for(triple, ""), "{triple}");
    }
    let newest = layout_for("arm64-apple-ios", "");
    assert_eq!(downgraded("arm64-apple-ios", &newest, Dialect::OLDEST), "e-m:o-i64:64-i128:128-n32:64-S128-Fn32");
    assert_eq!(layout_for("unknown", ""), "");
}
