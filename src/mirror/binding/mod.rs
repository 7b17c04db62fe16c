//! Looks the profile's names up in the game once, and checks their types, so that no tick looks
//! up a string.

mod avatars;
mod binder;
mod calls;
mod fields;
mod mode;
mod outcome;
mod parts;
mod path;
mod sources;
mod template;

pub use calls::BoundCall;
pub use mode::BoundMode;
pub use outcome::{BindOutcome, BindingReport};
pub use path::{PropertyPart, PropertyPath, enums_named_in};
pub use template::{ActorTemplate, BoundField, FieldGroup, ValueSource};
