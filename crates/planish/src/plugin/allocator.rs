//! One heap for a plugin and its host, since each frees what the other has allocated.

use std::alloc::{self, GlobalAlloc, Layout, System};
use std::sync::OnceLock;

type Heap = &'static (dyn GlobalAlloc + Sync);

/// A plugin's global allocator. It forwards to the host's, or where there is no host, as in a test, to the system's.
pub struct PluginAllocator {
    host: OnceLock<Option<Heap>>,
}

impl PluginAllocator {
    /// One that has not yet chosen its heap.
    pub const fn unconnected() -> PluginAllocator {
        PluginAllocator { host: OnceLock::new() }
    }

    /// Has the plugin use the caller's heap. That fails if it has already taken memory from another.
    pub(super) fn connect(&self) -> bool {
        self.host.get_or_init(|| Some(&OwnHeap)).is_some()
    }

    fn heap(&self) -> Heap {
        self.host.get_or_init(|| None).unwrap_or(&System)
    }
}

// SAFETY: every call goes, with its caller's promises, to one allocator, which the first call fixes.
unsafe impl GlobalAlloc for PluginAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller vouches for the layout.
        unsafe { self.heap().alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller has had the block from this heap, with this layout.
        unsafe { self.heap().dealloc(block, layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller has had the block from this heap, with this layout.
        unsafe { self.heap().realloc(block, layout, size) }
    }
}

/// The global allocator of whichever program this is compiled into.
struct OwnHeap;

// SAFETY: every call goes, with its caller's promises, to the global allocator.
unsafe impl GlobalAlloc for OwnHeap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller vouches for the layout.
        unsafe { alloc::alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller has had the block from this heap, with this layout.
        unsafe { alloc::dealloc(block, layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller has had the block from this heap, with this layout.
        unsafe { alloc::realloc(block, layout, size) }
    }
}
