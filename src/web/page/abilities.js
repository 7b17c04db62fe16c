// An ability's numbers and effects, in a few words.
// @ts-check

/**
 * @typedef {Record<string, number | undefined>} Effects
 * @typedef {object} Ability It has the keys of `combat.ron`.
 * @property {string} description
 * @property {number} rank
 * @property {string} target
 * @property {number} range
 * @property {number} radius
 * @property {number} cooldown
 * @property {number} cast_seconds
 * @property {string} element
 * @property {number} builds
 * @property {number} spends
 * @property {number} energy
 * @property {Effects} effects
 * @property {string[]} combo
 */

/** @param {string} text */
export const capitalized = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {unknown[]} parts Those that are false, zero or empty are left out. */
export const joined = (parts, separator = " · ") => parts.filter(Boolean).join(separator);

/** @param {number} share */
export const percent = (share) => `${Math.round(share * 100)}%`;

// A 32-bit 0.6 may arrive as 0.6000000238.
const duration = (seconds = 0) => `${Math.round(seconds * 100) / 100} s`;

/**
 * @param {number} number
 * @param {number | string} text
 */
const signed = (number, text = Math.abs(number)) => `${number < 0 ? "−" : "+"}${text}`;

/** @param {number} share */
const signedShare = (share) => signed(share, percent(Math.abs(share)));

/** @param {Effects} effects */
function lastingText({ shield, slow, damage_a_second, heal_a_second, haste, power, armour, max_health, energy_a_second }) {
  return joined([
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
}

/** @param {Effects | null} effects */
export function effectsText(effects) {
  if (!effects) return "";
  const { damage, heal, stun, root, silence, energy, knockback, dispel, cleanse, seconds, stacks = 1 } = effects;
  const lasting = lastingText(effects);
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

/** @param {Ability} ability */
export const costText = ({ energy, spends, element }) =>
  joined([energy && `${energy} energy`, spends && `${spends} ${element}`], ", ");

/** @param {Ability} ability */
export function numbersText(ability) {
  const { rank, effects, range, radius, cast_seconds: cast, cooldown, element, builds, combo } = ability;
  const cost = costText(ability);
  return capitalized(joined([
    effectsText(effects),
    range && `range ${range}`,
    radius && `area ${radius}`,
    cast && `takes ${duration(cast)}`,
    cooldown && `every ${duration(cooldown)}`,
    cost && `costs ${cost}`,
    builds && `builds ${builds} ${element}`,
    combo.length && `then ${combo.join(", ")}`,
    rank && `rank ${rank}`,
  ]));
}
