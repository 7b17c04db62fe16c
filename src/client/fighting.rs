//! How the client fights, by the names in the profile's `headless`.

use std::time::Duration;

use super::hotkey::Hotkey;
use super::world::ClientActor;
use super::{Client, MoveMode};
use crate::base::{Moment, Vec3};
use crate::ue3::schema::Literal;
use crate::ue3::wire::{ChannelId, Value};

const USE_INTERVAL: Duration = Duration::from_millis(200);
/// It knows no ability, so it goes near enough for any.
const STRIKING_DISTANCE: f32 = 120.0;
/// From 0. The first slot is commonly the one that builds charges.
const SLOT_ORDER: [u8; 8] = [0, 1, 0, 2, 0, 1, 0, 3];

impl Client {
    /// `None` until it has been sent.
    pub fn health(&self) -> Option<i32> {
        self.health_of(self.world.pawn()?.1)
    }

    fn health_of(&self, pawn: &ClientActor) -> Option<i32> {
        pawn.get(&self.assets.profile.headless.health).map(|it| it.number() as i32)
    }

    /// A server that sends no health of 0 shows a death as a health of 1 and no speed.
    fn is_alive(&self, pawn: &ClientActor) -> bool {
        let has_no_speed =
            || pawn.get(&self.assets.profile.play.ground_speed).is_some_and(Value::is_zero);
        self.health_of(pawn).is_some_and(|health| health > 1 || (health == 1 && !has_no_speed()))
    }

    /// Every other living pawn, monsters too, with where it is.
    fn others(&self) -> impl Iterator<Item = (ChannelId, &ClientActor, Vec3)> {
        let own = self.world.pawn().map(|(channel, _)| channel);
        let others = self
            .world
            .actors
            .iter()
            .filter(move |(channel, actor)| Some(**channel) != own && self.is_alive(actor));
        others.map(|(channel, actor)| (*channel, actor, actor.location(&self.assets.profile)))
    }

    pub fn nearest_enemy(&self) -> Option<(ChannelId, Vec3)> {
        let side = &self.assets.profile.headless.side;
        let own = self.world.pawn()?.1.get(side);
        nearest(
            self.others().filter(|(_, it, _)| own.is_none() || it.get(side) != own),
            self.movement.location?,
        )
    }

    /// `slot` counts from 0. A chat line leaves the target to the server.
    pub fn use_slot(&mut self, slot: u8, target: Option<ChannelId>) -> bool {
        let assets = self.assets.clone();
        let names = &assets.profile.headless;
        let target = target.and_then(|channel| Some((channel, self.world.actors.get(&channel)?)));
        let hotkey = Hotkey { names, slot, target };
        let mut holders = self.world.actors.iter();
        let found = holders.find_map(|(channel, actor)| {
            Some((*channel, actor.class.function(&names.use_call)?.1))
        });
        let Some((on, function)) = found else {
            return hotkey
                .fill_in(&names.use_line)
                .is_ok_and(|line| !line.is_empty() && self.say(&line, false));
        };
        let mut arguments = vec![Value::Zero; function.parameters.len()];
        for ((argument, parameter), given) in
            arguments.iter_mut().zip(&function.parameters).zip(&names.use_with)
        {
            match hotkey.value(given, parameter) {
                Ok(value) => *argument = value,
                Err(misfit) => self.hotkey_misfit = Some(misfit),
            }
        }
        self.call(on, &names.use_call, |_| arguments)
    }

    /// What the server has said of its pawn, or else what the pawn's class has.
    fn ground_speed(&self) -> f32 {
        let play = &self.assets.profile.play;
        let Some((_, pawn)) = self.world.pawn() else { return 0.0 };
        let by_class = || {
            let default =
                self.assets.catalog.description.default_of(&pawn.class.path, &play.ground_speed);
            default.and_then(Literal::number).filter(|&speed| speed > 0.0)
        };
        let speed = pawn.get(&play.ground_speed).map(Value::number).or_else(by_class);
        speed.unwrap_or(play.fallback_speed.into()) as f32
    }

    /// The dead stand still whatever the mode, as the server would only put them back.
    pub(super) fn fight(&mut self, now: Moment) {
        let is_dead = self.health().is_some_and(|health| health <= 0);
        self.movement.speed = if is_dead { 0.0 } else { self.ground_speed() };
        if self.movement.mode != MoveMode::Fighting {
            return;
        }
        let enemy = self.nearest_enemy().filter(|_| !is_dead);
        let way =
            enemy.zip(self.movement.location).map_or(Vec3::ZERO, |((_, there), here)| there - here);
        let is_hidden = |(_, there): (_, Vec3)| {
            self.movement
                .ground
                .as_ref()
                .is_some_and(|ground| !ground.has_sight(there - way, there))
        };
        let must_approach = way.length() > STRIKING_DISTANCE || enemy.is_some_and(is_hidden);
        self.movement.heading = if must_approach { way } else { Vec3::ZERO };
        self.movement.goal = enemy.filter(|_| must_approach).map(|(_, there)| there);
        if let Some((target, _)) =
            enemy.filter(|_| now >= self.next_use && way.length() <= 2.0 * STRIKING_DISTANCE)
        {
            self.use_slot(SLOT_ORDER[self.uses as usize % SLOT_ORDER.len()], Some(target));
            (self.next_use, self.uses) = (now + USE_INTERVAL, self.uses + 1);
        }
    }
}

fn nearest<'a>(
    pawns: impl Iterator<Item = (ChannelId, &'a ClientActor, Vec3)>,
    place: Vec3,
) -> Option<(ChannelId, Vec3)> {
    pawns
        .map(|(channel, _, at)| (channel, at))
        .min_by(|a, b| a.1.distance(place).total_cmp(&b.1.distance(place)))
}
