//! The server's side of the handshake. A line out of turn changes nothing.

use super::{Line, Url};
use crate::base::text::same;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum HandshakeState {
    #[default]
    AwaitingHello,
    AwaitingLogin,
    /// LOGIN has come, and the server has yet to find a seat.
    AwaitingSeat(Url),
    /// USES and WELCOME are out.
    Loading,
    Joined,
    /// Either side has closed the control channel.
    Closed,
}

/// What a line asks of the server.
#[derive(Debug, PartialEq)]
pub enum LineAction {
    OutOfTurn,
    Challenge,
    WrongVersion { oldest: u32, version: u32 },
    NetSpeed(u32),
    Login,
    Have { id: String },
    Checksum { file: String, checksum: i32 },
    Join,
}

#[derive(Debug, Default)]
pub struct Handshake {
    state: HandshakeState,
    /// The ids of the packages that USES named and no HAVE has answered.
    unconfirmed: Vec<String>,
}

impl Handshake {
    pub fn state(&self) -> &HandshakeState {
        &self.state
    }

    pub fn has_every_package(&self) -> bool {
        self.unconfirmed.is_empty()
    }

    pub fn handle_line(&mut self, line: Line, our_version: u32) -> LineAction {
        use HandshakeState::*;
        match (&self.state, line) {
            (AwaitingHello, Line::Hello { oldest, version }) => {
                if !(oldest..=version).contains(&our_version) {
                    return LineAction::WrongVersion { oldest, version };
                }
                self.state = AwaitingLogin;
                LineAction::Challenge
            }
            (AwaitingHello | Closed, _) => LineAction::OutOfTurn,
            (_, Line::NetSpeed(rate)) => LineAction::NetSpeed(rate),
            (AwaitingLogin, Line::Login(url)) => {
                self.state = AwaitingSeat(url);
                LineAction::Login
            }
            (_, Line::Have { id, .. }) if self.unconfirmed.iter().any(|it| same(it, &id)) => {
                self.unconfirmed.retain(|it| !same(it, &id));
                LineAction::Have { id }
            }
            (Loading | Joined, Line::Crc { file, checksum }) => {
                LineAction::Checksum { file, checksum }
            }
            (Loading, Line::Join) => {
                self.state = Joined;
                self.unconfirmed.shrink_to_fit();
                LineAction::Join
            }
            _ => LineAction::OutOfTurn,
        }
    }

    /// The server has sent USES for the package with this id.
    pub fn note_uses(&mut self, id: &str) {
        self.unconfirmed.push(id.into());
    }

    pub fn note_welcome(&mut self) {
        self.state = HandshakeState::Loading;
    }

    pub fn close(&mut self) {
        self.state = HandshakeState::Closed;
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
        let lines = [HELLO, "LOGIN URL=x", "JOIN"];
        let mut handshake = Handshake::default();
        for due in lines {
            for other in lines.iter().filter(|other| **other != due) {
                let before = handshake.state.clone();
                assert_eq!(
                    say(&mut handshake, other),
                    LineAction::OutOfTurn,
                    "{other} before {due}"
                );
                assert_eq!(handshake.state, before);
            }
            assert_ne!(say(&mut handshake, due), LineAction::OutOfTurn);
            if matches!(handshake.state, HandshakeState::AwaitingSeat(_)) {
                assert_eq!(say(&mut handshake, "JOIN"), LineAction::OutOfTurn);
                handshake.note_welcome();
            }
        }
        assert_eq!(handshake.state, HandshakeState::Joined);
    }

    #[test]
    fn a_have_counts_once_in_any_order_and_join_needs_none() {
        let mut handshake = Handshake::default();
        ["a", "b"].into_iter().for_each(|id| handshake.note_uses(id));
        handshake.note_welcome();
        assert_eq!(say(&mut handshake, "HAVE VERSIONID=B"), LineAction::Have { id: "B".into() });
        assert_eq!(say(&mut handshake, "HAVE VERSIONID=B"), LineAction::OutOfTurn);
        assert_eq!(say(&mut handshake, "JOIN"), LineAction::Join);
        assert!(!handshake.has_every_package());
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
