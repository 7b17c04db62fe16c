//! The practice game with many more classes, whose fields are drawn at random.

use fastrand::Rng;

use crate::base::Vec3;
use crate::base::ron_text::RonText;
use crate::settings::practice_game;
use crate::ue3::schema::{
    ClassEntry, Description, FieldEntry, Literal, PlacedActor, Type, Variable,
};
use crate::ue3::wire::{Coding, Member};

pub const MAP: &str = "Practice_Yard";
pub const MODE: &str = "GOGame.PracticeGame";
pub const CLASSES: usize = 24;
pub const PLACED: usize = 6;
/// What every drawn class has. `Serial` tells a client's actors apart.
const BASE: &str = r#"(parent: "Engine.Actor", abstract: true, fields: [
    Property((name: "Serial", type: Int)),
    Property((name: "Secret", type: Int)),
    Function(name: "ClientCount", to: Client, reliable: true,
        parameters: [(name: "About", type: Object("Engine.Actor")), (name: "Count", type: Int)]),
])"#;
const NEST: &str = r#"(members: [(name: "Flag", type: Bool), (name: "Others", type: Object("Engine.Actor"), count: 2),
    (name: "Turn", type: Rotator), (name: "Word", type: Str)])"#;

pub fn class_name(number: usize) -> String {
    format!("GOGame.Drawn{number}")
}

pub fn placed_name(number: usize) -> String {
    format!("Drawn_{number}")
}

pub fn draw_game(rng: &mut Rng) -> Description {
    let mut game = practice_game();
    let base: ClassEntry = RonText::new("base", BASE).parse().expect("it is valid");
    game.structs.insert(
        "GOGame.Drawn.Nest".into(),
        RonText::new("nest", NEST).parse().expect("it is valid"),
    );
    let package = game.packages.last_mut().expect("the practice game has packages");
    let mut exports = |entry: ClassEntry| {
        package.exports += 2;
        ClassEntry {
            export: package.exports - 2,
            default_object: Some(package.exports - 1),
            ..entry
        }
    };
    game.classes.insert("GOGame.Drawn".into(), exports(base));
    for number in 0..CLASSES {
        let parent = if number > 0 && rng.bool() {
            class_name(rng.usize(..number))
        } else {
            "GOGame.Drawn".into()
        };
        let fields = (0..rng.usize(1..12))
            .map(|field| draw_field(format!("Field{number}x{field}"), rng))
            .collect();
        let defaults =
            [("bOnlyRelevantToOwner", rng.u8(..6) == 0), ("bNetInitialRotation", rng.bool())];
        let defaults = defaults.map(|(key, is_set)| (key.into(), Literal::Bool(is_set))).into();
        game.classes.insert(
            class_name(number),
            exports(ClassEntry { parent: Some(parent), fields, defaults, ..ClassEntry::default() }),
        );
    }
    let level = game.maps.get_mut(MAP).expect("the practice game has its map");
    level.package.iter_mut().for_each(|package| package.exports = PLACED as u32);
    level.placed = (0..PLACED)
        .map(|number| PlacedActor {
            properties: Default::default(),
            name: placed_name(number),
            class: class_name(rng.usize(..CLASSES)),
            export: number as u32,
            at: draw_location(rng),
            yaw: 0,
            tag: None,
        })
        .collect();
    game
}

fn draw_field(name: String, rng: &mut Rng) -> FieldEntry {
    use Type::*;
    let (actor, stance) =
        (Object("Engine.Actor".into()), Enum("GOGame.PracticeInfo.EStance".into()));
    let (nest, class) = (Struct("GOGame.Drawn.Nest".into()), Class("GOGame.Drawn".into()));
    let types = [
        Bool,
        Byte,
        Int,
        Id,
        Float,
        Double,
        Str,
        Name,
        Vector,
        Rotator,
        actor.clone(),
        actor,
        stance,
        nest,
        class,
    ];
    // Some arrays are longer than a bunch, and some hold more references than a word has bits.
    let count = [None, None, None, Some(3), Some(80)][rng.usize(..5)];
    FieldEntry::Property(Variable { name, of: types[rng.usize(..types.len())].clone(), count })
}

pub fn draw_location(rng: &mut Rng) -> Vec3 {
    Vec3::new(rng.i16(..).into(), rng.i16(..).into(), 0.0) / 8.0
}

pub fn draw_value(
    member: &Member,
    rng: &mut Rng,
    draw_actor: &dyn Fn(&mut Rng) -> Literal,
) -> Literal {
    let list = |rng: &mut Rng, count, draw: &dyn Fn(&mut Rng) -> Literal| {
        Literal::List((0..count).map(|_| draw(rng)).collect())
    };
    match &member.coding {
        _ if member.count > 1 => list(rng, member.count, &|rng| {
            draw_value(&Member { count: 1, ..member.clone() }, rng, draw_actor)
        }),
        Coding::Bool => Literal::Bool(rng.bool()),
        Coding::Byte => Literal::Int(rng.u8(..).into()),
        Coding::Enum(of) => Literal::Int(rng.i64(0..of.entries.len() as i64)),
        Coding::Float | Coding::Double => Literal::Float(rng.f64()),
        Coding::Text | Coding::Name => Literal::Text(
            ["a", "é", "あ"][rng.usize(..3)].repeat(rng.usize(..9)) + &format!("_{}", rng.u8(..)),
        ),
        Coding::Vector | Coding::Rotator => list(rng, 3, &|rng| Literal::Int(rng.i16(..).into())),
        Coding::Object(_) => draw_actor(rng),
        Coding::Class(_) => Literal::Text(class_name(rng.usize(..CLASSES))),
        Coding::Struct(of) => Literal::Members(
            of.members
                .iter()
                .map(|it| (it.name.clone(), draw_value(it, rng, draw_actor)))
                .collect(),
        ),
        _ => Literal::Int(rng.i32(..).into()),
    }
}
