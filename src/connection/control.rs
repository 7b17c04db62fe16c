//! The control channel's lines, from HELLO to JOIN.

use super::checksums::ReportedFile;
use super::state::ControlMessage;
use super::{Connection, ConnectionEvent, Context, DisconnectReason, published_checksums};
use crate::base::text::{Escaped, same};
use crate::settings::Settings;
use crate::settings::config::ChecksumPolicy;
use crate::ue3::handshake::{HandshakeState, Line, LineAction, Url, uses_line};
use crate::ue3::schema::PackageEntry;

impl Connection {
    #[inline]
    pub fn handle_control(&mut self, messages: Vec<ControlMessage>, context: &mut Context) {
        for message in messages {
            match message {
                _ if self.is_closed() => {}
                ControlMessage::Line(line) => self.handle_line(line, context),
                ControlMessage::Close(reason) => self.close(reason, context),
            }
        }
    }

    /// LOGIN's URL, while the client waits for a seat and has shown that its address is its own.
    pub fn login(&self) -> Option<&Url> {
        match self.state() {
            HandshakeState::AwaitingSeat(url) if self.link.is_verified() => Some(url),
            _ => None,
        }
    }

    pub fn send_uses(&mut self, package: &PackageEntry, settings: &Settings) {
        self.send_line(&uses_line(&settings.profile.uses_line, package), &settings.profile.wire);
        self.handshake.note_uses(&package.id);
        self.progress.note_uses(&package.name, &package.id);
    }

    /// Whether the client has answered every USES with its HAVE.
    pub fn has_every_package(&self) -> bool {
        self.handshake.has_every_package()
    }

    pub fn send_welcome(&mut self, map: &str, mode: &str, context: &Context) {
        let Settings { config, profile, .. } = &*context.settings;
        self.send_line(
            &profile.handshake.welcome_line.replace("{map}", map).replace("{mode}", mode),
            &profile.wire,
        );
        self.handshake.note_welcome();
        self.link.limit_early(config.limits.early_bunches);
        self.progress.note_welcome();
        self.deadline = context.now + config.limits.load_seconds;
    }

    fn handle_line(&mut self, line: Line, context: &mut Context) {
        if !self.control_lines.take(context.now) {
            return self.close(DisconnectReason::Limit("control lines"), context);
        }
        let Settings { config, profile, .. } = &*context.settings;
        let ours = profile.handshake.version;
        match self.handshake.handle_line(line, ours) {
            LineAction::OutOfTurn => context.counters.lines_out_of_turn += 1,
            LineAction::Challenge if context.state.bans.has_address(self.peer.ip()) => {
                self.close(DisconnectReason::Banned, context);
            }
            LineAction::Challenge => {
                self.send_line(&profile.handshake.challenge_line, &profile.wire)
            }
            LineAction::WrongVersion { oldest, version } => {
                self.close(DisconnectReason::Version { ours, oldest, version }, context);
            }
            LineAction::NetSpeed(rate) => {
                let rate = rate.clamp(config.limits.min_netspeed, config.limits.max_netspeed);
                self.link.limit_rate(rate, config.tick(), context.now);
            }
            LineAction::Login => {}
            LineAction::Have { id } => self.progress.note_have(&id),
            LineAction::Checksum { file, checksum } => {
                self.progress.note_loading();
                self.handle_checksum(ReportedFile::new(&file), checksum, context)
            }
            LineAction::Join => self.handle_join(context),
        }
    }

    fn handle_checksum(&mut self, file: ReportedFile, reported: i32, context: &mut Context) {
        let (config, report) = (&context.settings.config, (file.clone(), reported));
        if self.checksums.contains(&report) {
            return;
        }
        if self.checksums.len() >= config.limits.checksums {
            return self.close(DisconnectReason::Limit("checksums"), context);
        }
        self.checksums.push(report);
        let ledger = &mut context.state.checksums;
        let differs = ledger.known(&file.key).filter(|&known| known != reported);
        ledger.record(
            &file,
            reported,
            script_files(&context.settings).iter().any(|it| same(it, &file.name)),
        );
        context.events.push(ConnectionEvent::ChecksumsChanged);
        let file = Escaped(&file.name).to_string();
        match (differs, config.checksums) {
            (Some(known), ChecksumPolicy::Warn) => {
                context.events.push(ConnectionEvent::ChecksumDiffers {
                    who: self.who(),
                    file,
                    known,
                    reported,
                });
            }
            (Some(_), ChecksumPolicy::Enforce) => {
                self.close(
                    DisconnectReason::Checksum { file, problem: "is not the known file" },
                    context,
                );
            }
            _ => {}
        }
    }

    fn handle_join(&mut self, context: &mut Context) {
        let (config, mut only_ours) = (&context.settings.config, script_files(&context.settings));
        let mut only_theirs: Vec<_> =
            std::mem::take(&mut self.checksums).into_iter().map(|(it, _)| it.name).collect();
        let shared: Vec<_> =
            only_ours.extract_if(.., |ours| only_theirs.iter().any(|it| same(it, ours))).collect();
        only_theirs.retain(|theirs| !shared.iter().any(|it| same(it, theirs)));
        let missing = only_ours.iter().find(|file| context.state.checksums.known(file).is_some());
        if let (Some(file), ChecksumPolicy::Enforce) = (missing.cloned(), config.checksums) {
            return self
                .close(DisconnectReason::Checksum { file, problem: "was not reported" }, context);
        }
        self.deadline = context.now + config.limits.load_seconds;
        let diagnosis = self.progress.note_join();
        self.report(diagnosis, context);
        let who = self.who();
        if self.name.is_none() {
            context.events.push(ConnectionEvent::NeedsGame { who });
        } else if !(only_ours.is_empty() && only_theirs.is_empty()) {
            context.events.push(ConnectionEvent::PackagesDiffer { who, only_ours, only_theirs });
        }
    }
}

/// The files whose checksums a client is expected to report.
fn script_files(settings: &Settings) -> Vec<String> {
    if settings.is_practice() {
        return published_checksums().keys().cloned().collect();
    }
    settings.packages.packages().map(|package| format!("{}.u", package.name)).collect()
}
