//! The start of every frame, which code that has only a handle relies on: the addresses of the functions that resume and
//! destroy the coroutine, and then its promise. The first is null once the coroutine is done.

use planish_ir::{Align, Builder, CallSite, CallingConv, Flags, Intrinsic, Module, Type, Value};

/// One of the functions that go on from a suspension. `llvm.coro.subfn.addr` and the list in `llvm.coro.id` number them so.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Resumer {
    Resume,
    Destroy,
    /// Destroys a coroutine whose frame is not on the heap.
    CleanUp,
}

impl Resumer {
    pub fn suffix(self) -> &'static str {
        [".resume", ".destroy", ".cleanup"][self as usize]
    }

    /// Its number, as an argument of `llvm.coro.subfn.addr`.
    pub fn number(self, m: &Module) -> Value {
        m.int_of(Type::I8, self as i128)
    }

    /// The address of this function for a handle.
    pub fn address(self, builder: &mut Builder<'_>, handle: Value) -> Value {
        builder.intrinsic(Intrinsic::CoroSubfnAddr, &[], &[handle, self.number(builder.module)])
    }
}

/// How a resumer is called.
pub(crate) fn resumer_call(m: &Module) -> CallSite {
    CallSite { calling_conv: CallingConv::FAST, ..CallSite::new(m.function_type(Type::VOID, &[Type::PTR], false)) }
}

pub(crate) fn word_size(m: &Module) -> u64 {
    u64::from(m.data_layout().pointer_width(0)).div_ceil(8)
}

pub(crate) fn promise_offset(m: &Module, align: Align) -> u64 {
    (2 * word_size(m)).next_multiple_of(align.bytes())
}

/// The address of what lies `offset` bytes into a frame.
pub(crate) fn field(builder: &mut Builder<'_>, frame: Value, offset: u64) -> Value {
    builder.offset(Flags::INBOUNDS, frame, offset as i64)
}

/// Loads the address of the resumer with this number.
pub(crate) fn load_entry(builder: &mut Builder<'_>, frame: Value, number: u64) -> Value {
    let (m, place) = (builder.module, field(builder, frame, number * word_size(builder.module)));
    builder.load(Type::PTR, place, m.abi_align(Type::PTR)).into()
}

/// Stores the address of a resumer.
pub(crate) fn store_entry(builder: &mut Builder<'_>, frame: Value, resumer: Resumer, address: Value) {
    let (m, place) = (builder.module, field(builder, frame, resumer as u64 * word_size(builder.module)));
    builder.store(address, place, m.abi_align(Type::PTR));
}
