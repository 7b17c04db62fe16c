//! Evidence from the control channel.

use std::collections::BTreeSet;
use std::time::Duration;

use super::findings::Findings;
use crate::base::Moment;
use crate::base::text::{list, same};
use crate::capture::payloads::DecodeContext;
use crate::capture::server_ids::ServerIds;
use crate::connection::{ReportedFile, login_option};
use crate::settings::profile::Profile;
use crate::ue3::handshake::Line;
use crate::ue3::wire::BunchHeader;

const LONG_SILENCE: Duration = Duration::from_secs(5);
const MAX_NAMES: usize = 256;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ClientKind {
    /// Up to its CRC lines, the headless client says what the retail one does.
    #[default]
    Unknown,
    Headless,
    Other,
}

#[derive(Debug)]
struct SentUses {
    id: String,
    package: String,
    has_flags: bool,
    is_after_join: bool,
}

#[derive(Debug, Default)]
pub(super) struct LineEvidence {
    pub client: ClientKind,
    pub server_ids: ServerIds,
    pub map: Option<String>,
    challenge_had_open_flag: Option<bool>,
    uses: Vec<SentUses>,
    /// The packages of the CRC lines, in lower case.
    checked: BTreeSet<String>,
    has_joined: bool,
    received_at: Moment,
}

impl LineEvidence {
    pub fn note_datagram(&mut self, now: Moment, findings: &mut Findings) {
        let silence = now.since(std::mem::replace(&mut self.received_at, now));
        if self.map.is_some() && !self.has_joined && silence >= LONG_SILENCE {
            findings.confirm(
                "loading-silence",
                format!("it ends {} s of silence after WELCOME", silence.as_secs()),
            );
        }
    }

    pub fn note_server_line(&mut self, text: &str, header: BunchHeader) {
        match Line::parse(text) {
            Line::Challenge => self.challenge_had_open_flag = Some(header.open),
            Line::Uses { id, package } if self.uses.len() < MAX_NAMES => {
                self.uses.push(SentUses {
                    id,
                    package,
                    has_flags: text.contains(" FLAGS="),
                    is_after_join: self.has_joined,
                });
            }
            Line::Welcome { map, .. } => self.map = Some(map),
            _ => {}
        }
    }

    pub fn note_client_line(
        &mut self,
        text: &str,
        context: &DecodeContext,
        findings: &mut Findings,
    ) {
        if text.chars().any(|letter| letter > '\u{ff}') {
            findings.confirm("wide-strings", "a line of it reads as UTF-16");
        }
        match Line::parse(text) {
            Line::Login(url) => {
                if url.has(login_option::PRACTICE) {
                    self.client = ClientKind::Headless;
                }
                if self.challenge_had_open_flag == Some(false) {
                    findings.confirm(
                        "control-open-flag",
                        "LOGIN answers a CHALLENGE that lacked the flag",
                    );
                }
                let options = &Profile::embedded().handshake;
                if let Some(key) = [&options.name_option, &options.key_option]
                    .into_iter()
                    .find(|it| url.get(it).is_some())
                {
                    findings.confirm("login-options", format!("LOGIN has ?{key}="));
                }
            }
            Line::Have { id, .. } => self.note_have(&id, context, findings),
            Line::Crc { file, .. } if self.checked.len() < MAX_NAMES => {
                let file = ReportedFile::new(&file);
                self.client = match self.client {
                    ClientKind::Unknown | ClientKind::Other if !file.is_headless() => {
                        ClientKind::Other
                    }
                    _ => ClientKind::Headless,
                };
                self.checked.insert(
                    file.name.rsplit_once('.').map_or(&*file.name, |(stem, _)| stem).to_lowercase(),
                );
            }
            Line::Join if !std::mem::replace(&mut self.has_joined, true) => {
                self.compare_packages(context, findings)
            }
            _ => {}
        }
    }

    fn note_have(&self, id: &str, context: &DecodeContext, findings: &mut Findings) {
        let Some(uses) = self.uses.iter().find(|it| same(&it.id, id)) else { return };
        let signs = [
            (
                "uses-flags",
                uses.has_flags && context.profile.uses_line == Profile::embedded().uses_line,
            ),
            ("uses-map", context.game().map(&uses.package).is_some()),
            ("uses-after-join", uses.is_after_join),
            ("skipped-ids", self.server_ids.skipped() > 0),
        ];
        for (rule, _) in signs.into_iter().filter(|(_, is_shown)| *is_shown) {
            findings.confirm(rule, format!("HAVE answers the line for {}", uses.package));
        }
    }

    /// The rule is of the order that furyd works out, whatever the profile has put in its place.
    fn compare_packages(&self, context: &DecodeContext, findings: &mut Findings) {
        let game = context.game();
        if self.uses.is_empty()
            || self.uses.iter().any(|it| game.package_with_id(&it.package, &it.id).is_none())
        {
            return;
        }
        let ours: BTreeSet<_> = game.order.iter().map(|it| it.to_lowercase()).collect();
        match ours.symmetric_difference(&self.checked).collect::<Vec<_>>() {
            differing if differing.is_empty() => findings.confirm(
                "uses-packages",
                format!("its CRC lines before JOIN name the same {} packages", ours.len()),
            ),
            differing => findings.refute(
                "uses-packages",
                format!("its CRC lines before JOIN differ in {}", list(differing)),
            ),
        }
    }
}
