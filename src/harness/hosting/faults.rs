//! What goes wrong, and what the host does in the middle of play.

use std::time::Duration;

use anyhow::Result;

use super::Hosting;
use super::state::STEP;
use crate::base::Moment;
use crate::base::ron_text::RonText;
use crate::lobby::{MemberId, PartyRequest};
use crate::server::AdminCommand;
use crate::settings::Sources;
use crate::settings::profile::ProfileChanges;

/// It changes what is sent, so matches send their actors afresh.
const OTHER_PROFILE: &str =
    r#"(more_fields: [(on: PlayerInfo, name: "Title", value: Fixed("Sir"))])"#;

impl Hosting {
    pub(super) fn inject_faults(mut self) -> Result<Self> {
        for person in 0..self.people.len() {
            if self.is_due(self.rates.client_faults) {
                self.disturb(person)?;
            }
        }
        if self.is_due(self.rates.reloads) {
            self.reload_something()?;
        }
        if self.is_due(self.rates.pauses) {
            let span = self.draw_span();
            self.tally.pauses += 1;
            if self.rng.bool() {
                self.community.net.pause_server(span);
            } else {
                self.store_held_until = self.community.net.now() + span;
            }
        }
        if self.is_due(self.rates.restarts) { self.restart() } else { Ok(self) }
    }

    fn is_due(&mut self, a_second: f32) -> bool {
        self.rng.f32() < a_second * STEP.as_secs_f32()
    }

    fn draw_span(&mut self) -> Duration {
        Duration::from_millis(self.rng.u64(100..4000))
    }

    fn disturb(&mut self, person: usize) -> Result<()> {
        let span = self.draw_span();
        let Some(peer) = self.people[person].peer else { return Ok(()) };
        match (self.rng.u8(..8), self.people[person].member) {
            (0, _) => self.community.net.stall(peer, span),
            (1, _) => self.community.net.cut(peer, span),
            (2, _) => self.community.net[peer].leave(),
            (3, _) => _ = self.community.net[peer].say("/use 1", false),
            (4, Some(member)) => {
                _ = self.community.ask(member, PartyRequest::LeaveMatch { with_party: false })
            }
            (5, Some(member)) => self.leave_and_delete_character(member)?,
            (6, Some(member)) => {
                self.community.delete_account(member)?;
                let name = self.name_after_deletion();
                self.people[person].member = Some(self.sign_up(&name)?);
            }
            _ => self.stop_client(person),
        }
        Ok(())
    }

    /// It is how a loser would try to have no loss.
    fn leave_and_delete_character(&mut self, member: MemberId) -> Result<()> {
        let _ = self.community.ask(member, PartyRequest::LeaveMatch { with_party: false });
        self.step()?;
        if !self.community.lobby.has_seat(member) {
            let name = self.name_after_deletion();
            let avatar = self.community.replace_character(member, &name)?;
            self.ledger.note_character(avatar, member);
        }
        Ok(())
    }

    fn name_after_deletion(&mut self) -> String {
        self.tally.deletions += 1;
        format!("Newcomer {}", self.tally.deletions)
    }

    fn reload_something(&mut self) -> Result<()> {
        let (kind, number, at_once) = (self.rng.u8(..4), self.rng.u32(15..40), self.rng.bool());
        let other_profile: ProfileChanges =
            RonText::new("the other profile", OTHER_PROFILE).parse()?;
        self.tally.reloads += 1;
        self.reload(at_once, |sources| match kind {
            0 => sources.config.server_name = format!("Server {number}"),
            1 => sources.rules.combat.health = Some(number),
            2 => {
                _ = sources
                    .rules
                    .scripts
                    .insert("edited.luau".into(), format!("match.data.edit = {number}"))
            }
            _ if sources.profile == other_profile => sources.profile = ProfileChanges::default(),
            _ => sources.profile = other_profile,
        })
    }

    pub(super) fn reload(
        &mut self,
        at_once: bool,
        change: impl FnOnce(&mut Sources),
    ) -> Result<()> {
        let mut sources = Box::new(self.community.net.server.settings().whole_sources());
        change(&mut sources);
        self.community.net.command(AdminCommand::Reload { sources, at_once })?;
        Ok(())
    }

    /// What a held store has yet to be given is lost, as after `kill -9`.
    fn restart(mut self) -> Result<Self> {
        (0..self.people.len()).for_each(|person| self.stop_client(person));
        let conditions = self.community.net.conditions;
        self.community = self.community.kill_and_restart()?;
        (self.audit, self.store_held_until) =
            (Self::connect(&mut self.community, conditions), Moment::START);
        self.ledger.note_restart();
        self.tally.restarts += 1;
        Ok(self)
    }
}
