//! `furyd inspect`

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::library::{print_json, print_lines};
use crate::base::ron_text::to_text;
use crate::base::text::{leaf, list};
use crate::install::{Contents, Install, is_description};
use crate::runtime::Setup;
use crate::ue3::package::{Placed, Summary};
use crate::ue3::schema::{ClassEntry, FieldEntry, MapEntry, Marker, properties_of};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A script package or a map. With --game, its name will do
    file: PathBuf,
    /// Your Fury folder, whose scripts say what the package's actors are
    #[arg(long, value_name = "DIR")]
    game: Option<PathBuf>,
    /// A profile whose `layout` it is read with [default: data/fury.ron, if it is there]
    #[arg(long, value_name = "FILE")]
    profile: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
    let contents = read(&args)?;
    if args.json {
        print_json(&to_json(&contents))?;
    } else {
        print_lines(to_lines(&contents))?;
    }
    for problem in &contents.problems {
        writeln!(io::stderr(), "warning: {problem}")?;
    }
    Ok(())
}

fn read(Args { file, game, profile, .. }: &Args) -> Result<Contents> {
    let setup =
        Setup::load(None, |config| config.profile = profile.clone().or(config.profile.take()))?;
    let profile = setup.profile();
    let Some(game) = game else { return Contents::of_file(file, &profile) };
    ensure!(
        !is_description(game, &profile.layout),
        "a description holds no packages to inspect; give --game your Fury folder"
    );
    let install = Install::find_scripts(game, &profile)?;
    let found =
        if file.is_file() { Some(&**file) } else { install.package_named(&file.to_string_lossy()) };
    let found = found.with_context(|| {
        format!("{} is no file, and no script package or map of {}", file.display(), game.display())
    })?;
    Contents::in_install(found, &install, &profile)
}

fn with_handles(class: &ClassEntry) -> impl Iterator<Item = &FieldEntry> {
    class.fields.iter().filter(|field| !field.is_override())
}

fn to_json(contents: &Contents) -> serde_json::Value {
    let field = |it: &FieldEntry| json!({"name": it.name(), "declaration": it.to_string()});
    let class = |(path, class): &(String, ClassEntry)| {
        json!({
            "name": leaf(path),
            "parent": class.parent.as_deref().map(leaf),
            "abstract": class.is_abstract,
            "export": class.export,
            "default_object": class.default_object,
            "net_fields": with_handles(class).map(field).collect::<Vec<_>>(),
            "fault": class.fault,
        })
    };
    let spots = |spots: &[Marker]| -> Vec<_> {
        let spot = |it: &Marker| json!({"name": it.name, "location": it.at, "yaw": it.yaw});
        spots.iter().map(spot).collect()
    };
    let placed = |actor: &Placed| {
        let mut entry = json!(actor);
        entry["properties"] = json!(properties_of(actor));
        entry
    };
    json!({
        "version": contents.package.summary.version,
        "licensee": contents.package.summary.licensee,
        "id": contents.package.summary.id,
        "exports": contents.package.summary.exports.count,
        "generations": contents.package.summary.generations,
        "imported_packages": contents.package.imported_packages(),
        "classes": contents.classes.iter().map(class).collect::<Vec<_>>(),
        "starts": spots(&contents.markers.starts),
        "path_nodes": spots(&contents.markers.path_nodes),
        "placed": contents.placed.iter().map(placed).collect::<Vec<_>>(),
        "paths": contents.markers.walks().map(|(from, to, edge)| json!({"from": from.name, "to": to.name, "distance": edge.distance})).collect::<Vec<_>>(),
        "streamed_levels": contents.markers.streamed,
        "problems": contents.problems.iter().map(ToString::to_string).collect::<Vec<_>>(),
    })
}

fn to_lines(contents: &Contents) -> Vec<String> {
    let Summary { version, licensee, id, flags, names, imports, exports, .. } =
        &contents.package.summary;
    let net_objects = list(contents.package.summary.generations.iter().map(|it| it.net_objects));
    let engine = contents.package.summary.engine_version;
    let framed = contents.exports_with_state_frame;
    let indexed = contents.exports_with_net_index;
    let mut lines = vec![
        format!("version {version}, licensee {licensee}, engine {engine}, flags {flags:#x}"),
        format!("id {id}"),
        format!("{} names, {} imports, {} exports", names.count, imports.count, exports.count),
        format!("{framed} exports have a state frame, {indexed} a stored net index"),
        format!("net objects by generation: {net_objects}"),
        format!("imports from: {}", list(contents.package.imported_packages())),
    ];
    for (path, class) in &contents.classes {
        let kind = if class.is_abstract { "abstract class" } else { "class" };
        let parent = class.parent.as_ref().map(|it| format!(" extends {it}"));
        let (name, parent) = (leaf(path), parent.unwrap_or_default());
        let damage = if class.fault.is_some() { ", DAMAGED" } else { "" };
        lines.push(format!("{kind} {name}{parent} (export {}{damage})", class.export));
        let fields = with_handles(class).enumerate();
        lines.extend(fields.map(|(position, field)| format!("  +{position:<3} {field}")));
    }
    let MapEntry { starts, path_nodes, paths, streamed, .. } = &contents.markers;
    lines.push(format!("{} player starts, {} path nodes", starts.len(), path_nodes.len()));
    lines.extend(starts.iter().map(|Marker { name, at, yaw, .. }| {
        format!("  {name} at ({}, {}, {}), yaw {yaw}", at.x, at.y, at.z)
    }));
    lines.push(format!("{} walking edges; streamed levels: {}", paths.len(), list(streamed)));
    lines.push(format!("{} placed actors", contents.placed.len()));
    for actor @ Placed { name, class, location: at, tag, .. } in &contents.placed {
        let tag = tag.as_deref().unwrap_or("none");
        lines.push(format!("  {name}: {class} at ({}, {}, {}), tag {tag}", at.x, at.y, at.z));
        let properties = properties_of(actor).into_iter();
        lines.extend(
            properties.map(|(name, value)| format!("      {name} = {}", to_text(&value, 0))),
        );
    }
    lines
}
