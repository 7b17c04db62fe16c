//! What a trace is asked to run, and the calls that the engine would make for that.

use std::collections::{HashMap, HashSet};

use super::assumptions::Assumptions;
use super::budget::{Halt, Run};
use super::event::{EventKind, Stage, Trace};
use super::heap::Origin;
use super::library::Arguments;
use super::machine::{Machine, is_named};
use super::value::{Data, ObjectId, Value};
use super::world::World;
use super::{literal, natives};
use crate::base::text::same;
use crate::ue3::bytecode::{Declarations, Function, signature};
use crate::ue3::package::VariableKind;

const PAWN_CLASS: &str = "DefaultPawnClass";
/// State code may enter another state, whose code the engine runs a tick later.
const MAX_TICKS_PER_STAGE: usize = 4;

/// Its parts are run in this order, in one world.
#[derive(Clone, Debug, Default)]
pub struct Scenario {
    /// The class of the mode that a player logs in to.
    pub login: Option<String>,
    /// What the player's address ends in, as in `?Name=Wren`.
    pub options: String,
    /// The class of an actor to spawn.
    pub spawn: Option<String>,
    /// A function, as in `Pawn.Died`.
    pub call: Option<String>,
    pub arguments: Vec<String>,
    pub turns_switches: bool,
    /// The functions and classes whose switches stay as they are.
    pub kept_switches: Vec<String>,
    /// Each is as in `Name=Value`.
    pub assumptions: Vec<String>,
    /// Also those of actors that no client sees.
    pub keeps_all_values: bool,
}

/// Fails only for a name or a value of the scenario. A limit ends the trace, and keeps what it has.
pub fn trace<'a>(
    declarations: &'a Declarations<'a>,
    scenario: &'a Scenario,
) -> Result<Trace, String> {
    let mut machine = Machine {
        world: World::new(declarations),
        assumptions: Assumptions::new(&scenario.assumptions).map_err(|halt| halt.to_string())?,
        is_server: scenario.turns_switches || scenario.login.is_some(),
        turns_switches: scenario.turns_switches,
        kept_switches: &scenario.kept_switches,
        statements: HashMap::new(),
        entered: HashSet::new(),
    };
    let mut subjects = Vec::new();
    let stopped = match play(&mut machine, scenario, &mut subjects) {
        Ok(()) => None,
        Err(Halt::Input(cause)) => return Err(cause),
        Err(limit) => Some(format!("{limit}, in {}", machine.world.journal.within)),
    };
    let unused_assumptions = machine.assumptions.unused(declarations);
    let mut world = machine.world;
    let steps = world.budget.steps();
    let subjects = if scenario.keeps_all_values { world.heap.ids().collect() } else { subjects };
    mark_replicated(&mut world, &subjects);
    let unknowns = world.journal.take_unknowns();
    Ok(Trace { events: world.journal.events, unknowns, unused_assumptions, stopped, steps })
}

/// Adds to `subjects` the objects that the user has asked about.
fn play<'a>(machine: &mut Machine<'a>, scenario: &Scenario, subjects: &mut Vec<ObjectId>) -> Run {
    let declarations = machine.world.declarations;
    let class_named = |name: &String| declarations.class_named(name).map_err(Halt::Input);
    let mode = scenario.login.as_ref().map(class_named).transpose()?;
    let spawned = scenario.spawn.as_ref().map(class_named).transpose()?;
    let called = scenario.call.as_ref().map(|name| declarations.function_named(name));
    let called = called.transpose().map_err(Halt::Input)?;
    for name in &scenario.kept_switches {
        if !declarations.program.scripts().any(|script| is_named(script, name)) {
            return Err(Halt::Input(format!("there is no class or function {name} to keep")));
        }
    }
    let placed = build_world(&mut machine.world)?;
    match mode {
        Some(mode) => log_in(machine, &mode.path, &placed, &scenario.options)?,
        None => add_stock_mode(&mut machine.world)?,
    }
    if let Some(class) = spawned {
        machine.world.journal.stage = Stage::Spawn;
        let actor = natives::spawn(&mut machine.world, &class.path, None)?;
        subjects.push(actor);
        machine.follow_up(natives::begin_play(actor))?;
        tick(machine)?;
    }
    if let Some((class, function)) = called {
        machine.world.journal.stage = Stage::Call;
        let this = if function.outline.flags.is_static() {
            machine.world.heap.class_object(&class.path)?
        } else {
            natives::newest_or_new(&mut machine.world, &class.path)?
        };
        subjects.push(this);
        let arguments = read_arguments(&mut machine.world, function, &scenario.arguments)?;
        run_stage(machine, function, this, arguments)?;
    }
    Ok(())
}

/// The actors that stand in the map.
struct Placed {
    info: ObjectId,
    start: ObjectId,
}

fn build_world(world: &mut World) -> Run<Placed> {
    let info = natives::place(world, "Engine.WorldInfo")?;
    world.initialize_entry(info, "NetMode", "NM_DedicatedServer")?;
    world.initialize(info, "bBegunPlay", Data::Bool(true))?;
    Ok(Placed { info, start: natives::place(world, "Engine.PlayerStart")? })
}

/// Actors ask the mode whether they may exist, so there is one even where nobody logs in.
fn add_stock_mode(world: &mut World) -> Run {
    let mode = natives::place(world, "Engine.GameInfo")?;
    world.info.map_or(Ok(()), |info| world.initialize(info, "Game", Some(mode)))
}

fn log_in(machine: &mut Machine, class: &str, placed: &Placed, options: &str) -> Run {
    let declarations = machine.world.declarations;
    if declarations.function_of(class, "Login").is_none() {
        return Err(Halt::Input(format!("{class} has no function Login, so it is no mode")));
    }
    let mode = natives::spawn(&mut machine.world, class, None)?;
    machine.world.initialize(placed.info, "Game", Some(mode))?;
    provide_pawn_class(&mut machine.world, mode)?;
    raise(machine, mode, Stage::InitGame, options, None)?;
    machine.world.journal.stage = Stage::BeginPlay;
    for actor in [placed.info, placed.start, mode] {
        machine.follow_up(natives::begin_play(actor))?;
    }
    tick(machine)?;
    let Some(controller) = raise(machine, mode, Stage::Login, options, None)? else {
        return Ok(());
    };
    connect(&mut machine.world, controller)?;
    raise(machine, mode, Stage::PostLogin, options, Some(controller))?;
    if !machine.entered.contains("startmatch") {
        raise(machine, mode, Stage::StartMatch, options, None)?;
    }
    Ok(())
}

/// A mode may leave its pawn to an heir or to an .ini file. The login would then end in a spectator.
fn provide_pawn_class(world: &mut World, mode: ObjectId) -> Run {
    let variable = world.declarations.member_of(&world.heap[mode].class, PAWN_CLASS);
    let Some(VariableKind::Class(base)) = variable.map(|variable| &variable.kind) else {
        return Ok(());
    };
    if world.get(mode, PAWN_CLASS)?.bool() {
        return Ok(());
    }
    world.stand_in = Some(base);
    let class = world.heap.class_object(base)?;
    world.initialize(mode, PAWN_CLASS, Some(class))?;
    world.record(EventKind::Note {
        text: format!("the mode has no {PAWN_CLASS}, so {base} stands in"),
    })
}

/// Gives the controller a player on another machine.
fn connect(world: &mut World, controller: ObjectId) -> Run {
    let class = if world.declarations.class("Engine.NetConnection").is_some() {
        "Engine.NetConnection"
    } else {
        "Engine.Player"
    };
    let player = world.heap.instantiate(class, &mut world.budget)?;
    world.initialize(player, "Actor", Some(controller))?;
    world.initialize(controller, "Player", Some(player))?;
    world.initialize_entry(controller, "RemoteRole", "ROLE_AutonomousProxy")
}

/// Calls the mode's function that is named as the stage. Returns the object that it returns.
fn raise(
    machine: &mut Machine,
    mode: ObjectId,
    stage: Stage,
    options: &str,
    controller: Option<ObjectId>,
) -> Run<Option<ObjectId>> {
    machine.world.journal.stage = stage;
    let Some(function) = machine.find_function(mode, stage.name()) else {
        return Ok(None);
    };
    let arguments = function.outline.parameters().map(|parameter| match parameter.kind {
        VariableKind::Str if same(&parameter.name, "Options") => {
            Some(Data::Text(options.into()).into())
        }
        VariableKind::Object(_) => Some(controller.into()),
        _ => None,
    });
    Ok(run_stage(machine, function, mode, Arguments(arguments.collect()))?.object())
}

fn run_stage<'a>(
    machine: &mut Machine<'a>,
    function: Function<'a>,
    this: ObjectId,
    mut arguments: Arguments,
) -> Run<Value> {
    let outline = function.outline;
    let result = machine.call(function, this, &mut arguments, function.name())?;
    let world = &mut machine.world;
    let out_parameters =
        outline.parameters().enumerate().filter(|(_, parameter)| parameter.is_out());
    let out = out_parameters.map(|(position, parameter)| {
        (parameter.name.clone(), world.show(&arguments[position], Some(parameter), None))
    });
    let end = EventKind::Return {
        function: function.script.name().into(),
        result: outline.result().map(|declared| world.show(&result, Some(declared), None)),
        out: out.collect(),
    };
    world.record(end)?;
    tick(machine)?;
    Ok(result)
}

fn read_arguments(world: &mut World, function: Function, given: &[String]) -> Run<Arguments> {
    let outline = function.outline;
    if given.len() > outline.parameters().count() {
        let signature = signature(outline, &[]);
        return Err(Halt::Input(format!(
            "{} arguments are too many for: {signature}",
            given.len()
        )));
    }
    let read = outline.parameters().enumerate().map(|(position, parameter)| {
        given
            .get(position)
            .map(|text| literal::parse(world, &parameter.name, text, Some(parameter)))
            .transpose()
    });
    Ok(Arguments(read.collect::<Run<_>>()?))
}

/// Runs the code of the states that have been entered.
fn tick(machine: &mut Machine) -> Run {
    for _ in 0..MAX_TICKS_PER_STAGE {
        for object in machine.world.heap.ids() {
            machine.run_state_code(object)?;
        }
    }
    Ok(())
}

/// An actor may get its `RemoteRole` late, so this is known only at the end. What was set on an actor
/// that no client sees is left out, unless the user has asked about that actor.
fn mark_replicated(world: &mut World, subjects: &[ObjectId]) {
    // The trace may have spent all its steps.
    world.budget = Default::default();
    let mut replicated = HashSet::new();
    for id in world.heap.ids() {
        if world.heap[id].origin == Origin::Instance
            && world.get(id, "RemoteRole").is_ok_and(|role| role.bool())
        {
            replicated.insert(world.heap[id].name.clone());
        }
    }
    let subjects: HashSet<_> = subjects.iter().map(|&id| &world.heap[id].name).collect();
    world.journal.events.retain_mut(|event| {
        let is_set = matches!(event.kind, EventKind::Set { .. });
        let Some(actor) = event.kind.actor_mut() else { return true };
        actor.is_replicated = replicated.contains(&actor.name);
        !is_set || actor.is_replicated || subjects.contains(&actor.name)
    });
}
