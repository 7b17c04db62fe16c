//! Finding a running server and talking to its admin API.

use std::net::{SocketAddr, TcpStream};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use anyhow::{Context, Result, anyhow, bail, ensure};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use ureq::http::{Response, StatusCode};
use ureq::{Agent, Body};

use crate::base::text::{Escaped, escaped_lines, list};
use crate::runtime::address::find_server;
use crate::runtime::{Setup, state};
use crate::server::ConnectionStatus;
use crate::web::admin::api::Player;

const TIMEOUT: Duration = Duration::from_secs(60);
const MAX_REPLY_BYTES: u64 = 64 << 20;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Finding the server")]
pub struct ServerFlags {
    /// The server's config, which names its state folder [default: furyd.ron, if it is there]
    #[arg(long, value_name = "FILE", global = true)]
    config: Option<PathBuf>,
    /// The admin page's address [default: from the state folder]
    #[arg(long, value_name = "ADDRESS", global = true)]
    admin: Option<String>,
    /// The admin token [default: from the state folder]
    #[arg(long, global = true)]
    token: Option<String>,
}

impl ServerFlags {
    pub fn find(self) -> Result<Remote> {
        let from_state = |name: &str| -> Result<String> {
            read_note(&Setup::config_alone(self.config.as_deref())?.state.join(name))
        };
        let address = self.admin.map_or_else(|| from_state(state::ADMIN_ADDRESS), Ok)?;
        let token = self.token.map_or_else(|| from_state(state::ADMIN_TOKEN), Ok)?;
        ensure!(token.bytes().all(|byte| byte.is_ascii_graphic()), "that is not a token");
        // A proxy or a redirect would be handed the token.
        let settings = Agent::config_builder()
            .proxy(None)
            .max_redirects(0)
            .http_status_as_error(false)
            .timeout_global(Some(TIMEOUT));
        Ok(Remote {
            agent: settings.build().into(),
            address: find_server(&address)?,
            authorization: format!("Bearer {token}"),
        })
    }
}

fn read_note(path: &Path) -> Result<String> {
    match fs::read(path) {
        Ok(bytes) => Ok(encoding_rs::UTF_8.decode(&bytes).0.trim().into()),
        Err(error) if error.kind() == io::ErrorKind::NotFound => bail!(
            "no server with an admin page is running here: there is no {}. Start `furyd serve`, \
             run this in its folder, or give --admin and --token",
            path.display()
        ),
        Err(error) => Err(error).with_context(|| format!("cannot read {}", path.display())),
    }
}

pub struct Remote {
    agent: Agent,
    address: SocketAddr,
    authorization: String,
}

impl Remote {
    pub fn get<T: DeserializeOwned>(&self, route: &str) -> Result<T> {
        let request = self.agent.get(self.url(route));
        self.read(request.header("Authorization", &self.authorization).call())
    }

    pub fn post<T: DeserializeOwned>(&self, route: &str, body: &impl Serialize) -> Result<T> {
        let request = self.agent.post(self.url(route));
        self.read(request.header("Authorization", &self.authorization).send_json(body))
    }

    pub fn put<T: DeserializeOwned>(&self, route: &str, body: &impl Serialize) -> Result<T> {
        let request = self.agent.put(self.url(route));
        self.read(request.header("Authorization", &self.authorization).send_json(body))
    }

    pub fn delete(&self, route: &str) -> Result<()> {
        self.read(
            self.agent.delete(self.url(route)).header("Authorization", &self.authorization).call(),
        )
    }

    pub fn is_listening(&self) -> bool {
        TcpStream::connect_timeout(&self.address, TIMEOUT).is_ok()
    }

    /// The one connection that has this name or this id. A number is never a name, or a player
    /// could steer a kick by naming themselves one.
    pub fn connection(&self, who: &str) -> Result<ConnectionStatus> {
        let mut found: Vec<ConnectionStatus> = self.get("connections")?;
        found.retain(|connection| match who.parse::<u64>() {
            Ok(id) => connection.id.0 == id,
            Err(_) => is_named(&connection.name, who),
        });
        ensure!(
            found.len() < 2,
            "several players have that name; give an id: {}",
            list(found.iter().map(describe_connection))
        );
        found.pop().with_context(|| {
            format!("{} is not connected; `furyd status` lists who is", Escaped(who))
        })
    }

    /// Everyone who has the name: connected, just gone, or a member.
    pub fn players(&self, name: &str) -> Result<Vec<Player>> {
        self.get(&format!("players?name={}", encoded(name)))
    }

    fn url(&self, route: &str) -> String {
        format!("http://{}/api/{route}", self.address)
    }

    fn read<T: DeserializeOwned>(&self, sent: Result<Response<Body>, ureq::Error>) -> Result<T> {
        let address = &self.address;
        let mut response = sent.map_err(|error| {
            anyhow!("no server answers at {address}; is `furyd serve` running? ({error})")
        })?;
        let stranger = || anyhow!("what answers at {address} is not this version of furyd");
        let reply: Value = match response.status() {
            StatusCode::NO_CONTENT => Value::Null,
            _ => {
                let body = response.body_mut().with_config().limit(MAX_REPLY_BYTES);
                body.read_json().map_err(|_| stranger())?
            }
        };
        if !response.status().is_success() {
            bail!("{}", escaped_lines(reply["error"].as_str().ok_or_else(stranger)?));
        }
        serde_json::from_value(reply).map_err(|_| stranger())
    }
}

/// For a part of a route.
pub fn encoded(text: &str) -> String {
    utf8_percent_encode(text, NON_ALPHANUMERIC).to_string()
}

pub fn is_named(name: &Option<String>, typed: &str) -> bool {
    name.as_ref().is_some_and(|name| name.to_lowercase() == typed.to_lowercase())
}

pub fn describe_connection(
    ConnectionStatus { id, name, address, .. }: &ConnectionStatus,
) -> String {
    let name = Escaped(name.as_deref().unwrap_or("a client with no name"));
    format!("{name} (connection {id} from {address})")
}
