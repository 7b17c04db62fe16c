//! Steps the lobby, and carries its commands to the game.

use std::sync::Arc;
use std::time::Duration;

use super::catalog::CatalogJson;
use super::site::{Site, SiteState};
use crate::base::Moment;
use crate::lobby::Catalog;
use crate::matches::BoundSettings;
use crate::server::{AdminCommand, Server};
use crate::web::error::{ApiError, ApiResult};

const STEP_INTERVAL: Duration = Duration::from_millis(200);
const CALLERS_KEPT_FOR: Duration = Duration::from_secs(600);

pub async fn run(site: Arc<Site>) {
    loop {
        tokio::time::sleep(STEP_INTERVAL).await;
        // If the game is held up, the next step catches up.
        let _ = step(&site).await;
    }
}

/// Steps in a task of its own, so that a caller who goes away does not cut the step short.
pub async fn step_now(site: &Arc<Site>) -> ApiResult<()> {
    let site = site.clone();
    tokio::spawn(async move { step(&site).await }).await.map_err(ApiError::internal)?
}

pub async fn step(site: &Site) -> ApiResult<()> {
    let _turn = site.stepping.lock().await;
    let read = |server: &Server| {
        (server.settings().clone(), server.occupancy(), server.persistent_state().bans.clone())
    };
    let (settings, occupancy, bans) = site.game.query(read).await?;
    if !Arc::ptr_eq(&settings, &site.catalog().settings) {
        renew_catalog(site, settings).await?;
    }
    let commands = {
        let mut state = site.state();
        state.bans = bans;
        sweep(&mut state, site.now());
        state.lobby.step(occupancy, site.now())
    };
    site.store_parties();
    let used = std::mem::take(&mut site.state().used_sign_ins);
    if !used.is_empty() {
        site.store.add_to_backlog(|backlog| backlog.used_sign_ins.extend(used));
    }
    for command in commands {
        carry_out(site, &command).await;
    }
    Ok(())
}

/// It runs every map's scripts, so it is made on another thread, and requests go on meanwhile.
async fn renew_catalog(site: &Site, settings: Arc<BoundSettings>) -> ApiResult<()> {
    let build = || {
        let catalog = Catalog::new(settings);
        (CatalogJson::of(&catalog), catalog)
    };
    let (json, catalog) = tokio::task::spawn_blocking(build).await.map_err(ApiError::internal)?;
    let mut state = site.state();
    state.catalog = json;
    state.lobby.catalog = Arc::new(catalog);
    Ok(())
}

fn sweep(state: &mut SiteState, now: Moment) {
    state.by_network.sweep(now);
    state.by_member.sweep(now);
    state.sign_ups.sweep(now);
    state.callers.retain(|_, caller| now.since(caller.last_request) < CALLERS_KEPT_FOR);
    state.players.retain(|_, player| !player.is_abandoned());
}

/// Members are shown their lines at the next step, so only keys that are on the disk.
async fn carry_out(site: &Site, command: &AdminCommand) {
    let error = match site.game.command(command.clone()).await {
        Ok(reply) if reply.seats.is_empty() => return,
        Ok(_) => match site.store.flush().await {
            Ok(()) => return,
            Err(error) => error.into(),
        },
        Err(_) if matches!(site.game.query(Server::room_for_matches).await, Ok(0)) => {
            return site.state().lobby.handle_lack_of_room(command, site.now());
        }
        Err(error) => error,
    };
    site.state().lobby.handle_failure(command, &error.to_string());
}
