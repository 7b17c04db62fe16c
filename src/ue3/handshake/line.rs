//! Control lines, each with its reader and writer.

use std::fmt;

use super::Url;
use crate::base::text::same;
use crate::ue3::link::Link;
use crate::ue3::schema::PackageEntry;
use crate::ue3::wire::{
    BitReader, BitWriter, BunchHeader, ChannelId, WireError, WireFormat, read_text, write_text,
};

#[derive(Clone, Debug, PartialEq)]
pub enum Line {
    /// `HELLO P=1 REVISION=0 MINVER=2327 VER=2797`
    Hello {
        oldest: u32,
        version: u32,
    },
    Challenge,
    /// `NETSPEED 15000`, in bytes a second.
    NetSpeed(u32),
    /// `LOGIN RESPONSE=-1812032818 URL=entry.fmap?Name=Wren`. The response proves nothing.
    Login(Url),
    Uses {
        id: String,
        package: String,
    },
    Have {
        id: String,
        generation: u32,
    },
    Welcome {
        map: String,
        mode: String,
    },
    /// `CRC File=..\GOGame\ScriptFinalRelease\Core.u Checksum=-1268279994`
    Crc {
        file: String,
        checksum: i32,
    },
    Join,
    Failure(String),
    /// An unknown verb, or a known one without what it needs.
    Other,
}

impl Line {
    pub fn parse(text: &str) -> Self {
        let (verb, rest) = text.trim().split_once(' ').unwrap_or((text.trim(), ""));
        Self::parse_known(&verb.to_ascii_uppercase(), rest.trim_start()).unwrap_or(Self::Other)
    }

    fn parse_known(verb: &str, rest: &str) -> Option<Self> {
        let word = |key: &str| {
            let mut pairs = rest.split_whitespace().filter_map(|word| word.split_once('='));
            pairs.find(|(name, _)| same(name, key)).map(|(_, value)| value)
        };
        // A URL or a path may hold spaces, so these two are cut by position.
        let capitals = rest.to_ascii_uppercase();
        Some(match verb {
            "HELLO" => Self::Hello {
                oldest: word("MINVER")?.parse().ok()?,
                version: word("VER")?.parse().ok()?,
            },
            "CHALLENGE" => Self::Challenge,
            "NETSPEED" => {
                Self::NetSpeed(rest.parse::<i128>().ok()?.clamp(0, u32::MAX.into()) as u32)
            }
            "LOGIN" => {
                Self::Login(Url::new(capitals.find("URL=").map_or("", |at| &rest[at + 4..])))
            }
            "USES" => Self::Uses { id: word("VERSIONID")?.into(), package: word("PKG")?.into() },
            "HAVE" => {
                let generation = word("GEN").and_then(|number| number.parse().ok()).unwrap_or(0);
                Self::Have { id: word("VERSIONID")?.into(), generation }
            }
            "WELCOME" => Self::Welcome { map: word("LEVEL")?.into(), mode: word("GAME")?.into() },
            "CRC" => {
                let file = rest.get(capitals.find("FILE=")? + 5..capitals.rfind(" CHECKSUM=")?)?;
                let checksum = word("Checksum")?.parse::<i64>().ok()? as i32;
                Self::Crc { file: file.into(), checksum }
            }
            "JOIN" => Self::Join,
            "FAILURE" => Self::Failure(rest.into()),
            _ => return None,
        })
    }
}

/// A client's lines come out as the retail client's do. The server's come from the profile.
impl fmt::Display for Line {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Hello { oldest, version } => {
                write!(out, "HELLO P=1 REVISION=0 MINVER={oldest} VER={version}")
            }
            Self::NetSpeed(rate) => write!(out, "NETSPEED {rate}"),
            Self::Login(url) => write!(out, "LOGIN RESPONSE=-1812032818 URL={}", url.reveal()),
            Self::Have { id, generation } => write!(out, "HAVE VERSIONID={id} GEN={generation}"),
            Self::Crc { file, checksum } => write!(out, "CRC File={file} Checksum={checksum}"),
            Self::Join => out.write_str("JOIN"),
            from_a_server => write!(out, "{from_a_server:?}"),
        }
    }
}

pub fn uses_line(template: &str, package: &PackageEntry) -> String {
    template
        .replace("{id}", &package.id)
        .replace("{name}", &package.name)
        .replace("{flags}", &(package.flags as i32).to_string())
        .replace("{generations}", &package.generations.to_string())
}

/// A payload is one or more strings. Nothing follows an error.
pub fn read_lines(payload: BitReader) -> impl Iterator<Item = Result<String, WireError>> {
    let mut rest = Some(payload);
    std::iter::from_fn(move || {
        let line = read_text(rest.as_mut().filter(|rest| !rest.is_empty())?);
        if line.is_err() {
            rest = None;
        }
        Some(line)
    })
}

/// Queues one line, cut short if it would not fit a bunch.
pub fn send_line(link: &mut Link, wire: &WireFormat, mut text: &str, open: bool) {
    let mut payload = BitWriter::default();
    write_text(text, wire, &mut payload);
    while payload.len() > wire.max_payload_bits() {
        text = &text[..text.floor_char_boundary(text.len() - 1)];
        payload.clear();
        write_text(text, wire, &mut payload);
    }
    link.send(BunchHeader { open, ..BunchHeader::on(ChannelId::CONTROL) }, &payload);
}
