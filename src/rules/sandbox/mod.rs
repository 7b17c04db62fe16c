//! A Luau state with no files, network or clock, with limits on time and memory, and in which the
//! same scripts always do the same.

mod key_order;
mod loops;
mod memory;
mod state;

pub use loops::order_loops;
pub use memory::Memory;
pub use state::{compiler, load_script, open};
