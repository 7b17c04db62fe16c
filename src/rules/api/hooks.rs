//! Runs the functions that `furyd.before` was given, and reads their answers.

use mlua::{FromLua, Function, Lua, Value};
use serde::Deserialize;

use super::records::{hit_record, use_record};
use crate::base::Seconds;
use crate::base::text::{plain_line, shortened};
use crate::rules::error::Place;
use crate::rules::handlers::{Handler, HandlerId, Handlers, Hook, Trigger};
use crate::rules::objects::{FighterRef, kind_of};
use crate::rules::scene::{self, fail};
use crate::rules::values::to_plain;
use crate::settings::combat::MAX_AMOUNT;
use crate::sim::{Hit, Refusal, Sim, Use, pipeline};

const MAX_REASON_BYTES: usize = 64;
/// The first few are enough to show what is wrong.
const MAX_FAILURES_PER_RUN: usize = 4;
const REASON_OF_FAILURE: &str = "script_error";

/// Whoever answers for the errors of a hook, and for the time that it takes.
pub trait HookRunner {
    fn lua(&self) -> &Lua;

    fn run_hook(
        &mut self,
        hook: HandlerId,
        place: &dyn Fn() -> Place,
        run: &mut dyn FnMut(&Lua) -> mlua::Result<()>,
    );
}

/// A hook that fails refuses the use, as whoever could make it fail would else be free of its rule.
pub fn review_use(runner: &mut impl HookRunner, mut attempt: Use) -> Result<Use, Refusal> {
    if Handlers::of(runner.lua()).has_lost_use_hook {
        return Err(Refusal::ByHook(REASON_OF_FAILURE.into()));
    }
    for (id, function) in hooks_of(runner.lua(), Hook::Use) {
        let mut verdict = None;
        runner.run_hook(id, &|| Place::of(&function), &mut |lua| {
            let answer = call(lua, &function, use_record(lua, &attempt, None)?)?;
            verdict = Some(read_verdict(lua, answer, attempt)?);
            Ok(())
        });
        attempt = verdict.unwrap_or_else(|| Err(Refusal::ByHook(REASON_OF_FAILURE.into())))?;
    }
    Ok(attempt)
}

/// A hook that fails leaves the damage as it is.
pub fn review_damage(runner: &mut impl HookRunner, mut blow: Hit) -> u32 {
    for (id, function) in hooks_of(runner.lua(), Hook::Damage) {
        if blow.amount == 0
            || scene::borrow_lent(|scene| scene.sim.fighters().active(blow.victim).is_none())
        {
            break;
        }
        runner.run_hook(id, &|| Place::of(&function), &mut |lua| {
            let answer = call(lua, &function, hit_record(lua, &blow)?)?;
            blow.amount = read_amount(&answer)?.unwrap_or(blow.amount);
            Ok(())
        });
    }
    blow.amount
}

fn hooks_of(lua: &Lua, wanted: Hook) -> Vec<(HandlerId, Function)> {
    let is_wanted =
        |handler: &Handler| matches!(handler.trigger, Trigger::Hook(hook) if hook == wanted);
    Handlers::of(lua).select(is_wanted).map(|hook| (hook.id, hook.function.clone())).collect()
}

fn call(lua: &Lua, hook: &Function, record: Value) -> mlua::Result<Value> {
    Handlers::of(lua).is_in_hook = true;
    let answer = hook.call(record);
    Handlers::of(lua).is_in_hook = false;
    answer
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct UseChanges {
    energy: Option<u32>,
    cooldown: Option<Seconds>,
    cast_seconds: Option<Seconds>,
    /// It is read apart, as a fighter is no plain value.
    #[serde(rename = "target")]
    _target: Option<()>,
}

fn read_verdict(lua: &Lua, answer: Value, attempt: Use) -> mlua::Result<Result<Use, Refusal>> {
    let changes = match answer {
        Value::Nil => return Ok(Ok(attempt)),
        Value::String(reason) => {
            let reason = plain_line(shortened(&reason.to_string_lossy(), MAX_REASON_BYTES));
            return Ok(Err(Refusal::ByHook(reason.into())));
        }
        Value::Table(changes) => changes,
        other => {
            let expected = "nothing, a reason to refuse the use, or a table of changes";
            return Err(fail(format!(
                "this hook must return {expected}, and not {}",
                kind_of(&other)
            )));
        }
    };
    let target = Option::<FighterRef>::from_lua(changes.raw_get("target")?, lua)?;
    let others = changes.pairs::<String, Value>().flatten().filter(|(key, _)| key != "target");
    let UseChanges { energy, cooldown, cast_seconds, .. } =
        to_plain(Value::Table(lua.create_table_from(others)?))?;
    Ok(Ok(Use {
        target: target.map(|FighterRef(id)| id).or(attempt.target),
        energy: energy.unwrap_or(attempt.energy),
        cooldown: cooldown.map_or(attempt.cooldown, |seconds| seconds.0),
        cast_time: cast_seconds.map_or(attempt.cast_time, |seconds| seconds.0),
        ..attempt
    }))
}

fn read_amount(answer: &Value) -> mlua::Result<Option<u32>> {
    let amount = match *answer {
        Value::Nil => return Ok(None),
        Value::Integer(amount) => amount as f64,
        Value::Number(amount) if !amount.is_nan() => amount,
        _ => {
            return Err(fail(format!(
                "this hook must return nothing or the damage, and not {}",
                kind_of(answer)
            )));
        }
    };
    Ok(Some(amount.round().clamp(0.0, MAX_AMOUNT.into()) as u32))
}

/// The hooks of a use or a blow that a script brings about. They are part of that script's run.
pub struct WithinRun<'a>(&'a Lua);

impl<'a> WithinRun<'a> {
    pub fn new(lua: &'a Lua) -> mlua::Result<Self> {
        if Handlers::of(lua).is_in_hook {
            return Err(fail(
                "a hook cannot make a use or apply effects; do that in the handler of an event",
            ));
        }
        scene::borrow(|_| Self(lua))
    }
}

impl HookRunner for WithinRun<'_> {
    fn lua(&self) -> &Lua {
        self.0
    }

    fn run_hook(
        &mut self,
        _: HandlerId,
        place: &dyn Fn() -> Place,
        run: &mut dyn FnMut(&Lua) -> mlua::Result<()>,
    ) {
        // A broken limit stops the whole run, and is reported of that.
        if let Err(failure) = run(self.0)
            && scene::spend(self.0, 0).is_ok()
            && Handlers::of(self.0).hook_failures.len() < MAX_FAILURES_PER_RUN
        {
            let place = place();
            Handlers::of(self.0).hook_failures.push((failure, place));
        }
    }
}

impl pipeline::Hooks for WithinRun<'_> {
    fn with_sim<R>(&mut self, act: impl FnOnce(&mut Sim) -> R) -> R {
        scene::borrow_lent(|scene| act(&mut scene.sim))
    }

    fn reviews_uses(&self) -> bool {
        Handlers::of(self.0).event_names().any(|name| name == Hook::Use.word())
    }

    fn review_use(&mut self, attempt: Use) -> Result<Use, Refusal> {
        review_use(self, attempt)
    }

    fn review_damage(&mut self, blow: Hit) -> u32 {
        review_damage(self, blow)
    }
}
