//! The process on Windows.

use std::ffi::c_void;
use std::io;
use std::os::windows::ffi::OsStrExt;
use std::path::Path;
use std::process::{Child, Command};
use std::time::Duration;

const THIS_PROCESS: isize = -1;
const THIS_PROCESS_TOKEN: isize = -4;
const TOKEN_USER: u32 = 1;
const ACL_REVISION: u32 = 2;
const FILE_ALL_ACCESS: u32 = 0x001F_01FF;
const FILE_OBJECT: u32 = 1;
/// Sets the list of who has access, and takes nothing over from the folder's.
const PROTECTED_DACL: u32 = 0x8000_0004;
/// The SIDs of the system itself and of the administrators, who can read any file anyway.
const SYSTEM: [u32; 3] = [0x0101, 0x0500_0000, 18];
const ADMINISTRATORS: [u32; 4] = [0x0201, 0x0500_0000, 32, 544];

type Pointer = *const c_void;

#[link(name = "kernel32")]
unsafe extern "system" {
    fn GetConsoleProcessList(ids: *mut u32, capacity: u32) -> u32;
    fn GetProcessTimes(
        process: isize,
        created: *mut u64,
        ended: *mut u64,
        kernel: *mut u64,
        user: *mut u64,
    ) -> i32;
}

#[link(name = "advapi32")]
unsafe extern "system" {
    fn GetTokenInformation(
        token: isize,
        class: u32,
        buffer: *mut Pointer,
        capacity: u32,
        length: *mut u32,
    ) -> i32;
    fn InitializeAcl(acl: *mut u32, capacity: u32, revision: u32) -> i32;
    fn AddAccessAllowedAce(acl: *mut u32, revision: u32, access: u32, sid: Pointer) -> i32;
    fn SetNamedSecurityInfoW(
        path: *const u16,
        kind: u32,
        parts: u32,
        owner: Pointer,
        group: Pointer,
        dacl: *const u32,
        sacl: Pointer,
    ) -> u32;
}

/// Windows knows each process's parent, so nothing need be prepared.
pub fn lead_own_tree(_: &mut Command) {}

/// Windows cannot find the children of a process that has ended.
pub fn is_tree_alive(_: &Child) -> bool {
    false
}

/// Without force, each window is asked to close.
pub fn end_tree(root: &Child, by_force: bool) {
    let mut command = Command::new("taskkill");
    command.args(["/T", "/PID", &root.id().to_string()]).args(by_force.then_some("/F"));
    let _ = command.output();
}

/// Whether the window closes when this process ends, as it does after a double click.
pub fn has_own_window() -> bool {
    let mut id = 0;
    // SAFETY: the call writes no more ids than `capacity`.
    unsafe { GetConsoleProcessList(&mut id, 1) == 1 }
}

/// How long all the threads of this process have run.
pub fn processor_time() -> Duration {
    let [mut created, mut ended, mut kernel, mut user] = [0; 4];
    // SAFETY: each pointer is to eight bytes, which is the size of a `FILETIME`.
    unsafe { GetProcessTimes(THIS_PROCESS, &mut created, &mut ended, &mut kernel, &mut user) };
    Duration::from_nanos((kernel + user) * 100)
}

/// Closes a file to the machine's other users, whatever its folder allows them.
pub fn restrict_to_user(path: &Path) -> io::Result<()> {
    let path: Vec<u16> = path.as_os_str().encode_wide().chain([0]).collect();
    let none = std::ptr::null();
    let mut user: [Pointer; 32] = [none; 32];
    let mut acl = [0; 64];
    let user_bytes = size_of_val(&user) as u32;
    let acl_bytes = size_of_val(&acl) as u32;
    // SAFETY: each call is told the size of the buffer that it fills. The first leaves a pointer
    // to the user's SID at the start of `user`, and the SID after it. `path` ends in a zero.
    let code = unsafe {
        let acl = acl.as_mut_ptr();
        let user = user.as_mut_ptr();
        let is_built =
            GetTokenInformation(THIS_PROCESS_TOKEN, TOKEN_USER, user, user_bytes, &mut 0) != 0
                && InitializeAcl(acl, acl_bytes, ACL_REVISION) != 0
                && [*user, SYSTEM.as_ptr().cast(), ADMINISTRATORS.as_ptr().cast()]
                    .into_iter()
                    .all(|sid| AddAccessAllowedAce(acl, ACL_REVISION, FILE_ALL_ACCESS, sid) != 0);
        if !is_built {
            return Err(io::Error::last_os_error());
        }
        SetNamedSecurityInfoW(path.as_ptr(), FILE_OBJECT, PROTECTED_DACL, none, none, acl, none)
    };
    if code == 0 { Ok(()) } else { Err(io::Error::from_raw_os_error(code as i32)) }
}

/// Lets a wait end within a millisecond. Windows' usual step is 15.6 ms, which is half a tick.
pub fn ask_for_fine_timers() {
    // SAFETY: the call takes a number, and touches no memory.
    unsafe { windows_sys::Win32::Media::timeBeginPeriod(1) };
}
