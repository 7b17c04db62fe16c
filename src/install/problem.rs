//! What could not be read of an install, or was odd.

use indexmap::IndexMap;

use crate::ue3::package::{Fault, PackageError};

/// Up to this many problems with one cause are each given a line.
const MAX_UNGROUPED: usize = 3;

#[derive(Clone, Debug, Default)]
pub struct Problem {
    pub text: String,
    /// The package if nothing of it could be read, or the map if not all of its markers could.
    pub lost: Option<String>,
    /// The path of the object that could not be read, in a package that otherwise could.
    pub damaged: Option<String>,
    pub(super) fault: Option<Fault>,
}

impl From<PackageError> for Problem {
    fn from(error: PackageError) -> Self {
        let text = error.to_string();
        Self {
            text,
            lost: None,
            damaged: error.object.filter(|_| !error.fault.is_harmless()),
            fault: Some(error.fault),
        }
    }
}

/// One line for each cause that is common, and one for each problem otherwise.
pub fn group_problems<'a>(problems: impl IntoIterator<Item = &'a Problem>) -> Vec<String> {
    let mut by_cause = IndexMap::<_, Vec<_>>::new();
    for problem in problems {
        let cause = match &problem.fault {
            Some(Fault::OutOfRange { what, .. }) => what.to_string(),
            Some(fault) => fault.to_string(),
            None => problem.text.clone(),
        };
        by_cause.entry(cause).or_default().push(problem);
    }
    let lines = by_cause.into_values().flat_map(|alike| match alike.len() {
        ..=MAX_UNGROUPED => alike.iter().map(|problem| problem.text.clone()).collect(),
        count => vec![format!("{}; and {} more with this cause", alike[0].text, count - 1)],
    });
    lines.collect()
}
