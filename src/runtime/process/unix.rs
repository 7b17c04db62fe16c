//! The process on Linux and its relatives.

use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};
use std::time::Duration;

/// Lets [`end_tree`] reach all that the command starts.
pub fn lead_own_tree(command: &mut Command) {
    command.process_group(0);
}

/// Whether something that `root` has started has outlived it.
pub fn is_tree_alive(root: &Child) -> bool {
    signal_group(root, 0)
}

pub fn end_tree(root: &Child, by_force: bool) {
    signal_group(root, if by_force { libc::SIGKILL } else { libc::SIGTERM });
}

fn signal_group(leader: &Child, signal: i32) -> bool {
    // SAFETY: the call takes two numbers, and touches no memory.
    unsafe { libc::killpg(leader.id() as libc::pid_t, signal) == 0 }
}

/// Whether the process was started as `nohup` starts one.
pub fn ignores_hangup() -> bool {
    // SAFETY: all zeros is a valid `sigaction`. With no new action, the call only fills it in.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut current) == 0
            && current.sa_sigaction == libc::SIG_IGN
    }
}

pub fn has_own_window() -> bool {
    false
}

/// How long all the threads of this process have run.
pub fn processor_time() -> Duration {
    // SAFETY: all zeros is a valid `timespec`, and the call only fills it in.
    let time = unsafe {
        let mut time: libc::timespec = std::mem::zeroed();
        libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut time);
        time
    };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

/// Here a file gets its permissions as it is made.
pub fn restrict_to_user(_: &Path) -> io::Result<()> {
    Ok(())
}

/// Timers here are fine enough as they are.
pub fn ask_for_fine_timers() {}
