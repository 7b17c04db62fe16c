//! The methods with which a script makes a fighter use an ability, or puts effects on one.

use mlua::{FromLua, Lua, UserDataMethods, Value};

use super::access::{change, read};
use super::hooks::WithinRun;
use crate::rules::objects::{self, ActorRef, FighterRef, kind_of};
use crate::rules::scene::{self, fail};
use crate::rules::values::{Span, to_plain};
use crate::settings::combat::Effects;
use crate::sim::{AbilityId, Application, Choice, EntityId, Intent, StatusEnd, pipeline};

/// What a look at all fighters counts as, beyond any use of the match.
const STEPS_PER_SEARCH: u32 = 20;

pub fn add_methods<M: UserDataMethods<FighterRef>>(methods: &mut M) {
    methods.add_method("use", |lua, this, (Chosen(choice), target): (Chosen, Value)| {
        scene::spend(lua, STEPS_PER_SEARCH)?;
        let intent = Intent { user: this.0, choice, target: target_of(lua, target)? };
        let refusal = pipeline::make_use(&mut WithinRun::new(lua)?, intent).err();
        Ok((refusal.is_none(), refusal.map(|refusal| refusal.word().to_owned())))
    });
    methods.add_method("ability", |lua, this, slot: i64| {
        objects::ability(lua, read(lua, this.0, |_, fighter| fighter.ability_in(slot))?)
    });
    methods.add_method("cooldown", |lua, this, Chosen(choice): Chosen| {
        read(lua, this.0, |sim, fighter| sim.cooldown_left(fighter, choice).as_secs_f64())
    });
    methods.add_method(
        "set_cooldown",
        |lua, this, (Chosen(choice), Span(left)): (Chosen, Span)| {
            change(lua, this.0, |sim| {
                sim.set_cooldown(this.0, choice, left);
                Ok(())
            })
        },
    );
    methods.add_method("nearest_enemy", |lua, this, ()| {
        scene::spend(lua, STEPS_PER_SEARCH)?;
        objects::fighter(lua, change(lua, this.0, |sim| Ok(sim.nearest_enemy(this.0)))?)
    });
    methods.add_method("apply", |lua, this, (effects, source, ability)| {
        apply(lua, this.0, effects, source, ability)
    });
    methods.add_method("dispel", |lua, this, effect: Value| {
        let number = effect.as_table().and_then(|record| record.raw_get::<u32>("number").ok());
        let not_one = || {
            fail(format!("expected one of the fighter's `effects`, and got {}", kind_of(&effect)))
        };
        let number = number.ok_or_else(not_one)?;
        change(lua, this.0, |sim| {
            let fighters = &mut sim.entities.fighters;
            Ok(fighters
                .end_statuses(this.0, StatusEnd::Dispelled, |active| active.number == number)
                > 0)
        })
    });
}

/// `effects` may be an ability, whose own effects are then meant.
fn apply(
    lua: &Lua,
    victim: EntityId,
    effects: Value,
    source: Option<FighterRef>,
    ability: Value,
) -> mlua::Result<()> {
    let of_effects = ability_named(lua, &effects)?;
    let not_one =
        || fail(format!("expected an ability or its name, and got {}", kind_of(&ability)));
    let given = (!ability.is_nil())
        .then(|| ability_named(lua, &ability)?.ok_or_else(not_one))
        .transpose()?;
    let effects: Effects = match of_effects {
        Some(id) => scene::borrow(|scene| scene.sim.rulebook.ability(id).numbers.effects)?,
        None => to_plain(effects)?,
    };
    change(lua, victim, |_| effects.validate())?;
    scene::spend(lua, read(lua, victim, |_, fighter| fighter.statuses().len() as u32 / 4)?)?;
    let source = source.map(|FighterRef(id)| id);
    let application = Application { victim, effects, source, ability: given.or(of_effects) };
    pipeline::apply(&mut WithinRun::new(lua)?, application);
    Ok(())
}

/// `None` for a value that is neither an ability nor a text. A name that the rules lack is an error.
fn ability_named(lua: &Lua, value: &Value) -> mlua::Result<Option<AbilityId>> {
    let name = match value {
        Value::Table(ability) => ability.raw_get("name")?,
        other => other.clone(),
    };
    let Some(name) = name.as_string().map(|name| name.to_string_lossy()) else { return Ok(None) };
    scene::with(lua, |scene| {
        let rulebook = &scene.sim.rulebook;
        rulebook.combat().ability(&name).map(|_| rulebook.find(&name))
    })
}

/// A slot's number, an ability, or an ability's name. Nil is an ability that was not found.
struct Chosen(Choice);

impl FromLua for Chosen {
    fn from_lua(value: Value, lua: &Lua) -> mlua::Result<Self> {
        let not_one = || {
            fail(format!("expected a slot, an ability or its name, and got {}", kind_of(&value)))
        };
        Ok(Self(match i64::from_lua(value.clone(), lua) {
            Ok(slot) => Choice::Slot(slot),
            Err(_) if value.is_nil() => Choice::Ability(None),
            Err(_) => Choice::Ability(Some(ability_named(lua, &value)?.ok_or_else(not_one)?)),
        }))
    }
}

/// A client names its target by an actor.
fn target_of(lua: &Lua, target: Value) -> mlua::Result<Option<EntityId>> {
    match ActorRef::of(&target) {
        Some(ActorRef(actor)) => scene::borrow(|scene| scene.fighter_of(actor)),
        None => Ok(Option::<FighterRef>::from_lua(target, lua)?.map(|FighterRef(id)| id)),
    }
}
