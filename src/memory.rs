//! Refusing a job that would not fit in memory, before the operating system kills the process.

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use crate::Result;
use crate::error::require;

/// Any machine can spare this many bytes, so smaller jobs skip the query to the operating system.
const SURELY_FITS: usize = 1 << 28;

/// The bytes that this process may use: the machine's memory, or any lower limit from a container, a batch scheduler or
/// `ulimit`.
fn memory_limit() -> Option<u64> {
    let mut system = System::new().ok()?;
    let id = sysinfo::get_current_pid().ok()?;
    system.refresh_memory();
    let wanted = ProcessRefreshKind::nothing().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, wanted);
    let process = system.process(id);
    let cgroups = [system.cgroup_limits(), process.and_then(sysinfo::Process::cgroup_limits)];
    // Stacks, libraries and the allocator's reserves count against a limit on address space, although they hold no
    // data.
    let reserved = process.map_or(0, |process| process.virtual_memory().saturating_sub(process.memory()));
    let limits =
        cgroups.into_iter().flatten().map(|limits| limits.total_memory).chain([system.total_memory()]);
    limits.filter(|&limit| limit > 0).chain(address_space().map(|limit| limit.saturating_sub(reserved))).min()
}

#[cfg(unix)]
fn address_space() -> Option<u64> {
    [rlimit::Resource::AS, rlimit::Resource::DATA].iter().filter_map(|limit| limit.get_soft().ok()).min()
}

#[cfg(not(unix))]
fn address_space() -> Option<u64> {
    None
}

/// Fails if `bytes` is more than 90% of the memory that this process may use. The message says `what` needs the memory,
/// and ends with the `advice`.
pub fn check(bytes: usize, what: impl std::fmt::Display, advice: &str) -> Result<()> {
    let Some(allowed) = (bytes > SURELY_FITS).then(memory_limit).flatten() else { return Ok(()) };
    require!(
        bytes as u64 <= allowed / 10 * 9,
        "{what} would take {:.1} GB of memory, and this job may use {:.1} GB: {advice}",
        bytes as f64 / 1e9,
        allowed as f64 / 1e9
    );
    Ok(())
}
