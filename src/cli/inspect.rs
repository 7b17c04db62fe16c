//! `furyd inspect`

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use crate::base::ron_text::to_text;
use crate::base::text::{Escaped, escaped_json, leaf, list};
use crate::install::open_package;
use crate::runtime::Setup;
use crate::ue3::package::{PackageError, Placed, Summary};
use crate::ue3::schema::{ClassEntry, Description, FieldEntry, MapEntry, Marker, properties_of};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A script package or a map
    file: PathBuf,
    /// A profile whose `layout` it is read with [default: data/fury.ron, if it is there]
    #[arg(long, value_name = "FILE")]
    profile: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

/// All that one package says with no other at hand.
struct Contents<'a> {
    summary: &'a Summary,
    imports: Vec<String>,
    /// In export order.
    classes: Vec<(&'a String, &'a ClassEntry)>,
    markers: MapEntry,
    placed: Vec<Placed>,
    /// How many exports have a state frame, and how many a stored net index.
    prologues: [usize; 2],
    problems: Vec<PackageError>,
}

pub fn run(args: Args) -> Result<()> {
    let profile = Setup::load(None, |config| {
        config.profile = args.profile.clone().or(config.profile.take())
    })?
    .profile();
    let package = open_package(&args.file, &profile)?;
    let mut game = Description::default();
    let mut problems = game.add_package(&package, 0);
    let (markers, of_map) = game.describe_map(&package, &[], &profile.install);
    let (placed, unreadable): (Vec<_>, Vec<_>) = package.actors().partition(Result::is_ok);
    let unreadable = unreadable
        .into_iter()
        .filter_map(Result::err)
        .filter(|it| !of_map.of_markers.contains(it) && !of_map.others.contains(it))
        .collect();
    problems.extend([of_map.of_markers, of_map.others, unreadable].concat());
    let placed = placed.into_iter().flatten().collect();
    let mut classes: Vec<_> = game.classes.iter().collect();
    classes.sort_by_key(|(_, class)| class.export);
    let (summary, imports) = (&package.summary, package.imported_packages());
    let prologues = package.exports().filter_map(|id| package.prologue(id).ok());
    let prologues = prologues.fold([0, 0], |[framed, indexed], it| {
        [framed + usize::from(it.has_state_frame), indexed + usize::from(it.net_index.is_some())]
    });
    let contents = Contents { summary, imports, classes, markers, placed, prologues, problems };
    let mut out = BufWriter::new(io::stdout().lock());
    if args.json {
        writeln!(out, "{}", escaped_json(&format!("{:#}", contents.json())))?;
    } else {
        contents.lines().iter().try_for_each(|line| writeln!(out, "{}", Escaped(line)))?;
    }
    out.flush()?;
    for problem in &contents.problems {
        writeln!(io::stderr(), "warning: {problem}")?;
    }
    Ok(())
}

fn with_handles(class: &ClassEntry) -> impl Iterator<Item = &FieldEntry> {
    class.fields.iter().filter(|field| !field.is_override())
}

impl Contents<'_> {
    fn json(&self) -> serde_json::Value {
        let field = |it: &FieldEntry| json!({"name": it.name(), "declaration": it.to_string()});
        let class = |(path, class): &(&String, &ClassEntry)| {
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
            "version": self.summary.version,
            "licensee": self.summary.licensee,
            "id": self.summary.id,
            "exports": self.summary.exports.count,
            "generations": self.summary.generations,
            "imported_packages": self.imports,
            "classes": self.classes.iter().map(class).collect::<Vec<_>>(),
            "starts": spots(&self.markers.starts),
            "path_nodes": spots(&self.markers.path_nodes),
            "placed": self.placed.iter().map(placed).collect::<Vec<_>>(),
            "paths": self.markers.walks().map(|(from, to, edge)| json!({"from": from.name, "to": to.name, "distance": edge.distance})).collect::<Vec<_>>(),
            "streamed_levels": self.markers.streamed,
            "problems": self.problems.iter().map(ToString::to_string).collect::<Vec<_>>(),
        })
    }

    fn lines(&self) -> Vec<String> {
        let Summary { version, licensee, id, flags, names, imports, exports, .. } = self.summary;
        let net_objects = list(self.summary.generations.iter().map(|it| it.net_objects));
        let (engine, [framed, indexed]) = (self.summary.engine_version, self.prologues);
        let mut lines = vec![
            format!("version {version}, licensee {licensee}, engine {engine}, flags {flags:#x}"),
            format!("id {id}"),
            format!("{} names, {} imports, {} exports", names.count, imports.count, exports.count),
            format!("{framed} exports have a state frame, {indexed} a stored net index"),
            format!("net objects by generation: {net_objects}"),
            format!("imports from: {}", list(&self.imports)),
        ];
        for (path, class) in &self.classes {
            let kind = if class.is_abstract { "abstract class" } else { "class" };
            let parent = class.parent.as_ref().map(|it| format!(" extends {it}"));
            let (name, parent) = (leaf(path), parent.unwrap_or_default());
            let damage = if class.fault.is_some() { ", DAMAGED" } else { "" };
            lines.push(format!("{kind} {name}{parent} (export {}{damage})", class.export));
            let fields = with_handles(class).enumerate();
            lines.extend(fields.map(|(position, field)| format!("  +{position:<3} {field}")));
        }
        let MapEntry { starts, path_nodes, paths, streamed, .. } = &self.markers;
        lines.push(format!("{} player starts, {} path nodes", starts.len(), path_nodes.len()));
        lines.extend(starts.iter().map(|Marker { name, at, yaw, .. }| {
            format!("  {name} at ({}, {}, {}), yaw {yaw}", at.x, at.y, at.z)
        }));
        lines.push(format!("{} walking edges; streamed levels: {}", paths.len(), list(streamed)));
        lines.push(format!("{} placed actors", self.placed.len()));
        for actor @ Placed { name, class, location: at, tag, .. } in &self.placed {
            let tag = tag.as_deref().unwrap_or("none");
            lines.push(format!("  {name}: {class} at ({}, {}, {}), tag {tag}", at.x, at.y, at.z));
            let properties = properties_of(actor).into_iter();
            lines.extend(
                properties.map(|(name, value)| format!("      {name} = {}", to_text(&value, 0))),
            );
        }
        lines
    }
}
