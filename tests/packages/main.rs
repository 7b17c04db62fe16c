//! The package reader, the game description and the commands built on them, against packages that
//! the tests write themselves.
#![allow(clippy::unwrap_used)]

mod classes;
mod commands;
mod containers;
mod damage;
mod doctor;
mod fallbacks;
mod find;
mod first_run;
mod games;
mod gates;
mod geometry;
mod install;
mod layouts;
mod limits;
mod maps;
mod paths;
mod program;
mod script;
mod scripted;
mod starter;
#[path = "../support/mod.rs"]
mod support;
mod tables;
mod trace;
mod writer;
