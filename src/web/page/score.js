// The picked match's score: rounds, result, each seat's figures, and the latest kills.

import { $, make, mark, sync, teamName, write } from "./dom.js";
import { TEAM_COLOURS, coloursOf, healthBar, healthText, stateOf } from "./fighters.js";
import { carriersText } from "./objectives.js";

const KILLS_SHOWN = 6;
const MONSTERS = -1;

function sideName({ fight, seats }, side) {
  if (side === MONSTERS) return "Monsters";
  if (fight.sides === "teams") return teamName(side);
  if (fight.sides === "together") return "Players";
  return seats.find((seat) => seat.id === side)?.name ?? `Seat ${side}`;
}

function sideColour(match, side) {
  if (side === MONSTERS) return "monster";
  return match.fight.sides === "free_for_all" ? coloursOf(match).get(side) : side % TEAM_COLOURS;
}

function resultText(match) {
  const { side, winners, reason } = match.fight.result;
  const winner = winners.join(", ") || sideName(match, side);
  return [side === null ? "Draw" : `${winner} won`, reason].filter(Boolean).join(": ");
}

// A mode that scores sides shows their points, and any other the rounds that they have won.
function showSides(match) {
  const { sides, fighters, scores, rounds_won: rounds } = match.fight;
  const hasScores = Object.keys(scores).length > 0;
  const won = hasScores ? scores : rounds;
  mark($("rounds-won"), { label: hasScores ? "Points" : "Rounds won" });
  const teams = sides === "teams" ? fighters.filter((it) => !it.monster).map((it) => it.side) : [];
  const shown = [...new Set([...teams, ...Object.keys(won).map(Number)])].sort((a, b) => a - b);
  const rows = shown.map((side) =>
    ({ side, name: sideName(match, side), team: sideColour(match, side), count: won[side] ?? 0 }));
  sync($("rounds-won"), rows, (row) => row.side, () => {
    const [label, number] = [make("span", "clip"), make("b")];
    const node = make("li", "", label, number);
    const update = ({ name, team, count }) => {
      mark(node, { team });
      write(label, name);
      write(number, count);
    };
    return { node, update };
  });
}

function captionText(caption) {
  if (!caption) return "";
  return caption.seconds_left === null ? caption.text : `${caption.text} in ${Math.ceil(caption.seconds_left)} s`;
}

function killRow({ killer, victim, ability }) {
  const parts = killer === null
    ? [make("bdi", "clip", victim), make("span", "quiet", "died")]
    : [make("bdi", "clip", killer), make("span", "quiet", "killed"), make("bdi", "clip", victim)];
  return { node: make("li", "", ...parts, ability ? make("span", "quiet clip", `· ${ability}`) : "") };
}

export function showScore(match) {
  const { id, fight } = match;
  $("main").classList.toggle("fighting", Boolean(fight));
  $("caption").hidden = !fight?.caption;
  $("score").hidden = $("fight-legend").hidden = !fight;
  const kills = fight?.kills.slice(-KILLS_SHOWN).reverse() ?? [];
  sync($("kills"), kills, (kill) => `${id}/${kill.number}`, killRow);
  if (!fight) return;
  write($("score-mode"), fight.mode);
  const pause = fight.is_fighting || fight.result ? "" : " is over";
  write($("score-round"), fight.round ? `Round ${fight.round}${pause}` : "Not started");
  showSides(match);
  write($("score-objective"), fight.result ? "" : carriersText(fight));
  write($("caption"), captionText(fight.caption));
  write($("score-result"), fight.result ? resultText(match) : "");
}

// The columns that a seat's row gains in a fight.
export function scoreCells() {
  const [bar, health] = [healthBar(), make("span")];
  const [score, kills, deaths] = [make("b", "score"), make("span", "kills"), make("span", "deaths")];
  const node = make("span", "tally", make("span", "life", health, bar.node), score, kills, deaths);
  const update = (fighter) => {
    bar.update(fighter);
    write(health, stateOf(fighter) === "dead" ? "Dead" : healthText(fighter));
    write(score, fighter.score);
    write(kills, fighter.kills);
    write(deaths, fighter.deaths);
  };
  return { node, update };
}
