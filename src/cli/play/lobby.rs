//! Asks a lobby for the member's seat, and checks what it says. It may be a stranger's.

use std::net::SocketAddr;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use serde::Deserialize;
use serde_json::Value;
use ureq::Agent;
use ureq::http::StatusCode;
use ureq::tls::{RootCerts, TlsConfig};

use crate::base::text::{Escaped, shortened};
use crate::runtime::address::find_server;
use crate::settings::config::{SessionKey, SiteUrl};

const TIMEOUT: Duration = Duration::from_secs(10);
const MAX_REPLY_BYTES: u64 = 16 * 1024;

/// `docs/lobby-api.md` explains each key.
#[derive(Debug, Deserialize)]
pub struct SeatState {
    pub seat: Option<Seat>,
    pub state: String,
    pub ready: u32,
    pub members: u32,
    pub notice: Option<String>,
    pub practice: bool,
}

/// The lobby also sends a whole command line, which is for people and is not read here.
#[derive(Debug, Deserialize)]
pub struct Seat {
    pub map: String,
    pub presence: String,
    pub launch: String,
    address: String,
    key: SessionKey,
}

/// All that goes from a lobby into a command line: numbers, and a key of letters and digits.
#[derive(Debug)]
pub struct CheckedSeat {
    pub server: SocketAddr,
    pub key: SessionKey,
}

impl Seat {
    pub fn check(&self) -> Result<CheckedSeat> {
        ensure!(
            self.key.is_typable(),
            "the lobby has sent a key that is none, so the game is not started"
        );
        let unknown = || {
            anyhow!(
                "the lobby gives the game's address as \"{}\", which cannot be found",
                Escaped(shortened(&self.address, 100))
            )
        };
        Ok(CheckedSeat {
            server: find_server(&self.address).map_err(|_| unknown())?,
            key: self.key.clone(),
        })
    }
}

#[derive(Debug, thiserror::Error)]
pub enum PollError {
    /// It may pass, as when the server restarts.
    #[error("The lobby does not answer: {}", Escaped(.0))]
    NoAnswer(String),
    #[error("the lobby refuses the link: {}", Escaped(.0))]
    Refused(String),
}

pub struct LobbyClient {
    agent: Agent,
    url: String,
    authorization: String,
}

impl LobbyClient {
    pub fn new(link: &str) -> Result<Self> {
        let advice = "that is no link for `furyd play`. Get one on the lobby's Account tab; it looks like https://HOST/#play=SECRET";
        let (site, secret) = link.trim().split_once("#play=").context(advice)?;
        let site = SiteUrl::try_from(site.to_owned()).ok().context(advice)?;
        ensure!(!secret.is_empty() && secret.bytes().all(|it| it.is_ascii_alphanumeric()), advice);
        // It fails only if there is one already.
        #[expect(
            deprecated,
            reason = "its successor needs more tools to build, and adds only post-quantum key exchange"
        )]
        let _ = rustls::crypto::ring::default_provider().install_default();
        // A proxy or a redirect would be handed the secret.
        let settings = Agent::config_builder()
            .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
            .proxy(None)
            .max_redirects(0)
            .http_status_as_error(false)
            .timeout_global(Some(TIMEOUT));
        Ok(Self {
            agent: settings.build().into(),
            url: format!("{}/api/seat", site.text()),
            authorization: format!("Bearer {secret}"),
        })
    }

    pub fn poll(&self) -> Result<SeatState, PollError> {
        let sent = self.agent.get(&self.url).header("Authorization", &self.authorization).call();
        let mut response = sent.map_err(|error| PollError::NoAnswer(error.to_string()))?;
        let reply: Value = response
            .body_mut()
            .with_config()
            .limit(MAX_REPLY_BYTES)
            .read_json()
            .unwrap_or_default();
        match (response.status(), reply["error"].as_str()) {
            (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN, Some(reason)) => {
                Err(PollError::Refused(reason.into()))
            }
            (StatusCode::OK, _) => serde_json::from_value(reply)
                .map_err(|_| PollError::NoAnswer("what answers is no lobby".into())),
            (status, reason) => {
                Err(PollError::NoAnswer(reason.map_or(status.to_string(), String::from)))
            }
        }
    }
}
