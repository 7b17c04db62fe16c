//! No sequence of bag requests makes or loses an item.

use std::collections::BTreeMap;

use furyd::harness::{AvatarId, Change, Character, Combat, Revision, Slot};
use proptest::prelude::*;

use crate::lobby_support::*;

const AVATARS: &str = r#"(everyone: (bag: [("Potion", 30), ("Tonic", 5), ("Cleaver", 2), ("Hide", 1), ("Relic", 3)]))"#;
const ITEMS: [&str; 5] = ["Potion", "Tonic", "Cleaver", "Hide", "Relic"];
/// So few that the bag is often full.
const COMBAT: &str = "bag_slots: 8";

fn totals(character: &Character) -> BTreeMap<String, i64> {
    let mut totals: BTreeMap<_, _> = ITEMS.map(|it| (it.to_owned(), 0)).into();
    let stacks = character.bag.values().map(|it| (&it.item, it.count));
    for (item, count) in stacks.chain(character.equipment.values().map(|it| (it, 1))) {
        assert!(count > 0);
        *totals.get_mut(item).unwrap() += i64::from(count);
    }
    totals
}

fn slot() -> impl Strategy<Value = Slot> {
    prop_oneof![20 => 0..10i64, 1 => any::<i32>().prop_map(i64::from)].prop_map(Slot)
}

fn count() -> impl Strategy<Value = i64> {
    prop_oneof![10 => -1..4i64, 5 => 4..25i64, 1 => any::<i32>().prop_map(i64::from)]
}

/// Those that a client asks for, and that make or end nothing but what is used.
fn request() -> impl Strategy<Value = Change> {
    prop_oneof![
        4 => (slot(), slot(), prop::option::of(count())).prop_map(|(from, to, count)| Change::Move { from, to, count }),
        2 => slot().prop_map(|slot| Change::Use { slot }),
        2 => slot().prop_map(|slot| Change::Equip { slot }),
        1 => prop::sample::select(&["weapon", "body"]).prop_map(|it| Change::Unequip { place: it.into() }),
    ]
}

fn any_change() -> impl Strategy<Value = Change> {
    let item = || prop::sample::select(&ITEMS).prop_map(String::from);
    prop_oneof![
        6 => request(),
        1 => (item(), count()).prop_map(|(item, count)| Change::Give { item, count }),
        1 => (item(), count()).prop_map(|(item, count)| Change::Take { item, count }),
        1 => (slot(), prop::option::of(count())).prop_map(|(slot, count)| Change::Discard { slot, count }),
    ]
}

#[derive(Clone, Debug)]
enum Step {
    /// Sent this many times, with the revision that the client was last told.
    Send(Change, usize),
    /// As the lobby writes, behind the match's back.
    ChangeInStore(Change),
    Write,
    Answer,
    Kill,
}

fn step() -> impl Strategy<Value = Step> {
    prop_oneof![
        8 => (request(), 1..4usize).prop_map(|(change, times)| Step::Send(change, times)),
        1 => request().prop_filter("the lobby uses nothing", |it| it.word() != "use").prop_map(Step::ChangeInStore),
        8 => Just(Step::Write),
        8 => Just(Step::Answer),
        1 => Just(Step::Kill),
    ]
}

/// Takes `/METHOD REVISION ARGUMENTS`, and says what it tells the client and each use that takes effect.
const ADAPTER: &str = r#"
    furyd.on_command("/ask ", function(player, line)
        local words = line:split(" ")
        local function at(position) return tonumber(words[position]) or words[position] end
        player[words[1]](player, at(2), at(3), at(4), at(5))
    end)
    furyd.on("character_loaded", function(player)
        if player.seat == 1 then print("loaded", player.character.revision) end
    end)
    furyd.on("answered", function(player, answer)
        print(if answer.result ~= "ok" then "refused" elseif answer.action == "use" then "used" else "ok", player.character.revision)
    end)"#;

fn line(change: &Change, revision: i64) -> String {
    match change {
        Change::Move { from, to, count } => {
            format!(
                "/ask move_item {revision} {} {}{}",
                from.0,
                to.0,
                count.map_or(String::new(), |it| format!(" {it}"))
            )
        }
        Change::Use { slot } => format!("/ask use_item {revision} {}", slot.0),
        Change::Equip { slot } => format!("/ask equip {revision} {}", slot.0),
        Change::Unequip { place } => format!("/ask unequip {revision} {place}"),
        other => unreachable!("{other:?}"),
    }
}

struct Trial {
    all: Community,
    peer: SocketAddr,
    /// Each word that the adapter has printed, with the revision.
    told: Vec<(String, i64)>,
    kills: i64,
}

impl Trial {
    const AVATAR: AvatarId = AvatarId(7);

    fn join(mut all: Community, told: Vec<(String, i64)>, kills: i64) -> Self {
        all.is_store_held = true;
        all.net.conditions = LinkConditions { doubling: 0.5, ..LinkConditions::PERFECT };
        let peer = all.net.stander("?SessionKey=k");
        all.net.stander("");
        all.let_store_write();
        all.let_store_answer();
        all.wait(0.2);
        Self { all, peer, told, kills }
    }

    fn stored(&self) -> Character {
        self.all
            .store
            .load_character(Self::AVATAR, &self.all.lobby.catalog.new_character())
            .unwrap()
    }

    fn all_told(&self) -> Vec<(String, i64)> {
        let read = |line: String| {
            line.split_once(' ').map(|(word, number)| (word.into(), number.parse().unwrap()))
        };
        self.told
            .iter()
            .cloned()
            .chain(prints(&self.all.net).into_iter().filter_map(read))
            .collect()
    }

    fn take(mut self, step: Step) -> Self {
        match step {
            Step::Send(change, times) => {
                let line = line(&change, self.all_told().last().unwrap().1);
                (0..times).for_each(|_| assert!(self.all.net[self.peer].say(&line, false)));
            }
            Step::ChangeInStore(change) => {
                let mut character = self.stored();
                let revision = character.revision;
                if character.apply(None, &change, &self.all.lobby.catalog.combat).is_ok() {
                    self.all.store.save_character(Self::AVATAR, revision, &character).unwrap();
                }
            }
            Step::Write => self.all.let_store_write(),
            Step::Answer => self.all.let_store_answer(),
            Step::Kill => {
                let told = self.all_told();
                return Self::join(self.all.kill_and_restart().unwrap(), told, self.kills + 1);
            }
        }
        self.all.wait(0.1);
        self
    }
}

proptest! {
    #[test]
    fn a_change_is_made_whole_or_not_at_all(changes in prop::collection::vec((any_change(), any::<bool>()), 0..100)) {
        let combat = Combat::embedded().changed_by(&ron(&format!("({COMBAT})")));
        let mut character = Character::new(&ron(AVATARS), None, &combat);
        for (change, is_doubled) in changes {
            let (before, mut due) = (character.clone(), totals(&character));
            let Ok(item) = character.apply(Some(before.revision), &change, &combat) else {
                prop_assert_eq!(&character, &before);
                continue;
            };
            *due.get_mut(&item.unwrap()).unwrap() += match change {
                Change::Give { count, .. } => count,
                Change::Take { count, .. } => -count,
                Change::Discard { slot, count } => -count.unwrap_or(before.bag[&slot].count.into()),
                Change::Use { .. } => -1,
                _ => 0,
            };
            if is_doubled {
                prop_assert!(character.apply(Some(before.revision), &change, &combat).is_err());
            }
            prop_assert_eq!((totals(&character), character.revision), (due, Revision(before.revision.0 + 1)));
            let fits = |item: &String, count| combat.items.get(item).is_none_or(|it| count <= it.stack);
            prop_assert!(character.bag.iter().all(|(slot, it)| (1..=8).contains(&slot.0) && fits(&it.item, it.count)));
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(48))]

    #[test]
    fn doubling_and_kills_make_and_lose_nothing(steps in prop::collection::vec(step(), 30..120)) {
        let config = format!(r#"{SPARRING}, limits: (chat_burst: 1000), reservations: [(avatar_id: 7, session_key: "k")]"#);
        let sources = Sources { avatars: Some(ron(AVATARS)), ..sources(&config, COMBAT, ADAPTER) };
        let mut trial = Trial::join(Community::new(sources, 1).unwrap(), Vec::new(), 0);
        let first = totals(&trial.stored());
        for step in steps {
            trial = trial.take(step);
            let (stored, told) = (trial.stored(), trial.all_told());
            prop_assert!(told.last().unwrap().1 <= stored.revision.0, "the client was told what is not stored");
            prop_assert!(told.is_sorted_by_key(|it| it.1), "a revision was taken back");
            let accepted: Vec<_> = told.iter().filter(|it| it.0 == "ok" || it.0 == "used").collect();
            prop_assert!(accepted.windows(2).all(|pair| pair[0].1 < pair[1].1), "a doubled request was accepted twice");

            let now = totals(&stored);
            prop_assert!(ITEMS[2..].iter().all(|&it| now[it] == first[it]) && ITEMS.iter().all(|&it| now[it] <= first[it]));
            // One use can be stored and not yet answered, and a kill can make that last.
            let (gone, used) = (first.values().sum::<i64>() - now.values().sum::<i64>(), told.iter().filter(|it| it.0 == "used").count() as i64);
            prop_assert!((used..=used + trial.kills + 1).contains(&gone), "{gone} are gone, and {used} were used");
        }
        trial.all.is_store_held = false;
        trial.all.wait(1.0);
        prop_assert_eq!(errors(&trial.all.net), [""; 0]);
        let gone = first.values().sum::<i64>() - totals(&trial.stored()).values().sum::<i64>();
        let used = trial.all_told().iter().filter(|it| it.0 == "used").count() as i64;
        prop_assert!((used..=used + trial.kills).contains(&gone));
    }
}
