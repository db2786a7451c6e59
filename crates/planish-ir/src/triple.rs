//! Target triples.

use crate::Module;

/// The parts of a target triple. As in LLVM they are taken by position, so `x86_64-linux` has no system.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Triple<'a> {
    /// The first part, such as `x86_64`.
    pub arch: &'a str,
    /// The third part, such as `linux` or `macosx14.0`.
    pub system: &'a str,
    /// All after the system, such as `gnu` or `msvc-elf`.
    pub environment: &'a str,
}

/// The format of a target's object files.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ObjectFormat {
    /// That of Linux, and of any target that is not known to have another.
    Elf,
    /// Apple's.
    MachO,
    /// That of Windows and UEFI.
    Coff,
    /// WebAssembly's.
    Wasm,
    /// That of AIX.
    Xcoff,
    /// That of z/OS.
    Goff,
}

impl<'a> Triple<'a> {
    /// Takes a triple apart. Missing parts are empty.
    pub fn new(triple: &'a str) -> Triple<'a> {
        let mut parts = triple.splitn(4, '-');
        let [arch, _, system, environment] = std::array::from_fn(|_| parts.next().unwrap_or(""));
        Triple { arch, system, environment }
    }

    /// Whether the system is one of these, in any version.
    pub fn runs_on(self, systems: &[&str]) -> bool {
        systems.iter().any(|system| self.system.starts_with(system))
    }

    /// Whether the name of the processor starts with one of these.
    pub fn is_of_family(self, families: &[&str]) -> bool {
        families.iter().any(|family| self.arch.starts_with(family))
    }

    /// Whether the processor is a 32-bit x86.
    pub fn is_x86_32(self) -> bool {
        matches!(self.arch, "i386" | "i486" | "i586" | "i686")
    }

    /// Whether the processor is an x86-64.
    pub fn is_x86_64(self) -> bool {
        matches!(self.arch, "x86_64" | "x86_64h" | "amd64")
    }

    /// Whether the processor is a 64-bit Arm.
    pub fn is_aarch64(self) -> bool {
        self.is_of_family(&["aarch64", "arm64"])
    }

    /// Whether the processor is one of NVIDIA's GPUs.
    pub fn is_nvptx(self) -> bool {
        self.is_of_family(&["nvptx"])
    }

    /// Whether the processor is a GPU, which has no C library and runs many threads in step.
    pub fn is_gpu(self) -> bool {
        self.is_of_family(&["nvptx", "amdgcn", "r600", "spir", "dxil"])
    }

    /// Whether the system is Linux with the GNU C library.
    pub fn is_gnu_linux(self) -> bool {
        self.runs_on(&["linux"]) && self.environment.starts_with("gnu")
    }

    /// Whether the system is one of Apple's.
    pub fn is_darwin(self) -> bool {
        self.runs_on(&["darwin", "macos", "ios", "tvos", "watchos", "xros", "visionos", "driverkit", "bridgeos"])
    }

    /// Whether the system is Windows.
    pub fn is_windows(self) -> bool {
        self.runs_on(&["windows", "win32"])
    }

    /// The format that ends the triple, or else the target's usual one.
    pub fn object_format(self) -> ObjectFormat {
        use ObjectFormat::*;
        let stated = [("xcoff", Xcoff), ("coff", Coff), ("elf", Elf), ("goff", Goff), ("macho", MachO), ("wasm", Wasm)];
        let end = if self.environment.is_empty() { self.system } else { self.environment };
        match stated.into_iter().find(|(suffix, _)| end.ends_with(suffix)) {
            Some((_, format)) => format,
            None if self.arch.starts_with("wasm") => Wasm,
            None if self.is_darwin() => MachO,
            None if self.is_windows() || self.runs_on(&["uefi"]) => Coff,
            None if self.runs_on(&["aix"]) => Xcoff,
            None if self.runs_on(&["zos"]) => Goff,
            None => Elf,
        }
    }
}

impl Module {
    /// The parts of [`Module::triple`].
    pub fn target(&self) -> Triple<'_> {
        Triple::new(str::from_utf8(self.bytes(self.triple)).unwrap_or_default())
    }
}

#[test]
fn a_stated_object_format_beats_the_systems() {
    let format = |triple| Triple::new(triple).object_format();
    assert_eq!(format("x86_64-pc-windows-msvc"), ObjectFormat::Coff);
    assert_eq!(format("x86_64-pc-windows-msvc-elf"), ObjectFormat::Elf);
    assert_eq!(format("thumbv7m-apple-none-macho"), ObjectFormat::MachO);
    assert_eq!((format("wasm32"), format("")), (ObjectFormat::Wasm, ObjectFormat::Elf));
}
