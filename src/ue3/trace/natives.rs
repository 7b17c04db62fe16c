//! The native functions that know of objects: spawning, states, timers, iterators and the like.

use super::budget::Run;
use super::event::EventKind;
use super::library::Arguments;
use super::states::{self, FIRST_LABEL, Followup};
use super::value::{Data, ObjectId, Value};
use super::world::World;
use crate::base::text::{leaf, same};
use crate::ue3::package::{FunctionOutline, VariableKind};

/// In the engine's order. A class need not have them all.
const BEGIN_PLAY: [&str; 4] = ["PreBeginPlay", "BeginPlay", "PostBeginPlay", "SetInitialState"];
/// Each native, and the variable that it does little more than set.
const SETTERS: [(&str, &str); 8] = [
    ("setowner", "Owner"),
    ("setlocation", "Location"),
    ("setrotation", "Rotation"),
    ("setphysics", "Physics"),
    ("sethidden", "bHidden"),
    ("setbase", "Base"),
    ("setdrawscale", "DrawScale"),
    ("setviewtarget", "ViewTarget"),
];
/// The engine's lists: the class of their members, the world's reference to the first, and each one's to the next.
const LISTS: [(&str, &str, &str); 3] = [
    ("Controller", "ControllerList", "NextController"),
    ("Pawn", "PawnList", "NextPawn"),
    ("NavigationPoint", "NavigationPointList", "NextNavigationPoint"),
];

#[derive(Default)]
pub(super) struct Outcome<'a> {
    pub result: Data,
    pub followups: Vec<Followup<'a>>,
}

impl From<Data> for Outcome<'_> {
    fn from(result: Data) -> Self {
        Self { result, followups: Vec::new() }
    }
}

impl<'a> From<Vec<Followup<'a>>> for Outcome<'a> {
    fn from(followups: Vec<Followup<'a>>) -> Self {
        Self { result: Data::Zero, followups }
    }
}

/// `name` is in lower case. An iterator's result is the array of its items. `None` is a native that is not known.
pub(super) fn call<'a>(
    world: &mut World<'a>,
    this: ObjectId,
    name: &str,
    function: &FunctionOutline,
    arguments: &Arguments,
) -> Run<Option<Outcome<'a>>> {
    if let Some((_, variable)) = SETTERS.iter().find(|(setter, _)| *setter == name) {
        world.set(this, variable, &[], None, arguments[0].clone())?;
        return Ok(Some(Data::Bool(true).into()));
    }
    let label = arguments.given(1).filter(|label| label.bool()).map_or(FIRST_LABEL, Value::name);
    Ok(Some(match name {
        "spawn" => spawn_by_script(world, this, function, arguments)?,
        "destroy" => Outcome { result: Data::Bool(true), followups: vec![Followup::Destroy(this)] },
        "gotostate" => states::goto(world, this, arguments.given(0).map(Value::name), label).into(),
        "pushstate" => states::push(world, this, arguments[0].name(), label).into(),
        "popstate" => states::pop(world, this).into(),
        "settimer" => {
            let function =
                Some(arguments[2].text()).filter(|name| !name.is_empty()).unwrap_or("Timer");
            let seconds = (arguments[0].float() * 1000.0).round() / 1000.0;
            if seconds > 0.0 {
                world.record(EventKind::Timer {
                    actor: world.actor(this),
                    function: function.into(),
                    seconds,
                })?;
            }
            Outcome::default()
        }
        "log" | "loginternal" | "warn" | "warninternal" => {
            world.record(EventKind::Log { text: arguments[0].text().into() })?;
            Outcome::default()
        }
        "cleartimer" | "enable" | "disable" => Outcome::default(),
        _ => return Ok(answer(world, this, name, arguments)?.map(Outcome::from)),
    }))
}

/// The natives that change nothing.
fn answer(
    world: &mut World,
    this: ObjectId,
    name: &str,
    arguments: &Arguments,
) -> Run<Option<Data>> {
    let declarations = world.declarations;
    Ok(Some(match name {
        "isa" => Data::Bool(world.heap.is_a(this, arguments[0].name())),
        "classischildof" => {
            let classes = world.class_in(&arguments[0]).zip(world.class_in(&arguments[1]));
            Data::Bool(classes.is_some_and(|(class, parent)| declarations.is_a(&class, &parent)))
        }
        "getviewtarget" => Data::Object(world.get(this, "ViewTarget")?.object().unwrap_or(this)),
        "ispendingkill" => Data::Bool(world.heap[this].is_destroyed),
        "isinstate" => Data::Bool(states::is_in(world, this, arguments[0].name())),
        "getstatename" => states::name_of(world.heap[this].states.last()).data,
        "getfuncname" => Data::name(leaf(world.journal.within)),
        "pathname" => {
            Data::Text(arguments[0].object().map_or("None", |id| &world.heap[id].name).into())
        }
        "getenum" => {
            let path = arguments[0].object().map_or("", |id| &world.heap[id].name);
            Data::name(
                declarations.program.symbols.entry_at(path, arguments[1].int()).unwrap_or(""),
            )
        }
        "dynamicloadobject" | "findobject" if arguments[0].is_zero() => Data::Zero,
        "dynamicloadobject" | "findobject" => match declarations.class(arguments[0].text()) {
            Some(class) => Data::Object(world.heap.class_object(&class.path)?),
            None => return Ok(None),
        },
        // The one player is on another machine, and has loaded the map.
        "hasclientloadedcurrentworld" => Data::Bool(true),
        "islocalplayercontroller" | "localplayercontrollers" => Data::Zero,
        "allactors"
        | "dynamicactors"
        | "allcontrollers"
        | "allpawns"
        | "allnavigationpoints"
        | "childactors" => actors(world, &arguments[0], (name == "childactors").then_some(this))?,
        _ => return Ok(None),
    }))
}

fn actors(world: &mut World, class: &Value, owner: Option<ObjectId>) -> Run<Data> {
    world.budget.spend(world.heap.len())?;
    let class = world.class_in(class).unwrap_or_default();
    let mut found = Vec::new();
    for actor in world.heap.instances_of(&class).collect::<Vec<_>>() {
        if owner.is_none() || world.get(actor, "Owner")?.object() == owner {
            found.push(Some(actor).into());
        }
    }
    Ok(Data::Array(found))
}

/// Builds differ in the parameters of `Spawn`, so each is found by its type.
fn spawn_by_script<'a>(
    world: &mut World<'a>,
    spawner: ObjectId,
    function: &FunctionOutline,
    arguments: &Arguments,
) -> Run<Outcome<'a>> {
    let argument = |is_wanted: &dyn Fn(&VariableKind) -> bool| {
        arguments
            .given(function.parameters().position(|parameter| is_wanted(&parameter.kind))?)
            .cloned()
    };
    let of_struct = |name| {
        argument(&|kind| matches!(kind, VariableKind::Struct(path) if same(leaf(path), name)))
    };
    let class = world.class_in(&arguments[0]);
    let is_abstract =
        |class: &String| world.declarations.class(class).is_some_and(|class| class.is_abstract);
    let Some(class) =
        class.filter(|class| !is_abstract(class) || Some(class.as_str()) == world.stand_in)
    else {
        let what = format!(
            "Spawn({}), which is no class that can be spawned",
            world.name_of(&arguments[0])
        );
        world.journal.skip(what, arguments[0].unknown);
        return Ok(Outcome::default());
    };
    let owner =
        argument(&|kind| matches!(kind, VariableKind::Object(_))).and_then(|owner| owner.object());
    let actor = spawn(world, &class, owner)?;
    let given = [
        ("Location", of_struct("Vector")),
        ("Rotation", of_struct("Rotator")),
        ("Instigator", None),
    ];
    for (name, value) in given {
        let value = value.map_or_else(|| world.get(spawner, name), Ok)?;
        world.initialize(actor, name, value)?;
    }
    if let Some(tag) = argument(&|kind| *kind == VariableKind::Name) {
        world.initialize(actor, "Tag", tag)?;
    }
    Ok(Outcome { result: Data::Object(actor), followups: begin_play(actor) })
}

/// Its begin-play events have yet to be run.
pub(super) fn spawn(world: &mut World, class: &str, owner: Option<ObjectId>) -> Run<ObjectId> {
    let actor = place(world, class)?;
    world.initialize(actor, "Owner", owner)?;
    let owner = owner.map(|owner| world.heap[owner].name.clone());
    world.record(EventKind::Spawn { actor: world.actor(actor), owner })?;
    Ok(actor)
}

/// Makes an object that is in the world from the start.
pub(super) fn place(world: &mut World, class: &str) -> Run<ObjectId> {
    let object = world.heap.instantiate(class, &mut world.budget)?;
    let info = *world.info.get_or_insert(object);
    world.initialize(object, "WorldInfo", Some(info))?;
    world.initialize_entry(object, "Role", "ROLE_Authority")?;
    for (class, first, next) in LISTS {
        if world.heap.is_a(object, class) {
            let former = world.get(info, first)?;
            world.initialize(object, next, former)?;
            world.initialize(info, first, Some(object))?;
        }
    }
    Ok(object)
}

pub(super) fn newest_or_new(world: &mut World, class: &str) -> Run<ObjectId> {
    let newest = world.heap.instances_of(class).next_back();
    newest.map_or_else(|| place(world, class), Ok)
}

pub(super) fn begin_play<'a>(actor: ObjectId) -> Vec<Followup<'a>> {
    BEGIN_PLAY.map(|event| Followup::Event(actor, event, Value::default())).into()
}
