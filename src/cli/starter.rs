//! Writes a first adapter from the doctor's candidates.

use super::doctor::candidates::{Candidate, Need, candidates, some_of};
use crate::base::text::{Escaped, leaf, list};
use crate::matches::BoundSettings;
use crate::mirror::BoundMode;
use crate::settings::profile::ActorKind;
use crate::ue3::schema::Class;
use crate::ue3::wire::{Coding, Member};

const MAX_GUESSES_A_NEED: usize = 12;

const HEAD: &str = r#"--!strict
-- Your adapter: how this game's client hears of a fight. docs/first-ability.md walks through one.
--
-- Each guess below has only the right shape, and none has been tried on the retail client. To try
-- one, change the `--[[` above it to `---[[`, save, and run `furyd reload`. The client can stay
-- connected. Where one need has several guesses, try one at a time.

-- Prints the first call of each kind that a client makes, so that you see when a guess has worked.
local seen: { [string]: boolean } = {}
furyd.on("call", function(player: Fighter, call: Call, _: Actor, name: string)
    if not seen[name] then
        seen[name] = true
        print(player, "calls", call)
    end
end)
"#;

pub fn adapter(settings: &BoundSettings) -> String {
    let mode = &settings.arenas[0].mode;
    let (all, mut text) = (candidates(settings.game(), mode, &settings.profile), HEAD.to_owned());
    for need in Need::ALL {
        let found: Vec<_> = all.iter().filter(|it| it.need == need).collect();
        text += &format!("\n-- ==== For {} ====\n-- {}\n", need.title(), purpose(need));
        for candidate in found.iter().take(MAX_GUESSES_A_NEED) {
            text += &format!("\n-- {}: {}.\n", Escaped(&candidate.path), Escaped(&candidate.why));
            if candidate.classes.len() > 1 {
                text += &format!(
                    "-- Any of these can be spawned: {}.\n",
                    Escaped(&some_of(&candidate.classes))
                );
            }
            text += &format!(
                "-- To see how the game uses it: {}\n",
                Escaped(&candidate.read.join("; "))
            );
            text.extend(
                guess(candidate, mode, settings).map(|code| format!("--[[\n{code}\n--]]\n")),
            );
        }
        text += &match found.len() {
            0 => "-- Nothing has that shape. `furyd find WORD` searches by name.\n".into(),
            count if count > MAX_GUESSES_A_NEED => {
                format!("\n-- `furyd doctor` lists all {count}.\n")
            }
            _ => String::new(),
        };
    }
    text
}

fn purpose(need: Need) -> &'static str {
    match need {
        Need::Weapon => {
            "A look and a weapon are set in data/avatars.ron; docs/avatars.md shows how."
        }
        Need::Hotbar => {
            "The client builds each ability from its id, so define yours with furyd.ability and the ids of its table."
        }
        Need::CombatValues => "The HUD probably takes health from here, and not from the pawn.",
        Need::Cooldowns => {
            "The client is reported to need this actor before a hotkey does anything."
        }
        Need::Commands => {
            "A key press is reported to become a command, which needs an actor of its own."
        }
        Need::Score => {
            "It must open after ClientRestart, and its phase must say that the match is under way."
        }
        Need::Inventory => {
            "Whether a client needs these is not known, so there is nothing to try yet."
        }
        Need::AbilityUse => {
            "No retail client has been seen to make this call. Slots are taken to count from 0."
        }
    }
}

/// `None` where there is nothing to try, or a name is not one that Luau could spell.
fn guess(candidate: &Candidate, mode: &BoundMode, settings: &BoundSettings) -> Option<String> {
    let (declarer, field) = candidate.path.rsplit_once('.')?;
    let class_of =
        |path: &str| settings.packages.catalog.class(path).ok().filter(|it| has_plain_names(it));
    let declarer = class_of(declarer)?;
    let spawned = candidate.classes.first().and_then(|path| class_of(path));
    let private = |class: &Class| {
        format!(r#"match:spawn("{}", {{ owner = player, visible_to = "owner" }})"#, class.path)
    };
    Some(match candidate.need {
        Need::Weapon | Need::Inventory => return None,
        Need::Hotbar => hotbar(&declarer, field, mode, settings.profile.shapes.hotbar_slots)?,
        Need::CombatValues => combat_values(field, &*spawned?, &settings.profile.headless.health),
        Need::Cooldowns => on("seated", &format!("player.pawn.{field} = {}", private(&*spawned?))),
        Need::Commands => {
            let spawn = on("seated", &format!("player.data.{field} = {}", private(&*spawned?)));
            format!(
                "{spawn}\n{}",
                on("joined", &format!("player.controller.{field} = player.data.{field}"))
            )
        }
        Need::Score => score(field, &*spawned?)?,
        Need::AbilityUse => ability_use(&declarer, field)?,
    })
}

fn has_plain_names(class: &Class) -> bool {
    let is_plain =
        |name: &str| name.chars().all(|it| it.is_ascii_alphanumeric() || "_.?".contains(it));
    let parts = |member: &Member| match &member.coding {
        Coding::Enum(of) => is_plain(&member.name) && of.entries.iter().all(|it| is_plain(it)),
        _ => is_plain(&member.name),
    };
    is_plain(&class.path)
        && class.handles().all(|(handle, field)| {
            is_plain(field.name())
                && class.property_at(handle).is_none_or(parts)
                && class.function_at(handle).is_none_or(|it| it.parameters.iter().all(parts))
        })
}

fn on(event: &str, body: &str) -> String {
    format!(
        "furyd.on(\"{event}\", function(player: Fighter)\n    {}\nend)",
        body.replace('\n', "\n    ")
    )
}

fn hotbar(class: &Class, function: &str, mode: &BoundMode, slots: u16) -> Option<String> {
    let holders = [
        (ActorKind::Pawn, "pawn"),
        (ActorKind::Controller, "controller"),
        (ActorKind::PlayerInfo, "info"),
    ];
    let (_, holder) = holders.into_iter().find(|(kind, _)| mode.class(*kind).is_a(&class.path))?;
    let parameters = &class.function(function)?.1.parameters;
    let arguments =
        match parameters.iter().position(|it| it.count == slots && it.coding.is_number()) {
            Some(position) => "nil, ".repeat(position) + "ids",
            None => parameters
                .iter()
                .all(|it| it.coding.is_number())
                .then(|| "table.unpack(ids)".into())?,
        };
    let ids = format!(
        "local ids = {{}}\nfor slot = 1, {slots} do\n    local ability = player:ability(slot)\n    ids[slot] = if ability then ability.id else 0\nend"
    );
    Some(on("loaded", &format!("{ids}\nplayer.{holder}:{function}({arguments})")))
}

fn combat_values(field: &str, class: &Class, health: &str) -> String {
    let spawn = on(
        "seated",
        &format!(r#"player.info.{field} = match:spawn("{}", {{ owner = player }})"#, class.path),
    );
    let properties = class.handles().filter_map(|(handle, _)| class.property_at(handle));
    let lines = properties.filter(|it| {
        it.name.contains(health)
            && it.count == 1
            && matches!(it.coding, Coding::Int | Coding::Float)
    });
    let rows: Vec<_> = lines
        .map(|property| {
            let stat = if property.name.contains("Max") { "max_health" } else { "health" };
            format!(r#"{} = "{stat}""#, property.name)
        })
        .collect();
    if rows.is_empty() {
        return spawn;
    }
    format!("{spawn}\nfuryd.mirror(\"{}\", {{ {} }})", class.path, rows.join(", "))
}

fn score(field: &str, class: &Class) -> Option<String> {
    let (known, [before, during, after]) = match &class.property(field)?.1.coding {
        Coding::Enum(of) => {
            let last = of.entries.len().checked_sub(1)?;
            (
                format!("-- Its entries are {}.\n", list(&of.entries)),
                [0, last.min(1), last].map(|at| format!("\"{}\"", of.entries[at])),
            )
        }
        other => other.is_number().then(|| (String::new(), [0, 1, 2].map(|it| it.to_string())))?,
    };
    Some(format!(
        "{known}local score = match:spawn(\"{}\", {{ visible_to = \"loaded\" }})\nfuryd.on(\"phase\", function(phase: Phase)\n    score.{field} = if phase == \"live\" then {during} elseif phase == \"over\" then {after} else {before}\nend)",
        class.path
    ))
}

fn ability_use(class: &Class, function: &str) -> Option<String> {
    let parameters = &class.function(function)?.1.parameters;
    let first =
        |fits: fn(&Coding) -> bool| parameters.iter().find(|it| it.count == 1 && fits(&it.coding));
    let slot = first(|it| matches!(it, Coding::Byte | Coding::Int))
        .map_or("1".into(), |it| format!("call.{} + 1", it.name));
    let target = first(|it| matches!(it, Coding::Object(_)))
        .map_or("player:nearest_enemy()".into(), |it| format!("call.{}", it.name));
    Some(format!(
        "furyd.on_call(\"{}.{function}\", function(player: Fighter, call: Call)\n    print(player, call, player:use({slot}, {target}))\nend)",
        leaf(&class.path)
    ))
}
