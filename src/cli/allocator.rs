//! Keeps what the C library hoards from counting against a small limit on memory.

use stabcheck_decide::MIB;

/// Beside a larger limit the hoard is small, and reusing it saves page faults.
const SMALL_LIMIT: u64 = 1024 * MIB;

/// By default glibc learns to serve blocks of up to 32 MiB from its heap, which it seldom gives back.
pub fn suit_limit(memory: u64) {
    if memory < SMALL_LIMIT {
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        #[allow(unsafe_code)]
        // SAFETY: this only sets a number, under the allocator's own lock.
        unsafe {
            const LEAST_MAPPED_BYTES: i32 = 256 << 10;
            libc::mallopt(libc::M_MMAP_THRESHOLD, LEAST_MAPPED_BYTES);
        }
    }
}
