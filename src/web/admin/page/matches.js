// The row of matches to pick from, and the picked one: its plot, clock, seats and buttons.

import { $, act, ask, button, clock, copyButton, make, mark, sync, teamName, write } from "./dom.js";
import { coloursOf, fighterIn, stateOf } from "./fighters.js";
import { Plot } from "./plot.js";
import { handedOut } from "./reserve.js";
import { scoreCells, showScore } from "./score.js";

const TILES_A_PAGE = 6;
const PHASES = { waiting: "Waiting", countdown: "Countdown", live: "Live", over: "Over" };
const CONTROLS = { placeholder: "Placeholder", arriving: "Arriving", player: "Player", bot: "Bot" };
const REMOVALS = { placeholder: "Release", arriving: "Kick", player: "Kick", bot: "Remove" };
const CLOCKS = { countdown: "to start", live: "left", over: "to next round" };

export const plot = new Plot($("plot"), { hasEffects: true });
const listeners = [];
let matches = [];
let page = 0;
export let picked = null;

export function pick(id) {
  picked = id;
  zoom(0);
}

// `listener(match)` gets each report of the picked match, or undefined if none is open.
export function afterEachReport(listener) {
  listeners.push(listener);
}

export function showMatches(all) {
  matches = all;
  if (!all.some((match) => match.id === picked)) pick(all[0]?.id ?? null);
  showTiles();
  showMatch(all.find((match) => match.id === picked));
}

function showTiles() {
  const isPaged = matches.length > TILES_A_PAGE;
  const wanted = isPaged ? $("match-filter").value.trim().toLowerCase() : "";
  const words = (match) =>
    [`match ${match.id}`, match.map, match.phase, ...match.seats.map((seat) => seat.name)];
  const found = matches.filter((match) =>
    !wanted || words(match).some((word) => word.toLowerCase().includes(wanted)));
  page = Math.max(0, Math.min(page, Math.ceil(found.length / TILES_A_PAGE) - 1));
  const first = page * TILES_A_PAGE;
  const shown = found.slice(first, first + TILES_A_PAGE);
  const last = first + shown.length;
  $("picker").hidden = matches.length < 2;
  $("picker-tools").hidden = !isPaged;
  $("picker-back").disabled = first === 0;
  $("picker-on").disabled = last === found.length;
  write($("picker-count"), last ? `${first + 1}–${last} of ${found.length}` : "None found");
  sync($("tiles"), shown, (match) => match.id, tile);
}

function tile({ id }) {
  const [frame, map, phase] = [make("span", "plot"), make("span", "quiet clip"), make("span")];
  const node = button(frame, () => {
    pick(id);
    showMatches(matches);
  }, "tile");
  node.append(make("span", "grow", make("b", "", `Match ${id}`), map, phase));
  const small = new Plot(frame);
  const update = (match) => {
    node.setAttribute("aria-pressed", id === picked);
    write(map, match.map);
    write(phase, `${PHASES[match.phase]} · ${match.seats.length}/${match.capacity}`);
    mark(phase, { phase: match.phase });
    small.show(match);
  };
  return { node, update };
}

export function showMatch(match) {
  $("no-match").hidden = Boolean(match);
  $("match").hidden = $("roster").hidden = !match;
  for (const listener of listeners) listener(match);
  if (!match) return;
  const { id, phase, seats, remaining_seconds: remaining } = match;
  write($("match-title"), match.map);
  write($("match-facts"), `Match ${id} · Round ${match.round} · ${match.mode.split(".").pop()}`);
  write($("match-phase"), PHASES[phase]);
  mark($("match-phase"), { phase });
  write($("match-clock"), clock(remaining ?? match.elapsed_seconds));
  write($("match-clock-label"), remaining === null ? "played" : CLOCKS[phase]);
  write($("seat-count"), `${seats.length} of ${match.capacity}`);
  $("add-bot").disabled = seats.length >= match.capacity;
  $("start").disabled = phase === "live";
  $("end").disabled = phase === "over";
  plot.show(match);
  showScore(match);
  showSeats(match);
}

// Not by score: a row that moved would put another player's Kick under the pointer.
function showSeats(match) {
  const colours = coloursOf(match);
  const hasTeams = (match.fight?.sides ?? "teams") === "teams";
  const rows = match.seats
    .map((seat) => ({ ...seat, colour: colours.get(seat.id), fighter: fighterIn(match, seat.id) }))
    .sort((a, b) => (hasTeams && a.team - b.team) || a.id - b.id);
  sync($("seats"), rows, (seat) => `${match.id}/${seat.id}`, (seat) => seatRow(match.id, seat.id));
}

function seatRow(match, id) {
  const [dot, name, facts] = [make("i", "mark"), make("span", "grow clip"), make("span", "quiet")];
  const line = () => handedOut.get(`${match}/${id}`);
  const copy = copyButton("Copy line", line);
  const remove = button("", () => act("The seat is free.", "DELETE", `matches/${match}/seats/${id}`));
  const cells = scoreCells();
  const node = make("li", "", dot, name, facts, cells.node, copy, remove);
  const update = ({ team, colour, control, fighter, name: text }) => {
    mark(dot, { team: colour, control });
    mark(node, { state: stateOf(fighter) });
    facts.hidden = Boolean(fighter?.is_in_play);
    cells.node.hidden = !facts.hidden;
    if (fighter) cells.update(fighter);
    write(name, text);
    name.title = text;
    copy.hidden = control !== "placeholder" || !line();
    write(facts, copy.hidden ? `${CONTROLS[control]} · ${teamName(team)}` : teamName(team));
    write(remove, REMOVALS[control]);
  };
  return { node, update };
}

function zoom(factor) {
  const [canGrow, canShrink] = plot.zoomBy(factor);
  $("zoom-in").disabled = !canGrow;
  $("zoom-out").disabled = !canShrink;
}

function turnTo(wanted) {
  page = wanted;
  showTiles();
}

$("zoom-in").onclick = () => zoom(2);
$("zoom-out").onclick = () => zoom(0.5);
$("plot").onpointermove = (event) => {
  if (event.pointerType === "mouse" && event.buttons === 1) {
    $("plot").scrollBy(-event.movementX, -event.movementY);
  }
};
$("match-filter").oninput = () => turnTo(0);
$("picker-back").onclick = () => turnTo(page - 1);
$("picker-on").onclick = () => turnTo(page + 1);
$("add-bot").onclick = () => act("Added a bot.", "POST", `matches/${picked}/bots`);
$("start").onclick = () => act("Started the match.", "POST", `matches/${picked}/start`);
$("end").onclick = async () => {
  const id = picked;
  if (await ask(`End match ${id}?`, "The round ends now, and everyone keeps their seat.", "End match")) {
    act("Ended the match.", "POST", `matches/${id}/end`);
  }
};
