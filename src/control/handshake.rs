//! The server's side of the handshake. A line out of turn changes nothing.

use std::sync::Arc;

use super::{Line, Url};
use crate::base::text::same;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Step {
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
pub enum Turn {
    Nothing,
    Untimely,
    Challenge,
    WrongVersion { oldest: u32, version: u32 },
    NetSpeed(u32),
    Checksum { file: String, checksum: i32 },
    Join,
}

#[derive(Debug, Default)]
pub struct Handshake {
    step: Step,
}

impl Handshake {
    pub fn step(&self) -> &Step {
        &self.step
    }

    pub fn handle_line(&mut self, line: Line, our_version: u32) -> Turn {
        match (&mut self.step, line) {
            (Step::Hello, Line::Hello { oldest, version }) => {
                if !(oldest..=version).contains(&our_version) {
                    return Turn::WrongVersion { oldest, version };
                }
                self.step = Step::Login;
                Turn::Challenge
            }
            (Step::Hello, _) => Turn::Untimely,
            (_, Line::NetSpeed(rate)) => Turn::NetSpeed(rate),
            (Step::Login, Line::Login(url)) => {
                self.step = Step::Admission(url);
                Turn::Nothing
            }
            (Step::Loading { ids, confirmed }, Line::Have { id, .. })
                if ids.get(*confirmed).is_some_and(|next| same(next, &id)) =>
            {
                *confirmed += 1;
                Turn::Nothing
            }
            (Step::Loading { .. } | Step::Joined, Line::Crc { file, checksum }) => {
                Turn::Checksum { file, checksum }
            }
            (Step::Loading { ids, confirmed }, Line::Join) if *confirmed == ids.len() => {
                self.step = Step::Joined;
                Turn::Join
            }
            _ => Turn::Untimely,
        }
    }

    /// The server has sent USES for these package ids, and WELCOME.
    pub fn welcome(&mut self, ids: Arc<[String]>) {
        self.step = Step::Loading { ids, confirmed: 0 };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HELLO: &str = "HELLO P=1 REVISION=0 MINVER=2327 VER=2797";

    fn say(handshake: &mut Handshake, line: &str) -> Turn {
        handshake.handle_line(Line::parse(line), 2797)
    }

    #[test]
    fn no_line_skips_a_step() {
        let lines = [HELLO, "LOGIN URL=x", "HAVE VERSIONID=A", "HAVE VERSIONID=B", "JOIN"];
        let mut handshake = Handshake::default();
        for due in lines {
            for other in lines.iter().filter(|other| **other != due) {
                let before = handshake.step.clone();
                assert_eq!(say(&mut handshake, other), Turn::Untimely, "{other} before {due}");
                assert_eq!(handshake.step, before);
            }
            assert_ne!(say(&mut handshake, due), Turn::Untimely);
            if matches!(handshake.step, Step::Admission(_)) {
                assert_eq!(say(&mut handshake, "JOIN"), Turn::Untimely);
                handshake.welcome(["a".to_string(), "b".to_string()].into());
            }
        }
        assert_eq!(handshake.step, Step::Joined);
    }

    #[test]
    fn a_version_range_must_hold_ours() {
        for (oldest, version, fits) in [(2797, 3000, true), (2798, 3000, false), (1, 2796, false)] {
            let turn = say(&mut Handshake::default(), &Line::Hello { oldest, version }.to_string());
            assert_eq!(
                turn,
                if fits { Turn::Challenge } else { Turn::WrongVersion { oldest, version } }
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
