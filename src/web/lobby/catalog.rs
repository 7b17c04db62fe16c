//! The catalog as members get it, which is put into JSON once for each set of settings.

use std::collections::BTreeMap;

use axum::body::Bytes;
use serde_json::json;

use crate::lobby::{Catalog, MAX_PARTY};
use crate::settings::combat::HOTBAR_SLOTS;
use crate::store::MAX_CHARACTERS;

#[derive(Clone)]
pub struct CatalogJson {
    pub text: Bytes,
    /// It differs whenever the text does.
    pub version: u32,
}

impl CatalogJson {
    /// `docs/lobby-api.md` explains each key.
    pub fn of(catalog: &Catalog) -> Self {
        let Catalog { combat, settings, .. } = catalog;
        let config = &settings.config.lobby;
        let abilities: BTreeMap<_, _> =
            catalog.choosable().map(|ability| (&ability.name, ability)).collect();
        let text = json!({
            "arenas": catalog.offers,
            "abilities": abilities,
            "usual_hotbar": combat.hotbar,
            "hotbar_slots": HOTBAR_SLOTS,
            "loadout_limits": combat.loadout_limits,
            "items": combat.items,
            "bag_slots": combat.bag_slots,
            "looks": catalog.looks,
            "parts": catalog.parts,
            "bots": config.bots,
            "bot_seconds": config.bot_seconds,
            "browser_play": settings.is_practice() && config.browser_players > 0,
            "max_characters": MAX_CHARACTERS,
            "max_party": MAX_PARTY,
        })
        .to_string();
        Self { version: crc32fast::hash(text.as_bytes()), text: text.into() }
    }
}
