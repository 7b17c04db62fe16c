//! Follows a recording's reloads, so that each part is read with the settings that it was sent with.

use super::frame::Frame;
use super::payloads::DecodeContext;
use crate::server::{AdminCommand, Input};
use crate::settings::Sources;
use crate::settings::profile::Profile;
use crate::ue3::schema::Description;

#[derive(Debug)]
pub struct ContextTracker {
    pub current: DecodeContext,
    /// With every class that the recording's commands have brought.
    whole_game: Option<Description>,
    /// False where the user has chosen the settings.
    follows_reloads: bool,
    reloaded: Option<Sources>,
}

impl ContextTracker {
    pub fn following(profile: Profile, game: Option<Description>) -> Self {
        Self {
            whole_game: game.clone(),
            current: DecodeContext::new(profile, game),
            follows_reloads: true,
            reloaded: None,
        }
    }

    pub fn fixed(context: DecodeContext) -> Self {
        Self { current: context, whole_game: None, follows_reloads: false, reloaded: None }
    }

    pub fn note_frame(&mut self, frame: &Frame) {
        for input in frame.inputs.iter().flat_map(|recorded| &recorded.input) {
            self.note_input(input);
        }
        if frame.is_rebound {
            self.note_rebound();
        }
    }

    pub(super) fn note_input(&mut self, input: &Input) {
        if self.follows_reloads
            && let Some(AdminCommand::Reload { sources, .. }) = input.command()
        {
            let mut sources = (**sources).clone();
            fill_game(&mut sources, self.whole_game.as_ref());
            self.reloaded = Some(sources);
        }
    }

    pub(super) fn note_rebound(&mut self) {
        let Some(Sources { profile, game, .. }) = self.reloaded.take() else { return };
        let profile = Profile::with(&profile);
        if profile.validate().is_ok() {
            self.current = DecodeContext::new(profile, game);
        }
    }
}

/// A reload's excerpt lacks the classes that the recording's other commands have brought.
pub(super) fn fill_game(sources: &mut Sources, whole: Option<&Description>) {
    sources.game.iter_mut().zip(whole).for_each(|(game, whole)| game.fill_from(whole));
}
