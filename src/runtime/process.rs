//! Two facts about how this process was started.
//!
//! The standard library tells neither, so this is the crate's only unsafe code: two system calls
//! that change nothing, and write only to a local variable.
#![allow(unsafe_code)]

/// As `nohup` arranges.
#[cfg(unix)]
pub(super) fn ignores_hangup() -> bool {
    // SAFETY: all zeros is a valid `sigaction`. With no new action, the call only fills it in.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut current) == 0
            && current.sa_sigaction == libc::SIG_IGN
    }
}

/// Whether the window closes when this process ends, as it does after a double click.
#[cfg(windows)]
pub fn has_own_window() -> bool {
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn GetConsoleProcessList(ids: *mut u32, capacity: u32) -> u32;
    }
    let mut id = 0;
    // SAFETY: the call writes no more ids than `capacity`.
    unsafe { GetConsoleProcessList(&mut id, 1) == 1 }
}

#[cfg(not(windows))]
pub fn has_own_window() -> bool {
    false
}
