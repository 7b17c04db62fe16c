// What the plot, the score and the host's seat all show of a fighter.

import { make } from "./dom.js";

export const TEAM_COLOURS = 8;

export const fighterIn = (match, seat) => match.fight?.fighters.find((it) => it.seat === seat);

// Each seat's colour, by seat id: its side's in a fight, and otherwise its team's.
export function coloursOf(match) {
  const taken = new Set();
  return new Map(match.seats.map(({ id, team }) => {
    let colour = (fighterIn(match, id)?.side ?? team) % TEAM_COLOURS;
    if (match.fight?.sides === "free_for_all") {
      // Seat ids only grow, so two of them can fall on one colour while another is free.
      if (taken.size === TEAM_COLOURS) taken.clear();
      while (taken.has(colour)) colour = (colour + 1) % TEAM_COLOURS;
      taken.add(colour);
    }
    return [id, colour];
  }));
}

export function stateOf(fighter) {
  if (!fighter?.is_in_play) return "absent";
  if (fighter.health === 0) return "dead";
  return fighter.is_stunned ? "stunned" : fighter.is_casting ? "casting" : "alive";
}

export const isAlive = (fighter) => !["absent", "dead"].includes(stateOf(fighter));

const AILMENTS = { slow: "slowed", damage_a_second: "poisoned", root: "rooted", silence: "silenced" };

// A stun has a ring of its own.
export function ailmentsText({ effects }) {
  const harmful = effects.filter(({ kind, is_harmful: isHarmful }) => isHarmful && kind !== "stun");
  return [...new Set(harmful.map(({ kind }) => AILMENTS[kind] ?? "weakened"))].join(", ");
}

export const hasTeams = (match) => match.teams > 1 && (match.fight?.sides ?? "teams") === "teams";

export const healthText = ({ health, shield }) => (shield ? `${health}+${shield}` : health);

export function healthBar() {
  const [filled, shielded] = [make("i", "health"), make("i", "shield")];
  const node = make("span", "bar", filled, shielded);
  const update = ({ health, max_health: most, shield }) => {
    const whole = Math.max(most, health + shield, 1);
    filled.style.width = `${(health / whole) * 100}%`;
    shielded.style.width = `${(shield / whole) * 100}%`;
    filled.classList.toggle("low", health <= most * 0.3);
  };
  return { node, update };
}
