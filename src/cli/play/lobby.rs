//! Asks a lobby for the member's seat, and checks what it says. It may be a stranger's.

use std::net::{SocketAddr, SocketAddrV4};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Deserialize;
use serde_json::Value;
use ureq::Agent;
use ureq::http::StatusCode;
use ureq::tls::{RootCerts, TlsConfig};

use super::pinning;
use crate::base::Endpoint;
use crate::base::text::{Escaped, shortened};
use crate::runtime::address::find_server;
use crate::runtime::certificate::crypto;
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
    pub server: SocketAddrV4,
    pub key: SessionKey,
}

impl Seat {
    /// Returns `None` if the game's host name cannot be looked up just now.
    pub fn check(&self) -> Result<Option<CheckedSeat>> {
        ensure!(
            self.key.is_typable(),
            "the lobby has sent a key that is none, so the game is not started"
        );
        let given = format!("the lobby gives the game's address as \"{}\"", self.shown_address());
        self.address.parse::<Endpoint>().map_err(|_| anyhow!("{given}, which is no address"))?;
        match find_server(&self.address) {
            Ok(SocketAddr::V4(server)) => Ok(Some(CheckedSeat { server, key: self.key.clone() })),
            Ok(SocketAddr::V6(_)) => bail!(
                "{given}, which has no IPv4 address, and the game needs one; its host can set `public_address`"
            ),
            Err(_) => Ok(None),
        }
    }

    pub fn shown_address(&self) -> String {
        Escaped(shortened(&self.address, 100)).to_string()
    }
}

#[derive(Debug, thiserror::Error)]
pub enum PollError {
    /// It may pass, as when the server restarts.
    #[error("The lobby does not answer: {}", Escaped(.0))]
    NoAnswer(String),
    #[error("the lobby refuses the link: {}", Escaped(.0))]
    Refused(String),
    #[error(
        "the lobby's certificate is not the one that the link names, so the link was not sent. If the host has made a new one, get a new link; otherwise someone may be in between"
    )]
    OtherCertificate,
    #[error("this machine does not trust the lobby's certificate: {}", Escaped(.0))]
    Untrusted(String),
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
        let (secret, pin) =
            secret.split_once('.').map_or((secret, None), |(secret, pin)| (secret, Some(pin)));
        ensure!(
            pin.is_none_or(|pin| hex::decode(pin).is_ok_and(|bytes| bytes.len() == 32)),
            "the end of that link is missing or mistyped; copy it again from the lobby's Account tab"
        );
        let site = SiteUrl::try_from(site.to_owned()).ok().context(advice)?;
        ensure!(!secret.is_empty() && secret.bytes().all(|it| it.is_ascii_alphanumeric()), advice);
        // It fails only if there is one already.
        let _ = crypto().install_default();
        // A proxy or a redirect would be handed the secret.
        let settings = Agent::config_builder()
            .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
            .proxy(None)
            .max_redirects(0)
            .http_status_as_error(false)
            .timeout_global(Some(TIMEOUT))
            .build();
        Ok(Self {
            agent: match pin {
                Some(fingerprint) => pinning::agent(settings, fingerprint)?,
                None => settings.into(),
            },
            url: format!("{}/api/seat", site.text()),
            authorization: format!("Bearer {secret}"),
        })
    }

    pub fn poll(&self) -> Result<SeatState, PollError> {
        let sent = self.agent.get(&self.url).header("Authorization", &self.authorization).call();
        let mut response = sent.map_err(|error| match error.to_string() {
            cause if cause.contains(pinning::OTHER_CERTIFICATE) => PollError::OtherCertificate,
            cause if cause.contains("invalid peer certificate") => PollError::Untrusted(cause),
            cause => PollError::NoAnswer(cause),
        })?;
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
