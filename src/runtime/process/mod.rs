//! What the standard library neither tells of this process nor does for it.
//!
//! This is the crate's only unsafe code: a few system calls that write to no memory but their
//! caller's own variables.
#![allow(unsafe_code)]

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;
#[cfg(windows)]
pub mod winsock;

#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;
