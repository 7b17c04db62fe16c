//! The practice game written out as an install, under the map and mode names that are the defaults.

use furyd::harness::{
    Description, Direction, FieldEntry, Literal, RonText, Type, Variable, leaf, practice_game,
    to_text,
};

use crate::support::Home;
use crate::writer::*;

pub const ROOT: &str = "Games/Fury";
pub const SCRIPTS: &str = "Games/Fury/GOGame/ScriptFinalRelease";

pub struct Install(Vec<Writer>);

pub fn model() -> Description {
    let text = to_text(&practice_game(), 0)
        .replace("Practice_Duel", "EL1_Mortem")
        .replace("PracticePawn.Outfit", "PracticePawn.Clothing")
        .replace("PracticeGame", "GOCombatGameEL1");
    RonText::new("model", text).parse().unwrap()
}

fn variable(Variable { name, of, count }: &Variable, flags: u64) -> Field {
    let (class, targets) = match of {
        Type::Vector => ("Struct".into(), vec!["Core.Object.Vector"]),
        Type::Rotator => ("Struct".into(), vec!["Core.Object.Rotator"]),
        Type::Byte => ("Byte".into(), vec![""]),
        Type::Enum(path) => ("Byte".into(), vec![path.as_str()]),
        Type::Struct(path) => ("Struct".into(), vec![path.as_str()]),
        Type::Object(path) => ("Object".into(), vec![path.as_str()]),
        Type::Class(path) => ("Class".into(), vec!["Core.Class", path]),
        Type::DynamicArray => ("Array".into(), vec![""]),
        Type::Id => ("AvatarID".into(), vec![]),
        Type::Unknown(class) => (class.clone(), vec![]),
        plain => (format!("{plain:?}"), vec![]),
    };
    property(name, &format!("{class}Property"), flags, &targets).times(count.unwrap_or(1).into())
}

fn net_field(entry: &FieldEntry) -> Field {
    match entry {
        FieldEntry::Property(it) => variable(it, NET),
        FieldEntry::Function { name, to, reliable, parameters, .. } => {
            let flags = if *to == Direction::Server { TO_SERVER } else { TO_CLIENT };
            let parameters = parameters.iter().map(|it| variable(it, PARAMETER)).collect();
            function(name, flags | if *reliable { RELIABLE } else { 0 }, parameters)
        }
    }
}

fn default((key, value): (&String, &Literal)) -> Tag {
    match value {
        Literal::Int(number) => tag(key, "IntProperty", vec![int(*number as i32)]),
        Literal::Float(number) => tag(key, "FloatProperty", vec![float(*number as f32)]),
        Literal::Text(path) => tag(key, "ObjectProperty", vec![reference(path)]),
        Literal::Bool(set) => bool_tag(key, *set),
        other => panic!("{other:?}"),
    }
}

fn script(game: &Description, package: &str) -> Writer {
    let mut writer = Writer::new(package);
    let is_in = |path: &str, outer: &str| path.rsplit_once('.').unwrap().0 == outer;
    for (path, class) in game.classes.iter().filter(|(path, _)| is_in(path, package)) {
        let mut fields = Vec::new();
        for (path, entries) in game.enums.iter().filter(|(it, _)| is_in(it, path)) {
            let entries: Vec<_> = entries.iter().map(String::as_str).chain(["E_MAX"]).collect();
            fields.push(enumeration(leaf(path), &entries));
        }
        for (path, entry) in game.structs.iter().filter(|(it, _)| is_in(it, path)) {
            let members = entry.members.iter().map(|it| variable(it, 0)).collect();
            fields.push(structure(leaf(path), members));
        }
        fields.extend(class.fields.iter().map(net_field));
        let (parent, defaults) = (class.parent.as_deref(), class.defaults.iter().map(default));
        let export = writer.class(leaf(path), parent.unwrap_or(""), fields, defaults.collect());
        if class.is_abstract {
            export.make_abstract();
        }
    }
    writer
}

impl Install {
    pub fn new() -> Self {
        Self::of(&model())
    }

    pub fn of(game: &Description) -> Self {
        let mut files: Vec<_> = game.order.iter().map(|package| script(game, package)).collect();
        files[2].class("Menu", "Engine.Actor", vec![net_int("Choice")], vec![]);
        let mut editor = Writer::new("Editor");
        editor.class("Tool", "Engine.Actor", vec![], vec![]);
        files.push(editor);
        for (title, markers) in &game.maps {
            let mut map = Writer::new(title);
            for start in &markers.starts {
                map.place(&start.name, "GOGame.GOPlayerStart", vec![location(start.at.into())]);
            }
            files.push(map);
        }
        Self(files)
    }

    pub fn file(&mut self, name: &str) -> &mut Writer {
        self.0.iter_mut().find(|writer| writer.name == name).unwrap()
    }

    pub fn with_leftovers_in(mut self, path: &str) -> Self {
        self.file(path.split('.').next().unwrap()).export(path).data.push(zeros(3));
        self
    }

    pub fn write(&self) -> Home {
        let home = Home::new();
        for file in &self.0 {
            if file.name.contains('_') {
                let path = format!("{ROOT}/GOGame/Content/Deep/Maps/{}.FMAP", file.name);
                home.write(&path, file.compressed(Method::Lzo, 1 << 20, 1 << 17));
            } else {
                home.write(&format!("{SCRIPTS}/{}.u", file.name), file.bytes());
            }
        }
        home
    }
}
