//! The config's `lobby`. `docs/lobby.md` explains each key.

use serde::{Deserialize, Serialize};

use crate::base::{AddressRange, Endpoint, Seconds};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LobbyConfig {
    /// Without one there is no lobby.
    pub bind: Option<Endpoint>,
    pub url: Option<SiteUrl>,
    pub proxy: Option<AddressRange>,
    pub open_registration: bool,

    pub bots: bool,
    pub bot_seconds: Seconds,
    pub start_seconds: Seconds,
    pub rematches: bool,

    pub max_members: u32,
    pub browser_players: usize,
    pub connections: usize,
    pub connections_per_address: usize,
    pub requests_a_second: u32,
    pub sign_ups_an_hour: u32,
}

impl Default for LobbyConfig {
    fn default() -> Self {
        Self {
            bind: None,
            url: None,
            proxy: None,
            open_registration: false,
            bots: true,
            bot_seconds: Seconds::new(30),
            start_seconds: Seconds::new(240),
            rematches: false,
            max_members: 20_000,
            browser_players: 16,
            connections: 512,
            connections_per_address: 64,
            requests_a_second: 100,
            sign_ups_an_hour: 20,
        }
    }
}

/// A scheme, a host and perhaps a port, written as a browser writes an origin.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct SiteUrl(String);

impl SiteUrl {
    pub fn text(&self) -> &str {
        &self.0
    }

    /// The host, with its port if it has one.
    pub fn authority(&self) -> &str {
        self.0.rsplit('/').next().unwrap_or_default()
    }
}

impl TryFrom<String> for SiteUrl {
    type Error = String;

    fn try_from(typed: String) -> Result<Self, String> {
        let text = typed.trim().trim_end_matches('/').to_ascii_lowercase();
        let plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-._:[]".contains(&byte);
        match text.split_once("://") {
            Some((scheme @ ("http" | "https"), site))
                if !site.is_empty() && site.bytes().all(plain) =>
            {
                let usual_port = if scheme == "http" { ":80" } else { ":443" };
                Ok(Self(format!("{scheme}://{}", site.strip_suffix(usual_port).unwrap_or(site))))
            }
            _ => Err(format!(
                "{typed:?} is not an address such as \"https://fury.example.org\", with no path"
            )),
        }
    }
}

impl From<SiteUrl> for String {
    fn from(url: SiteUrl) -> Self {
        url.0
    }
}
