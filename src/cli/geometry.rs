//! `furyd geometry`

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::library::{print_json, print_lines};
use super::map_source::MapSource;
use super::options::SetupFlags;
use crate::base::ron_text::RonText;
use crate::base::text::{did_you_mean, list, same};
use crate::base::{Bounds, Vec3};
use crate::geometry::{
    Counts, FloorPlan, Geometry, Ray, Reading, describe_census, draw, write_obj,
};
use crate::install::{group_problems, read_file};
use crate::ue3::schema::{Census, MapEntry};

const MAX_LINES: usize = 1_000_000;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A map's file, or the name of one of the game's maps
    #[arg(value_name = "MAP")]
    wanted: PathBuf,
    #[command(flatten)]
    setup: SetupFlags,
    /// Write a picture of its floors and walls from above
    #[arg(long, value_name = "FILE")]
    png: Option<PathBuf>,
    /// Write its solids as a Wavefront model
    #[arg(long, value_name = "FILE")]
    obj: Option<PathBuf>,
    /// Say what stops each line of a JSON list of {"from": [x, y, z], "to": [x, y, z]}
    #[arg(long, value_name = "FILE")]
    lines: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Deserialize)]
struct Line {
    from: Vec3,
    to: Vec3,
}

/// The first point that each kind of ray hits.
#[derive(Serialize)]
struct Hits {
    sight: Option<Vec3>,
    #[serde(rename = "move")]
    movement: Option<Vec3>,
}

pub fn run(args: Args) -> Result<()> {
    let lines = args.lines.as_deref().map(read_lines).transpose()?;
    let source = match args.wanted.is_file() {
        true => MapSource::of_file(&args.wanted, &args.setup)?,
        false => MapSource::named(&args.wanted.to_string_lossy(), &args.setup)?,
    };
    let (name, map) = find_map(&source)?;
    for line in group_problems(&source.problems) {
        writeln!(io::stderr(), "warning: {line}")?;
    }
    let reading = Reading::of(map, source.walking());
    let geometry = || {
        reading.geometry.as_ref().with_context(|| {
            format!("{name} has no geometry: {}", reading.checks.failures.join("; "))
        })
    };
    if let Some(file) = &args.png {
        let plan = reading.geometry.as_ref().and_then(|geometry| FloorPlan::of(map, geometry));
        let picture = draw(map, plan.as_ref())
            .with_context(|| format!("{name} has no marker to draw it from"))?;
        fs::write(file, picture).with_context(|| format!("cannot write {}", file.display()))?;
    }
    if let Some(file) = &args.obj {
        let geometry = geometry()?;
        let written =
            File::create(file).and_then(|out| write_obj(&geometry.solids, BufWriter::new(out)));
        written.with_context(|| format!("cannot write {}", file.display()))?;
    }
    let hits = lines.map(|lines| geometry().map(|geometry| cast(&lines, geometry))).transpose()?;
    match args.json {
        true => print_json(&as_json(name, map, &reading, hits)),
        false => print_lines(as_text(name, map, &reading, &hits.unwrap_or_default())),
    }
}

fn find_map(source: &MapSource) -> Result<(&str, &MapEntry)> {
    let MapSource { name, game, problems, .. } = source;
    if let Some(problem) =
        problems.iter().find(|problem| problem.lost.as_ref().is_some_and(|lost| same(lost, name)))
        && game.map(name).is_none_or(|(_, map)| map.package.is_none())
    {
        bail!("{}", problem.text);
    }
    let known = || game.maps.keys().map(String::as_str);
    game.map(name).with_context(|| {
        format!(
            "there is no such file, and the game has no map {name}{} (it has: {})",
            did_you_mean(name, known()),
            list(known())
        )
    })
}

fn read_lines(file: &Path) -> Result<Vec<Line>> {
    let text = RonText::text_of(file.display().to_string(), &read_file(file)?)?;
    let lines: Vec<Line> = serde_json::from_str(&text).with_context(|| {
        format!(r#"{} is no list of {{"from": [x, y, z], "to": [x, y, z]}}"#, file.display())
    })?;
    ensure!(lines.len() <= MAX_LINES, "{} has over {MAX_LINES} lines", file.display());
    if let Some(wild) = lines.iter().position(|line| !(line.to - line.from).length().is_finite()) {
        bail!("{}: line {} has a number that is too large", file.display(), wild + 1);
    }
    Ok(lines)
}

fn cast(lines: &[Line], geometry: &Geometry) -> Vec<Hits> {
    let hit =
        |line: &Line, kind| geometry.solids.cast(line.from, line.to, kind).map(|hit| hit.point);
    lines
        .iter()
        .map(|line| Hits { sight: hit(line, Ray::Sight), movement: hit(line, Ray::Movement) })
        .collect()
}

fn bounds(reading: &Reading, kind: Ray) -> Option<[Vec3; 2]> {
    let solids = reading.geometry.as_ref()?.solids.all().iter().filter(|solid| solid.stops(kind));
    solids.map(|solid| solid.bounds()).reduce(Bounds::joined).map(|bounds| [bounds.min, bounds.max])
}

fn census(map: &MapEntry) -> Census {
    map.geometry.as_ref().map(|geometry| geometry.census.clone()).unwrap_or_default()
}

fn as_json(
    name: &str,
    map: &MapEntry,
    reading: &Reading,
    lines: Option<Vec<Hits>>,
) -> serde_json::Value {
    let census = census(map);
    let teleporters =
        map.teleporters.iter().map(|entry| json!({"name": entry.name, "to": entry.to.name}));
    let pads = map.jump_pads.iter().map(|pad| {
        json!({"name": pad.name, "to": pad.to.as_ref().map(|target| &target.name), "velocity": pad.velocity})
    });
    json!({
        "map": name,
        "passes": reading.checks.failures.is_empty(),
        "checks": reading.checks,
        "counts": {"sight": reading.sight_counts, "move": reading.move_counts},
        "bounds": {"sight": bounds(reading, Ray::Sight), "move": bounds(reading, Ray::Movement)},
        "mesh_actors": census.mesh_actors,
        "actors_without_mesh": census.actors_without_mesh,
        "missing_meshes": census.missing_meshes.keys().collect::<Vec<_>>(),
        "moving_actors": census.moving_actors,
        "actors_without_shape": census.actors_without_shape,
        "meshes_with_bad_shapes": census.meshes_with_bad_shapes,
        "kill_z": map.kill_z,
        "teleporters": teleporters.collect::<Vec<_>>(),
        "jump_pads": pads.collect::<Vec<_>>(),
        "lines": lines,
    })
}

fn as_text(name: &str, map: &MapEntry, reading: &Reading, hits: &[Hits]) -> Vec<String> {
    let Reading { checks, sight_counts, move_counts, .. } = reading;
    let census = census(map);
    let counts = |what: &str, counts: &Counts| format!("{what}: {counts}");
    let kill_z = map.kill_z.map_or("none".into(), |height| height.to_string());
    let mut lines = vec![
        format!(
            "{name}: {} starts, {} path nodes, {} mesh actors",
            map.starts.len(),
            map.path_nodes.len(),
            census.mesh_actors
        ),
        counts("stops sight", sight_counts),
        counts("stops movement", move_counts),
        format!(
            "{} teleporters, {} jump pads, KillZ {kill_z}",
            map.teleporters.len(),
            map.jump_pads.len()
        ),
    ];
    lines.extend(describe_census(&census).into_iter().map(|line| format!("left out: {line}")));
    lines.extend(census.missing_meshes.iter().map(|(mesh, reason)| format!("  {mesh}: {reason}")));
    lines.extend(reading.geometry.is_some().then(|| format!("checks: {checks}")));
    lines.push(match checks.failures.is_empty() {
        true => "it passes its checks".into(),
        false => {
            format!("it fails, and is played without geometry: {}", checks.failures.join("; "))
        }
    });
    let word =
        |hit: Option<Vec3>| hit.map_or("clear".into(), |point| format!("stopped at {point:.1}"));
    let line = |(hits, number): (&Hits, usize)| {
        format!("line {number}: sight {}, movement {}", word(hits.sight), word(hits.movement))
    };
    lines.extend(hits.iter().zip(1..).map(line));
    lines
}
