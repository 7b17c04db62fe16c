//! Chat lines from the host.

use super::Server;
use crate::base::text::plain_line;
use crate::matches::{CommandError, MatchId};

impl Server {
    /// To one match or to all. Returns how many players it goes to.
    pub(super) fn announce(
        &mut self,
        only: Option<MatchId>,
        text: &str,
    ) -> Result<usize, CommandError> {
        let text = &plain_line(text);
        let matches = match only {
            Some(id) => vec![self.matchmaker.get(id)?],
            None => self.matchmaker.matches().collect(),
        };
        if !matches.iter().all(|the_match| the_match.can_announce(text)) {
            return Err(CommandError::invalid("the text is empty or too long for one chat line"));
        }
        let listeners = matches.iter().map(|the_match| the_match.chat_listeners()).sum();
        self.broadcasts += 1;
        for id in matches.iter().map(|the_match| the_match.id).collect::<Vec<_>>() {
            self.matchmaker.get_mut(id)?.announce(text, false);
            self.collect_output(id);
            if let (Some(record), None) = (self.chat.back_mut(), only) {
                record.broadcast = Some(self.broadcasts);
            }
        }
        Ok(listeners)
    }
}
