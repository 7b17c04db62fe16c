//! Chat lines from the host.

use super::Server;
use crate::base::text::plain_line;
use crate::matches::{Match, MatchId};
use crate::mirror::{CommandError, can_announce};
use crate::settings::profile::Trigger;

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
        if !matches.iter().all(|the_match| can_announce(the_match.mirror().venue(), text)) {
            return Err(CommandError::invalid("the text is empty or too long for one chat line"));
        }
        let listeners = matches.iter().map(|the_match| chat_listeners(the_match)).sum();
        self.broadcasts += 1;
        for id in matches.iter().map(|the_match| the_match.id).collect::<Vec<_>>() {
            self.in_match(id, |the_match, _| the_match.announce(text))?;
            if let (Some(record), None) = (self.history.chat.back_mut(), only) {
                record.broadcast = Some(self.broadcasts);
            }
        }
        Ok(listeners)
    }
}

fn chat_listeners(the_match: &Match) -> usize {
    let has_chat = the_match.arena().mode.has_call(Trigger::Chat);
    the_match.seats().filter(|seat| has_chat && seat.has_joined()).count()
}
