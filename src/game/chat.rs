//! Chat. A line is delivered unchanged or not at all.

use super::facts::CallContext;
use super::{Mail, Match, MatchEvent, SeatId};
use crate::base::Moment;
use crate::settings::profile::Trigger;

const MAX_BYTES: usize = 512;
const TOO_LONG: &str = "That line is too long to pass on.";

impl Match {
    pub fn say(&mut self, id: SeatId, text: &str, team: bool, now: Moment, mail: &mut Mail) {
        let Some(position) = self.position(id) else { return };
        if text.is_empty()
            || !self.seats[position].player_mut().is_some_and(|player| player.chat.take(now))
        {
            return;
        }
        let (speaker, facts) = (&self.seats[position], self.scene.facts(now));
        let occasion = CallContext { speaker: Some(speaker.info), text, ..CallContext::default() };
        if !self.can_carry(occasion, now) {
            return facts.cue(
                Trigger::Chat,
                speaker,
                CallContext { text: TOO_LONG, ..CallContext::default() },
                mail,
            );
        }
        for listener in self.seats.iter().filter(|seat| !team || seat.team == speaker.team) {
            facts.cue(Trigger::Chat, listener, occasion, mail);
        }
        mail.news.push((
            self.id,
            MatchEvent::Chat { speaker: Some(speaker.name.clone()), text: text.into(), team },
        ));
    }

    pub fn can_announce(&self, text: &str, now: Moment) -> bool {
        !text.is_empty() && self.can_carry(CallContext { text, ..CallContext::default() }, now)
    }

    pub fn announce(&self, text: &str, now: Moment, mail: &mut Mail) {
        for listener in &self.seats {
            self.scene.facts(now).cue(
                Trigger::Chat,
                listener,
                CallContext { text, ..CallContext::default() },
                mail,
            );
        }
        mail.news
            .push((self.id, MatchEvent::Chat { speaker: None, text: text.into(), team: false }));
    }

    fn can_carry(&self, occasion: CallContext, now: Moment) -> bool {
        let facts = self.scene.facts(now);
        let mut calls =
            self.seats.iter().flat_map(|seat| facts.calls(Trigger::Chat, seat, occasion));
        occasion.text.len() <= MAX_BYTES && calls.all(|call| self.world.fits(&call))
    }
}
