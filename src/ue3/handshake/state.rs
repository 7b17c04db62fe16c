//! The server's side of the handshake. A line out of turn changes nothing.

use std::sync::Arc;

use super::{Line, Url};
use crate::base::text::same;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum HandshakeState {
    #[default]
    Hello,
    Login,
    /// LOGIN has come, and the server has yet to find a seat.
    Admission(Url),
    /// USES and WELCOME are out. `confirmed` of the `ids` have had their HAVE.
    Loading {
        ids: Arc<[String]>,
        confirmed: usize,
    },
    Joined,
}

/// What a line asks of the server.
#[derive(Debug, PartialEq)]
pub enum LineAction {
    Nothing,
    OutOfTurn,
    Challenge,
    WrongVersion { oldest: u32, version: u32 },
    NetSpeed(u32),
    Checksum { file: String, checksum: i32 },
    Join,
}

#[derive(Debug, Default)]
pub struct Handshake {
    step: HandshakeState,
}

impl Handshake {
    pub fn step(&self) -> &HandshakeState {
        &self.step
    }

    pub fn handle_line(&mut self, line: Line, our_version: u32) -> LineAction {
        match (&mut self.step, line) {
            (HandshakeState::Hello, Line::Hello { oldest, version }) => {
                if !(oldest..=version).contains(&our_version) {
                    return LineAction::WrongVersion { oldest, version };
                }
                self.step = HandshakeState::Login;
                LineAction::Challenge
            }
            (HandshakeState::Hello, _) => LineAction::OutOfTurn,
            (_, Line::NetSpeed(rate)) => LineAction::NetSpeed(rate),
            (HandshakeState::Login, Line::Login(url)) => {
                self.step = HandshakeState::Admission(url);
                LineAction::Nothing
            }
            (HandshakeState::Loading { ids, confirmed }, Line::Have { id, .. })
                if ids.get(*confirmed).is_some_and(|next| same(next, &id)) =>
            {
                *confirmed += 1;
                LineAction::Nothing
            }
            (
                HandshakeState::Loading { .. } | HandshakeState::Joined,
                Line::Crc { file, checksum },
            ) => LineAction::Checksum { file, checksum },
            (HandshakeState::Loading { ids, confirmed }, Line::Join) if *confirmed == ids.len() => {
                self.step = HandshakeState::Joined;
                LineAction::Join
            }
            _ => LineAction::OutOfTurn,
        }
    }

    /// The server has sent USES for these package ids, and WELCOME.
    pub fn welcome(&mut self, ids: Arc<[String]>) {
        self.step = HandshakeState::Loading { ids, confirmed: 0 };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HELLO: &str = "HELLO P=1 REVISION=0 MINVER=2327 VER=2797";

    fn say(handshake: &mut Handshake, line: &str) -> LineAction {
        handshake.handle_line(Line::parse(line), 2797)
    }

    #[test]
    fn no_line_skips_a_step() {
        let lines = [HELLO, "LOGIN URL=x", "HAVE VERSIONID=A", "HAVE VERSIONID=B", "JOIN"];
        let mut handshake = Handshake::default();
        for due in lines {
            for other in lines.iter().filter(|other| **other != due) {
                let before = handshake.step.clone();
                assert_eq!(
                    say(&mut handshake, other),
                    LineAction::OutOfTurn,
                    "{other} before {due}"
                );
                assert_eq!(handshake.step, before);
            }
            assert_ne!(say(&mut handshake, due), LineAction::OutOfTurn);
            if matches!(handshake.step, HandshakeState::Admission(_)) {
                assert_eq!(say(&mut handshake, "JOIN"), LineAction::OutOfTurn);
                handshake.welcome(["a".to_string(), "b".to_string()].into());
            }
        }
        assert_eq!(handshake.step, HandshakeState::Joined);
    }

    #[test]
    fn a_version_range_must_hold_ours() {
        for (oldest, version, fits) in [(2797, 3000, true), (2798, 3000, false), (1, 2796, false)] {
            let turn = say(&mut Handshake::default(), &Line::Hello { oldest, version }.to_string());
            assert_eq!(
                turn,
                if fits {
                    LineAction::Challenge
                } else {
                    LineAction::WrongVersion { oldest, version }
                }
            );
        }
    }

    #[test]
    fn urls_and_paths_keep_their_spaces() {
        let Line::Login(url) = Line::parse("LOGIN RESPONSE=1 URL=entry.fmap?name=A b=c?Practice")
        else {
            panic!("no LOGIN");
        };
        assert_eq!(
            (url.get("Name"), url.has("practice"), url.get("Map")),
            (Some("A b=c"), true, None)
        );
        let crc = Line::Crc { file: r"C:\My Games\Core.u".into(), checksum: -5 };
        assert_eq!(Line::parse(&crc.to_string()), crc);
    }
}
