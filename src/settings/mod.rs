//! The config and the profile, as plain data.

pub mod config;
pub mod profile;
