//! The package reader, the game description and the commands built on them, against packages that
//! the tests write themselves.
#![allow(clippy::unwrap_used)]

mod classes;
mod containers;
mod damage;
mod fallbacks;
mod games;
mod limits;
mod maps;
mod writer;
