//! What can be wrong with a package, and where.

use std::fmt;

/// The most that a package may hold, stored or unpacked.
pub const MAX_PACKAGE_BYTES: usize = 1 << 30;
const LAYOUT_ADVICE: &str =
    ". If the game opens this file, state how it differs in the profile's `layout`";

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("this is no Unreal package: it does not start with C1 83 2A 9E")]
    NotAPackage,
    #[error("package version {0} is outside 407 to 512, which furyd reads")]
    Version(u16),
    #[error("{0} bytes are missing")]
    Missing(usize),
    #[error("{0} bytes are left over")]
    Leftover(usize),
    #[error("{what} is {value}, which is out of range")]
    OutOfRange { what: &'static str, value: i64 },
    #[error("{what} run in a circle, or deeper than the limit")]
    Cycle { what: &'static str },
    #[error("the {table} should not end here: the next part is at offset {expected}")]
    TableEnd { table: &'static str, expected: usize },
    #[error("compression method {0} is not zlib (1) or LZO (2)")]
    Compression(u32),
    #[error("a compressed block does not unpack to its stated {0} bytes")]
    BadBlock(usize),
    #[error("the package is larger than the limit of {MAX_PACKAGE_BYTES} bytes")]
    TooLarge,
    #[error("{what} overlap: they claim more bytes than the file has")]
    Overlap { what: &'static str },
    #[error("the default object is another class's too")]
    SharedDefaults,
    #[error("a {kind} takes 12 bytes, but this one has {size}")]
    StructSize { kind: &'static str, size: usize },
    #[error("a chain of fields leads out of the package")]
    ForeignField,
    #[error("field class {0} is unknown; if replicated, it keeps its handle but is never sent")]
    UnknownProperty(String),
    #[error("field class {0} is unknown and reads as no property, so later handles may be off")]
    UnknownField(String),
    #[error("no record sizes fit this {0}")]
    Unsolved(&'static str),
    #[error("the stored script size does not fit; read by the fallback instead")]
    ScriptSize,
    #[error("the script does not end in 0x53, so the function's flags may be misread")]
    ScriptEnd,
    #[error("the reversed chain and the export order give different handles; using the chain")]
    HandleOrder,
    #[error("read with a layout that furyd worked out{0}")]
    OtherLayout(String),
}

impl Fault {
    /// Whether the reader got round it and lost nothing.
    pub fn is_harmless(&self) -> bool {
        matches!(
            self,
            Self::TableEnd { .. }
                | Self::UnknownProperty(_)
                | Self::ScriptSize
                | Self::ScriptEnd
                | Self::HandleOrder
                | Self::OtherLayout(_)
        )
    }

    pub fn at(self, offset: usize) -> Located {
        Located { offset, fault: self }
    }
}

#[derive(Clone, Debug)]
pub struct Located {
    pub offset: usize,
    pub fault: Fault,
}

impl Located {
    pub fn within(
        self,
        file: &str,
        object: Option<String>,
        versions: Option<Versions>,
    ) -> PackageError {
        let is_telling = !(self.fault.is_harmless()
            || matches!(self.fault, Fault::NotAPackage | Fault::Version(_)));
        PackageError {
            file: file.into(),
            object,
            offset: self.offset,
            fault: self.fault,
            versions: versions.filter(|_| is_telling),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct PackageError {
    pub file: String,
    pub object: Option<String>,
    /// Into the unpacked file.
    pub offset: usize,
    pub fault: Fault,
    /// Given if the cause may be a layout that the reader does not know.
    pub versions: Option<Versions>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Versions {
    pub version: u16,
    pub licensee: u16,
}

impl fmt::Display for PackageError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { file, object, offset, fault, versions } = self;
        let versions = versions
            .map(|it| format!(" (version {}, licensee {})", it.version, it.licensee))
            .unwrap_or_default();
        let advice = if versions.is_empty() || object.is_some() { "" } else { LAYOUT_ADVICE };
        let object = object.as_ref().map(|path| format!("{path}, ")).unwrap_or_default();
        let line =
            format!("{file}: {object}offset {offset} ({offset:#x}): {fault}{versions}{advice}");
        crate::base::text::Escaped(&line).fmt(out)
    }
}
