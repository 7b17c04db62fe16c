//! Finds the markers that a map file's or a rotation entry's `spawns` name.

use std::collections::BTreeSet;

use super::spawns::{MIN_SPOT_DISTANCE, Picked};
use crate::base::ron_text::to_text;
use crate::base::text::{did_you_mean, leaf, list, same};
use crate::geometry::Ground;
use crate::settings::Settings;
use crate::settings::config::{SpawnRule, TeamId};
use crate::ue3::schema::{Landmark, Literal, MapEntry, Marker};

/// Of `spawns` together.
const MAX_PICKS: usize = 4096;
/// As far as a vector can say with the usual `wire.vector_bound`.
const MAX_COORDINATE: f32 = 1e6;

/// The error says which rule is wrong, and how.
pub(super) fn pick(
    rules: &[SpawnRule],
    teams: u8,
    ground: &Ground,
    settings: &Settings,
) -> Result<Vec<Picked>, String> {
    let mut picked = Vec::new();
    let mut count = 0;
    for (position, rule) in rules.iter().enumerate() {
        let wrong = |reason| format!("entry {} of `spawns` {reason}", position + 1);
        let markers = markers_of(rule, teams, &ground.model.map, settings).map_err(wrong)?;
        count += markers.len();
        if count > MAX_PICKS {
            return Err(format!("`spawns` gives over {MAX_PICKS} spots, which is the limit"));
        }
        for marker in markers {
            check_floor(&marker, ground).map_err(wrong)?;
            add(Picked { team: rule.team.map(TeamId), marker }, &mut picked).map_err(wrong)?;
        }
    }
    Ok(picked)
}

fn check_floor(marker: &Marker, ground: &Ground) -> Result<(), String> {
    let place = ground.model.standing_on(marker);
    // A recording has too few of the solids to tell.
    let tracer = ground.tracer().filter(|_| !ground.model.is_excerpt());
    if place.z < ground.kill_z {
        return Err(format!("gives {}, which lies below the world", marker.at));
    }
    if tracer.is_some_and(|tracer| !tracer.is_blind_at(place, 0.0))
        && ground.landing(place).is_none()
    {
        return Err(format!("gives {}, which has no floor", marker.at));
    }
    Ok(())
}

/// A spot that is picked twice counts once, and is a team's own if either pick says so.
fn add(new: Picked, picked: &mut Vec<Picked>) -> Result<(), String> {
    let is_same = |old: &&mut Picked| old.marker.at.distance(new.marker.at) < MIN_SPOT_DISTANCE;
    let Some(old) = picked.iter_mut().find(is_same) else {
        picked.push(new);
        return Ok(());
    };
    if old.team.zip(new.team).is_some_and(|(one, other)| one != other) {
        return Err(format!(
            "gives {}, which another team has; spots without a `team` are shared out",
            new.marker.at
        ));
    }
    old.team = old.team.or(new.team);
    Ok(())
}

/// The rules that pick the same with no class, tag or property at hand.
pub(super) fn as_points(picked: &[Picked]) -> Vec<SpawnRule> {
    let point = |Picked { team, marker }: &Picked| SpawnRule {
        team: team.map(|team| team.0),
        name: Some(marker.name.clone()),
        at: Some(marker.at),
        yaw: Some(marker.yaw),
        ..SpawnRule::default()
    };
    picked.iter().map(point).collect()
}

fn markers_of(
    rule: &SpawnRule,
    teams: u8,
    map: &MapEntry,
    settings: &Settings,
) -> Result<Vec<Marker>, String> {
    if let Some(team) = rule.team.filter(|&team| team >= teams) {
        return Err(format!("is for team {team}, and the teams are 0 to {}", teams - 1));
    }
    let asks_for_actors = rule.class.is_some() || rule.tag.is_some() || !rule.properties.is_empty();
    match rule.at {
        Some(_) if asks_for_actors => {
            Err("has `at`, which goes with no class, tag or properties".into())
        }
        Some(at) if !at.abs().to_array().iter().all(|part| *part < MAX_COORDINATE) => {
            Err(format!("is at {at}, which is outside any map"))
        }
        Some(at) => {
            let name = rule.name.clone().unwrap_or_default();
            Ok(vec![Marker { name, at, yaw: rule.yaw.unwrap_or(0), ..Marker::default() }])
        }
        None if !asks_for_actors && rule.name.is_none() => {
            Err("needs a class, a tag, properties, a name or `at`".into())
        }
        None => {
            let marker = |found: Landmark| Marker {
                name: found.name.into(),
                at: found.at,
                yaw: rule.yaw.unwrap_or(found.yaw),
                ..Marker::default()
            };
            Ok(find(rule, map, settings)?.into_iter().map(marker).collect())
        }
    }
}

fn find<'a>(
    rule: &SpawnRule,
    map: &'a MapEntry,
    settings: &'a Settings,
) -> Result<Vec<Landmark<'a>>, String> {
    let game = settings.game();
    let mut found: Vec<_> = map.landmarks(&settings.profile.install).collect();
    let mut narrow = |what: &str,
                      wanted: &str,
                      word: fn(&Landmark<'a>) -> Vec<&'a str>,
                      fits: &mut dyn FnMut(&Landmark<'a>) -> bool| {
        let before = std::mem::take(&mut found);
        found = before.iter().copied().filter(|landmark| fits(landmark)).collect();
        let hint = || did_you_mean(wanted, before.iter().flat_map(word));
        if found.is_empty() {
            Err(format!("fits no actor with the {what} {wanted}{}", hint()))
        } else {
            Ok(())
        }
    };
    if let Some(class) = &rule.class {
        let mut is_of_class = game.class_test(class);
        narrow("class", class, |landmark| vec![leaf(landmark.class)], &mut |landmark| {
            is_of_class(landmark.class)
        })?;
    }
    if let Some(tag) = &rule.tag {
        narrow("tag", tag, |landmark| landmark.tag.into_iter().collect(), &mut |landmark| {
            landmark.has_tag(tag)
        })?;
    }
    if let Some(name) = &rule.name {
        narrow("name", name, |landmark| vec![landmark.name], &mut |landmark| {
            same(landmark.name, name)
        })?;
    }
    for (name, wanted) in &rule.properties {
        let value_of = |landmark: &Landmark<'a>| {
            landmark.property(name).or_else(|| game.default_of(landmark.class, name)).cloned()
        };
        // A misspelt name would otherwise be zero on every actor.
        let classes: Vec<_> = found
            .iter()
            .filter(|landmark| value_of(landmark).is_some())
            .map(|landmark| landmark.class)
            .collect();
        if classes.is_empty() {
            let known =
                found.iter().flat_map(|landmark| landmark.properties.keys().map(String::as_str));
            return Err(format!(
                "fits no actor that has the property {name}{}",
                did_you_mean(name, known)
            ));
        }
        let mut values: Vec<_> =
            found.iter().filter_map(value_of).map(|value| to_text(&value, 0)).collect();
        let classes: BTreeSet<_> = classes.into_iter().collect();
        found.retain(|landmark| {
            classes.contains(landmark.class) && is_equal(value_of(landmark).as_ref(), wanted)
        });
        if found.is_empty() {
            values.sort();
            values.dedup();
            values.truncate(8);
            return Err(format!("fits no actor with that {name}; the map has {}", list(values)));
        }
    }
    Ok(found)
}

/// A map does not store a value that is zero, false or empty.
fn is_equal(stored: Option<&Literal>, wanted: &Literal) -> bool {
    match (stored, wanted) {
        (None, _) => {
            wanted.number() == Some(0.0)
                || *wanted == Literal::Bool(false)
                || wanted.text() == Some("")
        }
        (Some(Literal::Text(stored)), Literal::Text(wanted)) => {
            same(stored, wanted) || same(leaf(stored), wanted)
        }
        (Some(stored), _) => match stored.number().zip(wanted.number()) {
            Some((stored, wanted)) => stored as f32 == wanted as f32,
            None => stored == wanted,
        },
    }
}
