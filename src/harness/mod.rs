//! The core, opened to this repository's tests, benchmarks and fuzz targets. Not a stable interface.

pub mod audit;
pub mod churn;
pub mod fuzz;
pub mod network;
pub mod recording;

pub mod base {
    pub use crate::base::*;
}

pub mod wire {
    pub use crate::ue3::wire::*;
}

pub mod link {
    pub use crate::ue3::link::*;
}

pub mod package {
    pub use crate::ue3::package::*;
}

pub mod schema {
    pub use crate::ue3::schema::*;
}

pub mod profile {
    pub use crate::settings::profile::*;
}

pub mod config {
    pub use crate::settings::config::*;
}

pub mod handshake {
    pub use crate::ue3::handshake::*;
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
    pub use crate::runtime::{ClientPool, socket};
}
