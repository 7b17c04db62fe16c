//! The two version gates near 407 that are only estimates.

use super::error::{Fault, Located};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct PropertyLayout {
    pub array_enum: bool,
    pub named_delegates: bool,
}

impl PropertyLayout {
    pub const EXPECTED: Self = Self { array_enum: true, named_delegates: false };

    pub fn warning(self) -> impl Iterator<Item = Located> {
        let faults =
            [(!self.array_enum, Fault::NoArrayEnum), (self.named_delegates, Fault::NamedDelegates)];
        faults.into_iter().filter(|(holds, _)| *holds).map(|(_, fault)| fault.at(0))
    }
}
