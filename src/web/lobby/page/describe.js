// The catalog's entries and the server's values, in a few words.

import { store } from "./store.js";

export const capitalized = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const joined = (parts, separator = " · ") => parts.filter(Boolean).join(separator);

export const dateText = (seconds) =>
  new Date(seconds * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

// Takes a mode's class, such as "GOGame.GOEliminationGame".
export function modeName(mode) {
  const plays = store.catalog.arenas.find((it) => it.mode === mode)?.plays;
  return capitalized(plays ?? mode.split(".").pop());
}

export function arenaName({ map, mode, plays, teams, team_size: size }) {
  const sides = teams > 1 ? Array(teams).fill(size).join(" v ") : `up to ${size}`;
  return joined([capitalized(plays ?? mode.split(".").pop()), map, sides]);
}

const percent = (share) => `${Math.round(share * 100)}%`;

// A 32-bit 0.6 may arrive as 0.6000000238.
const duration = (seconds) => `${Math.round(seconds * 100) / 100} s`;

const signed = (number, text = Math.abs(number)) => `${number < 0 ? "−" : "+"}${text}`;

const signedShare = (share) => signed(share, percent(Math.abs(share)));

function effectsText(effects) {
  const { damage, heal, stun, seconds, shield, slow, damage_a_second, heal_a_second } = effects ?? {};
  const { energy, knockback, dispel, cleanse, root, silence, stacks } = effects ?? {};
  const { haste, power, armour, max_health, energy_a_second } = effects ?? {};
  const lasting = joined([
    shield && `shields ${shield}`,
    slow && `slows by ${percent(slow)}`,
    damage_a_second && `${damage_a_second} damage a second`,
    heal_a_second && `heals ${heal_a_second} a second`,
    haste && `${signedShare(haste)} speed`,
    power && `${signedShare(power)} damage dealt`,
    armour && `${signedShare(armour)} armour`,
    max_health && `${signed(max_health)} health`,
    energy_a_second && `${signed(energy_a_second)} energy a second`,
  ], " and ");
  return joined([
    damage && `${damage} damage`,
    heal && `heals ${heal}`,
    stun && `stuns for ${duration(stun)}`,
    root && `roots for ${duration(root)}`,
    silence && `silences for ${duration(silence)}`,
    energy && `${signed(energy)} energy`,
    knockback && `pushes back ${knockback}`,
    dispel && `dispels ${dispel}`,
    cleanse && `cleanses ${cleanse}`,
    lasting && `${lasting} for ${duration(seconds)}`,
    lasting && stacks > 1 && `stacks to ${stacks}`,
  ], ", ");
}

export function abilityText(name) {
  const ability = store.catalog.abilities[name];
  if (!ability) return name ? "This server no longer has it" : "";
  const { effects, range, radius, cooldown, element, spends, builds, combo } = ability;
  return capitalized(joined([
    ability.description,
    ability.rank && `rank ${ability.rank}`,
    effectsText(effects),
    range && `range ${range}`,
    radius && "area",
    cooldown && `every ${duration(cooldown)}`,
    ability.energy && `costs ${ability.energy} energy`,
    spends && `spends ${spends} ${element}`,
    builds && `builds ${builds} ${element}`,
    combo?.length && `then ${combo.join(", ")}`,
  ]));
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
