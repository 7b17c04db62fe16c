//! The numbers that a correct import of the retail game reproduces.

use serde::{Deserialize, Serialize};

use crate::base::Vec3;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum RetailNumber {
    PackageId {
        package: String,
        is: String,
    },
    Version {
        package: String,
        is: (u16, u16),
    },
    PackagesUsed {
        is: usize,
    },
    Indexes {
        package: String,
        is: u32,
    },
    DefaultObject {
        class: String,
        is: u32,
    },
    OpeningIndex {
        class: String,
        is: u32,
    },
    Handle {
        class: String,
        field: String,
        is: u16,
        bits: Option<u32>,
    },
    Abstract {
        class: String,
    },
    OpeningBits {
        class: String,
        fields: Vec<String>,
        is: usize,
    },
    Starts {
        map: String,
        is: usize,
        one_at: Vec3,
    },
    AllHandles {
        is: usize,
    },
    /// How many classes set the default that puts a rotation in the opening.
    InitialRotations {
        is: usize,
    },
    /// Shown, but never held against the import.
    Aside(Box<RetailNumber>),
}
