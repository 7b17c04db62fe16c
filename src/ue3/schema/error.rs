//! Why a class or a package map cannot be linked.

pub(super) const MAX_HANDLES: usize = 16384;
/// Variables in one class's own fields, with every struct written out wherever it is used.
pub(super) const MAX_CLASS_MEMBERS: usize = 1 << 16;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SchemaError {
    #[error("the game has no class {name}{hint}")]
    NoClass { name: String, hint: String },
    #[error("class {class} could not be read: {fault}")]
    BadClass { class: String, fault: String },
    #[error("the parent of {class}, {parent}, is not in the game")]
    NoParent { class: String, parent: String },
    #[error("the parents of {class} run in a circle")]
    Cycle { class: String },
    #[error("{class} has more than {MAX_HANDLES} handles")]
    TooManyHandles { class: String },
    #[error("the fields of {class} hold more than {MAX_CLASS_MEMBERS} variables")]
    TooManyMembers { class: String },
    #[error(
        "the profile's handles for {class} name {name}, which is no net field of its own{hint}"
    )]
    NoSuchHandle { class: String, name: String, hint: String },
    #[error("package {name} is needed, but is missing or could not be read{hint}")]
    NoPackage { name: String, hint: String },
    #[error("{class} is not in a package that USES names")]
    Unmapped { class: String },
    #[error("{class} has no default object")]
    NoDefaultObject { class: String },
}
