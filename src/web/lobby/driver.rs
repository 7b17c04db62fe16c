//! Steps the lobby, and carries its commands to the game.

use std::sync::Arc;
use std::time::Duration;

use super::site::Site;
use crate::lobby::Catalog;
use crate::server::{AdminCommand, Server};
use crate::web::error::ApiResult;

const STEP_INTERVAL: Duration = Duration::from_millis(200);

pub async fn run(site: Arc<Site>) {
    loop {
        // If the game is held up, the next step catches up.
        let _ = step(&site).await;
        tokio::time::sleep(STEP_INTERVAL).await;
    }
}

pub async fn step(site: &Site) -> ApiResult<()> {
    let _turn = site.stepping.lock().await;
    let read = |server: &Server| {
        (server.settings().clone(), server.private_seats(), server.persistent_state().bans.clone())
    };
    let (settings, seats, bans) = site.game.query(read).await?;
    let commands = {
        let (state, now) = (&mut *site.state(), site.now());
        if !Arc::ptr_eq(&settings, &state.lobby.catalog.settings) {
            state.lobby.catalog = Arc::new(Catalog::new(settings));
        }
        state.bans = bans;
        state.by_network.sweep(now);
        state.by_member.sweep(now);
        state.sign_ups.sweep(now);
        state.lobby.step(seats, now)
    };
    site.store_parties();
    for command in commands {
        if let Err(error) = carry_out(site, &command).await {
            site.state().lobby.handle_failure(&command, &error.to_string());
        }
    }
    Ok(())
}

/// Members are shown their lines at the next step, so only keys that are on the disk.
async fn carry_out(site: &Site, command: &AdminCommand) -> ApiResult<()> {
    if !site.game.command(command.clone()).await?.seats.is_empty() {
        site.store.flush().await?;
    }
    Ok(())
}
