//! The system's allocator for the first megabytes, and mimalloc from then on.
//!
//! Searches make many small, aligned allocations, at which mimalloc is much the faster. But it begins by clearing
//! several huge pages, which takes longer than most runs do in all.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering};

use mimalloc::MiMalloc;

/// Counted without regard to what has been freed, so it measures work: about ten milliseconds' worth.
const BYTES_FROM_SYSTEM: usize = 16 << 20;

struct Staged(AtomicUsize);

#[global_allocator]
static ALLOCATOR: Staged = Staged(AtomicUsize::new(0));

impl Staged {
    #[inline]
    fn is_early(&self, bytes: usize) -> bool {
        self.0.load(Ordering::Relaxed) < BYTES_FROM_SYSTEM
            && self.0.fetch_add(bytes, Ordering::Relaxed) < BYTES_FROM_SYSTEM
    }

    #[inline]
    fn is_mimallocs(block: *mut u8) -> bool {
        // SAFETY: it only looks the address up.
        unsafe { libmimalloc_sys::mi_is_in_heap_region(block.cast()) }
    }
}

// SAFETY: every call goes to one of two allocators with the caller's guarantees, and a block goes back to the one it came from.
unsafe impl GlobalAlloc for Staged {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        unsafe { if self.is_early(layout.size()) { System.alloc(layout) } else { MiMalloc.alloc(layout) } }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        unsafe {
            if self.is_early(layout.size()) { System.alloc_zeroed(layout) } else { MiMalloc.alloc_zeroed(layout) }
        }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe {
            if Self::is_mimallocs(block) { MiMalloc.dealloc(block, layout) } else { System.dealloc(block, layout) }
        }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        unsafe {
            if Self::is_mimallocs(block) {
                return MiMalloc.realloc(block, layout, size);
            }
            if self.is_early(size.saturating_sub(layout.size())) {
                return System.realloc(block, layout, size);
            }
            // Moved by hand, so that a table that keeps growing comes to lie in huge pages.
            let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, size.min(layout.size()));
                System.dealloc(block, layout);
            }
            moved
        }
    }
}
