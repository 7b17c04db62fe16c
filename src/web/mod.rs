//! What furyd serves over HTTP.

pub mod admin;
