//! The methods of `match` that ask about the map. None of them replicates anything.

use mlua::{IntoLua, Lua, UserDataMethods, Value};

use crate::rules::GamePart;
use crate::rules::objects::record;
use crate::rules::scene;
use crate::rules::values::{Location, from_literal};
use crate::ue3::schema::Landmark;

const STEPS_PER_RAY: u32 = 20;
const STEPS_PER_MARKER: u32 = 10;
const STEPS_PER_PATH: u32 = 2000;

pub fn add_methods<T, M: UserDataMethods<T>>(methods: &mut M) {
    methods.add_method("markers", |lua, _, wanted: String| markers(lua, &wanted));
    methods.add_method("has_sight", |lua, _, (Location(from), Location(to))| {
        scene::spend(lua, STEPS_PER_RAY)?;
        scene::with(lua, |scene| Ok(scene.sim.ground.has_sight(from, to)))
    });
    methods.add_method("floor", |lua, _, Location(above)| {
        scene::spend(lua, STEPS_PER_RAY)?;
        scene::with(lua, |scene| {
            let ground = &scene.sim.ground;
            let floor = ground
                .tracer()
                .and_then(|tracer| tracer.floor(above, (above.z - ground.kill_z).max(0.0)));
            Ok(floor.map(|floor| Location(floor.point)))
        })
    });
    methods.add_method("path", |lua, _, (Location(from), Location(to))| {
        scene::spend(lua, STEPS_PER_PATH)?;
        let corners = scene::with(lua, |scene| Ok(scene.sim.ground.path(from, to)))?;
        Ok(corners.map(|corners| corners.into_iter().map(Location).collect::<Vec<_>>()))
    });
}

/// Empty, and no error, in a map that has no such actor: one script serves many maps.
fn markers(lua: &Lua, wanted: &str) -> mlua::Result<Vec<Value>> {
    let venue = scene::with(lua, |scene| Ok(scene.mirror.venue().clone()))?;
    let found = venue.level.landmarks_called(
        wanted,
        venue.settings.game(),
        &venue.settings.profile.install,
    );
    scene::spend(lua, STEPS_PER_PATH / 10 + STEPS_PER_MARKER.saturating_mul(found.len() as u32))?;
    if !found.is_empty() {
        scene::borrow(|scene| scene.note_use_of(GamePart::Markers(wanted.into())))?;
    }
    found.into_iter().map(|landmark| marker_record(lua, landmark)).collect()
}

fn marker_record(lua: &Lua, landmark: Landmark) -> mlua::Result<Value> {
    let properties = landmark
        .properties
        .iter()
        .map(|(name, value)| Ok((name.as_str(), from_literal(lua, value)?)));
    let entries = [
        ("name", landmark.name.into_lua(lua)?),
        ("class", landmark.class.into_lua(lua)?),
        ("tag", landmark.tag.into_lua(lua)?),
        ("location", Location(landmark.at).into_lua(lua)?),
        ("yaw", landmark.yaw.into_lua(lua)?),
        ("properties", record(lua, properties.collect::<mlua::Result<Vec<_>>>()?)?),
    ];
    record(lua, entries)
}
