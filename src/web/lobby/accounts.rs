//! What a member or the host does to an account, with all that follows in the lobby and the game.

use std::sync::Arc;

use super::driver;
use super::site::Site;
use crate::base::{CheckedName, NameKey, are_alike, passes_for_server};
use crate::connection::{Restriction, RestrictionKind};
use crate::lobby::{Catalog, MemberId, Profile};
use crate::server::AdminCommand;
use crate::settings::config::AvatarId;
use crate::store::{FORMER_MEMBER, NameChanges, NamedCharacter, Store, StoreResult, Suspension};
use crate::web::error::{ApiError, ApiResult};

/// The server gives this to those who name none, and a retail client may send it by itself.
const DEFAULT_NAME: &str = "Player";

/// Of a member or a character.
pub fn check_name(typed: &str, catalog: &Catalog) -> ApiResult<CheckedName> {
    let name = CheckedName::new(typed).map_err(ApiError::invalid)?;
    // The host's commands would take it for a connection's id or for an address.
    if !name.text().contains(char::is_alphabetic) {
        return Err(ApiError::invalid("a name needs at least one letter"));
    }
    let is_default = NameKey::with_stem(name.text()).contains(&NameKey::of(DEFAULT_NAME));
    if is_default || passes_for_server(name.text()) || are_alike(name.text(), FORMER_MEMBER) {
        return Err(ApiError::conflict("that name is kept for the server's own use"));
    }
    let mut kept = catalog.settings.avatars.bot_names.iter().chain(catalog.combat.monsters.keys());
    if kept.any(|kept| are_alike(name.text(), kept)) {
        return Err(ApiError::conflict("that name is taken by a bot or a monster"));
    }
    Ok(name)
}

/// It fails only if the game has stopped, and the next start reads all names from the store.
pub async fn protect_names(site: &Site, NameChanges { freed, taken }: NameChanges) {
    for (names, is_on) in [(freed, false), (taken, true)] {
        if !names.is_empty() {
            let _ = site.game.command(AdminCommand::ProtectNames { names, is_on }).await;
        }
    }
}

/// Renames one of the member's characters, or else the member. Returns the name as it is stored.
pub async fn rename(
    site: &Site,
    member: MemberId,
    character: Option<AvatarId>,
    typed: &str,
) -> ApiResult<String> {
    let name = check_name(typed, &site.catalog())?;
    let stored = name.text().to_owned();
    let write = move |store: &Store| {
        let before = store.characters_of(member)?;
        let changes = match character {
            Some(avatar) => store.rename_character(member, avatar, &name)?,
            None => store.rename_member(member, &name)?,
        };
        let renamed = before.into_iter().zip(store.characters_of(member)?);
        let renamed: Vec<_> = renamed.filter(|(old, new)| old.name != new.name).collect();
        Ok((renamed, changes, store.profile(member)?))
    };
    let (renamed, changes, profile) = site.store.write(write).await?;
    site.state().lobby.update_profile(profile);
    protect_names(site, changes).await;
    for (old, new) in renamed {
        rename_mutes(site, &old.name, new).await?;
    }
    Ok(stored)
}

async fn rename_mutes(site: &Site, old_name: &str, character: NamedCharacter) -> ApiResult<()> {
    let mutes = site.game.query(|server| server.persistent_state().mutes.clone()).await?;
    for old in mutes.iter().filter(|mute| mute.singles_out(old_name, Some(character.id))) {
        let name = Some(character.name.clone());
        let new = Restriction { name, avatar_id: Some(character.id), ..old.clone() };
        let is_replaced = new.is_on_same_player(old);
        site.game.command(AdminCommand::Restrict(RestrictionKind::Mute, new)).await?;
        if !is_replaced {
            let unmute = AdminCommand::Unmute { address: old.address, name: old.name.clone() };
            site.game.command(unmute).await?;
        }
        site.game.save_state().await?;
    }
    Ok(())
}

pub async fn delete(site: &Arc<Site>, member: MemberId) -> ApiResult<()> {
    let changes = shut_out(site, member, move |store| store.delete_member(member)).await?;
    protect_names(site, changes).await;
    Ok(())
}

pub async fn suspend(site: &Arc<Site>, member: MemberId, terms: Suspension) -> ApiResult<()> {
    shut_out(site, member, move |store| store.suspend(member, &terms)).await
}

pub async fn revoke_sign_ins(site: &Arc<Site>, member: MemberId) -> ApiResult<()> {
    shut_out(site, member, move |store| store.revoke_sign_ins(member)).await
}

/// Once `write` has closed the way in, takes the member out of the queue, the party and the seat.
async fn shut_out<T: Send + 'static>(
    site: &Arc<Site>,
    member: MemberId,
    write: impl FnOnce(&Store) -> StoreResult<T> + Send + 'static,
) -> ApiResult<T> {
    let owner = site.clone();
    // On the store's thread, so that a caller who goes away cannot leave it half done.
    let write_and_expel = move |store: &Store| {
        let profile = store.profile(member)?;
        write(store).inspect(|_| expel(&owner, &profile))
    };
    let outcome = site.store.write(write_and_expel).await?;
    driver::step_now(site).await?;
    Ok(outcome)
}

fn expel(site: &Site, profile: &Profile) {
    let mut state = site.state();
    state.lobby.expel(profile);
    state.expulsions += 1;
    state.callers.retain(|_, caller| caller.member != profile.id);
}
