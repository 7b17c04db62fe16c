// The catalog's entries and the server's values, in a few words.

import { capitalized, effectsText, joined, numbersText, percent } from "./abilities.js";
import { store } from "./store.js";

// Takes a mode's class, such as "GOGame.GOEliminationGame".
export function modeName(mode) {
  const plays = store.catalog.arenas.find((it) => it.mode === mode)?.plays;
  return capitalized(plays ?? mode.split(".").pop());
}

export function arenaName({ map, teams, team_size: size }) {
  return joined([map, teams > 1 ? Array(teams).fill(size).join(" v ") : `up to ${size}`]);
}

export function abilityText(name) {
  const ability = store.catalog.abilities[name];
  if (!ability) return name ? "This server no longer has it" : "";
  return joined([ability.description, numbersText(ability)]);
}

export function isUsable(name) {
  const effects = store.catalog.items[name]?.effects;
  return Boolean(effects?.heal || effects?.heal_a_second || effects?.shield);
}

export function itemText(name) {
  const item = store.catalog.items[name];
  if (!item) return "This server no longer has it";
  return capitalized(joined([
    item.place,
    item.health && `+${item.health} health`,
    item.power && `deals ${percent(item.power)} more`,
    item.armour && `takes ${percent(item.armour)} less damage`,
    item.grants?.length && `grants ${item.grants.join(", ")}`,
    effectsText(item.effects),
    item.stack > 1 && `stacks to ${item.stack}`,
  ]));
}
