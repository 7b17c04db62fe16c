//! The latest hits and kills of a fight, for the page.

use std::collections::VecDeque;

use serde::Serialize;

use super::fighters::Fighters;
use super::{Death, EntityId, Hit, Rulebook, SimEvent};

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
    pub(super) fn note(&mut self, event: &SimEvent, fighters: &Fighters, rulebook: &Rulebook) {
        let number = self.last_number + 1;
        match event {
            SimEvent::Damaged(hit) | SimEvent::Healed(hit) => {
                let Hit { source, victim, amount, absorbed, .. } = *hit;
                let is_healing = matches!(event, SimEvent::Healed(_));
                let record = HitRecord { number, source, victim, amount, absorbed, is_healing };
                keep(&mut self.hits, HITS_KEPT, record);
            }
            SimEvent::Died(Death { blow, .. }) => {
                let name = |id| Some(fighters.get(id)?.name.clone());
                let record = KillRecord {
                    number,
                    killer: blow.source.and_then(name),
                    victim: name(blow.victim).unwrap_or_default(),
                    ability: blow.ability.map(|id| rulebook.ability(id).numbers.name.clone()),
                };
                keep(&mut self.kills, KILLS_KEPT, record);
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
