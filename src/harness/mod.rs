//! The core, opened to this repository's tests, benchmarks and fuzz targets. Not a stable interface.

pub mod filming;
pub mod fuzz;
pub mod network;
pub mod network_audit;
pub mod network_trial;

pub mod base {
    pub use crate::base::*;
}

pub mod wire {
    pub use crate::wire::*;
}

pub mod link {
    pub use crate::link::*;
}

pub mod package {
    pub use crate::package::*;
}

pub mod schema {
    pub use crate::schema::*;
}

pub mod profile {
    pub use crate::profile::*;
}

pub mod config {
    pub use crate::config::*;
}

pub mod control {
    pub use crate::control::*;
}

pub mod replicate {
    pub use crate::replicate::*;
}

pub mod game {
    pub use crate::game::*;
}

pub mod server {
    pub use crate::server::*;
}

pub mod client {
    pub use crate::client::*;
}

pub mod capture {
    pub use crate::capture::*;
}

pub mod runtime {
    #[cfg(target_os = "linux")]
    pub use crate::runtime::batched::Batched;
    pub use crate::runtime::{Swarm, socket};
}
