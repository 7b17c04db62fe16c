//! Finds who is behind a name: someone who is connected, who has just left, or a member.

use std::net::IpAddr;

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};

use super::game_handle::{GameHandle, Shared};
use crate::lobby::MemberId;
use crate::server::Status;
use crate::settings::config::AvatarId;
use crate::store::{Store, StoreResult};
use crate::web::error::ApiResult;
use crate::web::extract::QueryParams;

/// `docs/api.md` explains each key.
#[derive(Default, Serialize, Deserialize)]
pub struct Player {
    pub name: String,
    pub address: Option<IpAddr>,
    pub is_connected: bool,
    pub member: Option<String>,
    pub character: Option<String>,
    #[serde(skip)]
    pub is_of_deleted_account: bool,
    #[serde(skip)]
    pub member_id: Option<MemberId>,
    #[serde(skip)]
    pub avatar: Option<AvatarId>,
}

#[derive(Deserialize)]
pub struct Wanted {
    name: String,
}

pub async fn list(
    State(game): Shared,
    QueryParams(Wanted { name }): QueryParams<Wanted>,
) -> ApiResult<Json<Vec<Player>>> {
    find(&game, name).await.map(Json)
}

/// Those who are connected come first, and then those who left last.
pub async fn find(game: &GameHandle, name: String) -> ApiResult<Vec<Player>> {
    let players = seen_as(&*game.status().await?, &name);
    let Some(site) = &game.admin.lobby else { return Ok(players) };
    Ok(site.store.read(move |store| with_members(players, name, store)).await?)
}

fn seen_as(status: &Status, wanted: &str) -> Vec<Player> {
    let connected = status.connections.iter().filter_map(|connection| {
        Some((connection.name.as_ref()?, connection.address.ip(), connection.avatar_id, true))
    });
    let departed = status.departures.iter().rev();
    let departed = departed.map(|gone| (&gone.name, gone.address, gone.avatar_id, false));
    let wanted = wanted.to_lowercase();
    let mut players = Vec::<Player>::new();
    for (name, address, avatar, is_connected) in connected.chain(departed) {
        let address = Some(address.to_canonical());
        let is_listed =
            players.iter().any(|other| other.address == address && other.avatar == avatar);
        if name.to_lowercase() == wanted && !is_listed {
            let name = name.clone();
            players.push(Player { name, address, is_connected, avatar, ..Player::default() });
        }
    }
    players
}

/// A player is a member's by their character, as a name alone could be a namesake's.
fn with_members(mut players: Vec<Player>, name: String, store: &Store) -> StoreResult<Vec<Player>> {
    for player in &mut players {
        if let Some(avatar) = player.avatar {
            player.member_id = store.owner_of_avatar(avatar)?;
            player.is_of_deleted_account =
                player.member_id.is_none() && store.is_deleted_character(avatar)?;
        }
    }
    if let Some(owner) = store.owner_of_name(&name)?
        && players.iter().all(|player| player.member_id != Some(owner))
    {
        let member_id = Some(owner);
        players.push(Player { name, member_id, ..Player::default() });
    }
    for player in &mut players {
        if let Some(member) = player.member_id {
            let profile = store.profile(member)?;
            player.member = Some(profile.name);
            player.character = Some(profile.character);
        }
    }
    Ok(players)
}
