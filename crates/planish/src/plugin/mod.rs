//! Passes in a shared library, for `-load-pass-plugin`.
//!
//! A plugin holds a second copy of planish and of the standard library, and works on its host's data directly. This is
//! what makes that sound:
//!
//! | the two copies have their own | so |
//! |---|---|
//! | layouts of types | the host refuses a plugin unless compiler, target, sources and sizes are its own |
//! | allocators | the plugin's forwards to the host's |
//! | panics | each pass catches its own, and nested runs go through the host |
//! | thread pools | the plugin's gets as many threads, which work only while the host's wait |
//! | `TypeId`s | each side computes an analysis for itself, and both provide the code generator's fact |
//!
//! Dependencies whose types are shared are pinned to one version, so the sources settle those too.

#![allow(unsafe_code, reason = "loading code, and allocating for it, cannot be done without")]

mod allocator;
mod load;

use std::ffi::c_char;
use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use planish_codegen::Compilation;
use planish_ir::{Body, Global, Module};
use planish_pass::{CallGraphContext, FunctionContext, ModuleContext, Registry, Runner, Step};

#[doc(hidden)]
pub use self::allocator::PluginAllocator;
pub use self::load::{LoadError, Plugin};

/// Makes a `cdylib` a plugin, whose passes a `fn(&mut Registry)` adds. It sets the global allocator.
///
/// ```
/// use planish::prelude::*;
///
/// fn register(passes: &mut Registry) {
///     passes.add(Step::function("nothing", |_| Ok(())));
/// }
///
/// planish::plugin!(register);
/// # fn main() {}
/// ```
#[macro_export]
macro_rules! plugin {
    ($register:expr) => {
        #[global_allocator]
        static PLANISH_ALLOCATOR: $crate::plugin::PluginAllocator = $crate::plugin::PluginAllocator::unconnected();

        #[unsafe(no_mangle)]
        static PLANISH_PLUGIN: $crate::plugin::Exports = $crate::plugin::Exports::new(&PLANISH_ALLOCATOR, $register);
    };
}

/// Lines of `what: value`.
const FINGERPRINT: &str = concat!(include_str!(concat!(env!("OUT_DIR"), "/fingerprint.txt")), "\0");

/// Features and compiler flags can change a layout though the sources are the same.
const SIZES: [usize; 8] = [
    size_of::<Module>(),
    size_of::<Global>(),
    size_of::<Body>(),
    size_of::<Registry>(),
    size_of::<Step>(),
    size_of::<ModuleContext<'_>>(),
    size_of::<FunctionContext<'_>>(),
    size_of::<CallGraphContext<'_, '_>>(),
];

/// The one symbol of a plugin. In every release its first field is the fingerprint, as a C string; the others mean
/// something only if that is the host's. Its functions are the plugin's copies.
#[doc(hidden)]
#[repr(C)]
pub struct Exports {
    fingerprint: *const c_char,
    sizes: [usize; SIZES.len()],
    allocator: &'static PluginAllocator,
    register: fn(&mut Registry),
    call_guarded: fn(fn(&mut Registry), &mut Registry) -> bool,
    start_threads: fn(usize),
    provide: fn(&mut Runner<'_>, Arc<Compilation>),
    flush: fn(),
}

// SAFETY: the pointer leads to a constant.
unsafe impl Sync for Exports {}

impl Exports {
    pub const fn new(allocator: &'static PluginAllocator, register: fn(&mut Registry)) -> Exports {
        Exports {
            fingerprint: FINGERPRINT.as_ptr().cast(),
            sizes: SIZES,
            allocator,
            register,
            call_guarded: |register, passes| catch_unwind(AssertUnwindSafe(|| register(passes))).is_ok(),
            // If the plugin has started its pool already, that one serves.
            start_threads: |count| drop(crate::threads::pool(count).build_global()),
            provide: |runner, compilation| runner.provide(compilation),
            flush: || drop(io::stdout().flush()),
        }
    }
}
