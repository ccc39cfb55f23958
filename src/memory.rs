//! Refusing a job that cannot fit, before the system kills it.

use std::sync::LazyLock;

use crate::Result;
use crate::error::require;

/// Any machine has this much to spare, so smaller jobs need not ask.
const SURELY_FITS: usize = 1 << 28;

/// The machine's memory in bytes, or the less that a container or a batch job is allowed.
static TOTAL: LazyLock<u64> = LazyLock::new(|| {
    let Ok(mut system) = sysinfo::System::new() else { return u64::MAX };
    system.refresh_memory();
    let total = system.cgroup_limits().map_or(system.total_memory(), |limits| limits.total_memory);
    if total == 0 { u64::MAX } else { total }
});

/// Fails if `what` needs more `bytes` than there are.
pub fn check(bytes: usize, what: impl std::fmt::Display, mend: &str) -> Result<()> {
    require!(
        bytes <= SURELY_FITS || bytes as u64 <= *TOTAL / 10 * 9,
        "{what} would take {:.1} GB of memory, and this machine has {:.1} GB: {mend}",
        bytes as f64 / 1e9,
        *TOTAL as f64 / 1e9
    );
    Ok(())
}
