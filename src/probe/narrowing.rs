//! Finds which of the names that were switched off together must stay off.

use std::collections::VecDeque;

/// Switches one part on again at a time, and halves a part that breaks the client.
#[derive(Debug)]
pub(super) struct Narrowing {
    /// Each is known to break the client, or was off before the probe began.
    stays_off: Vec<String>,
    /// The first is the one that is switched on in this try.
    parts: VecDeque<Vec<String>>,
    /// The first two parts are the halves of one that has just broken the client.
    is_freshly_halved: bool,
}

impl Narrowing {
    /// A client walks with `suspects` off, and does not with all of them on.
    pub fn new(stays_off: Vec<String>, suspects: Vec<String>) -> Self {
        let mut narrowing = Self::untried(stays_off, suspects);
        narrowing.note_outcome(false);
        narrowing
    }

    /// Something else has changed with `suspects`, so they may all be harmless.
    pub fn untried(stays_off: Vec<String>, suspects: Vec<String>) -> Self {
        Self { stays_off, parts: VecDeque::from([suspects]), is_freshly_halved: false }
    }

    /// What is off in the next try. `None` when all is known.
    pub fn off_in_next_try(&self) -> Option<Vec<String>> {
        self.parts.front().map(|_| self.off_but(1))
    }

    /// The least with which the client is known to walk.
    pub fn off(&self) -> Vec<String> {
        self.off_but(0)
    }

    fn off_but(&self, parts: usize) -> Vec<String> {
        self.stays_off.iter().chain(self.parts.iter().skip(parts).flatten()).cloned().collect()
    }

    pub fn note_outcome(&mut self, walks: bool) {
        let is_first_half = std::mem::take(&mut self.is_freshly_halved);
        let Some(mut part) = self.parts.pop_front().filter(|_| !walks) else {
            // Then the other half breaks it. A single name is still tried, as the client may have
            // been closed by chance.
            if is_first_half && self.parts[0].len() > 1 {
                self.note_outcome(false);
            }
            return;
        };
        if part.len() <= 1 {
            return self.stays_off.extend(part);
        }
        self.parts.push_front(part.split_off(part.len() / 2));
        self.parts.push_front(part);
        self.is_freshly_halved = true;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_one_or_two_of_twenty_are_found_in_few_tries() {
        let names: Vec<_> = (0..20).map(|number| format!("{number:02}")).collect();
        for (first, second) in (0..20).flat_map(|first| (first..20).map(move |it| (first, it))) {
            let mut culprits = vec![names[first].clone(), names[second].clone()];
            culprits.dedup();
            let (mut narrowing, mut tries) = (Narrowing::new(Vec::new(), names.clone()), 0);
            while let Some(off) = narrowing.off_in_next_try() {
                narrowing.note_outcome(culprits.iter().all(|it| off.contains(it)));
                tries += 1;
            }
            assert!(tries <= 10 * culprits.len(), "{tries}");
            assert_eq!(narrowing.off(), culprits);
        }
    }
}
