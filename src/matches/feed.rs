//! The latest hits and kills of a fight, for the page.

use std::collections::VecDeque;

use serde::Serialize;

use crate::gameplay::fight::{EntityId, Fight, FightEvent, Hit};

const HITS_KEPT: usize = 32;
const KILLS_KEPT: usize = 20;

/// `docs/api.md` explains each key.
#[derive(Clone, Debug, Serialize)]
pub struct HitRecord {
    pub number: u64,
    pub source: Option<EntityId>,
    pub victim: EntityId,
    pub amount: u32,
    pub absorbed: u32,
    pub is_healing: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct KillRecord {
    pub number: u64,
    pub killer: Option<String>,
    pub victim: String,
    pub ability: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Feed {
    pub hits: VecDeque<HitRecord>,
    pub kills: VecDeque<KillRecord>,
    #[serde(skip)]
    last_number: u64,
}

impl Feed {
    pub(super) fn note(&mut self, event: &FightEvent, fight: &Fight) {
        let number = self.last_number + 1;
        match event {
            FightEvent::Damaged(hit) | FightEvent::Healed(hit) => {
                let Hit { source, victim, amount, absorbed, .. } = *hit;
                let is_healing = matches!(event, FightEvent::Healed(_));
                keep(
                    &mut self.hits,
                    HITS_KEPT,
                    HitRecord { number, source, victim, amount, absorbed, is_healing },
                );
            }
            FightEvent::Died(death) => {
                let name = |id| Some(fight.get(id)?.name.clone());
                let (killer, victim) =
                    (death.blow.source.and_then(name), name(death.blow.victim).unwrap_or_default());
                let ability = death.blow.ability.as_ref().map(|it| it.name.clone());
                keep(&mut self.kills, KILLS_KEPT, KillRecord { number, killer, victim, ability });
            }
            _ => return,
        }
        self.last_number = number;
    }
}

fn keep<T>(latest: &mut VecDeque<T>, most: usize, new: T) {
    if latest.len() == most {
        latest.pop_front();
    }
    latest.push_back(new);
}
