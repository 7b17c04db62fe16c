// The row of matches to pick from, and the picked one: its plot, clock and buttons.

import { afterEachRestart } from "./api.js";
import { act, label, once } from "./commands.js";
import { $, ask, button, clock, make, mark, sync, toast, write } from "./dom.js";
import { Plot } from "./plot.js";
import { showScore } from "./score.js";
import { showSeats, waitingText } from "./seats.js";

const TILES_A_PAGE = 6;
const PHASES = { waiting: "Waiting", countdown: "Countdown", live: "Live", over: "Over" };
const CLOCKS = { countdown: "to start", live: "left", over: "to next fight" };

export const plot = new Plot($("plot"), { hasEffects: true });
const listeners = [];
let matches = [];
let isDraining = false;
let page = 0;
export let picked = null;
// The match on the screen, which the buttons act on. It follows `picked` with the next report.
let viewed = null;
let viewedRound = null;
// Why the picked match has gone. Until the host picks another, none takes its place.
let absence = "";

export function pick(id) {
  picked = id;
  absence = "";
  zoom(0);
}

// `listener(match)` gets each report of the picked match, or undefined if none is open.
export function afterEachReport(listener) {
  listeners.push(listener);
}

export function showMatches(all, isDrainOn = isDraining) {
  isDraining = isDrainOn;
  matches = all;
  if (picked !== null && !all.some((match) => match.id === picked)) drop(`Match ${picked} has closed`);
  if (all.length === 0) absence = "";
  else if (picked === null && !absence) pick(all[0].id);
  write($("no-match-title"), absence || "No match is open");
  write($("no-match-hint"), absence ? "Choose a match above." : "One opens when a player connects or you reserve a seat.");
  showTiles();
  showMatch(all.find((match) => match.id === picked));
}

function drop(reason) {
  picked = null;
  absence = reason;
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
  $("picker").hidden = matches.length < 2 && !absence;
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
  [viewed, viewedRound] = [match?.id ?? null, match?.round ?? null];
  $("no-match").hidden = Boolean(match);
  $("match").hidden = $("roster").hidden = !match;
  for (const listener of listeners) listener(match);
  if (!match) return;
  const { id, phase, seats, remaining_seconds: remaining } = match;
  write($("match-title"), match.map);
  write($("match-facts"), `Match ${id} · Fight ${match.round} · ${match.mode.split(".").pop()}`);
  write($("match-phase"), PHASES[phase]);
  mark($("match-phase"), { phase });
  write($("match-clock"), clock(remaining ?? match.elapsed_seconds));
  write($("match-clock-label"), remaining === null ? "played" : CLOCKS[phase]);
  write($("seat-count"), `${seats.length} of ${match.capacity}`);
  write($("match-wait"), waitingText(match));
  label($("add-bot"), `Add bot to match ${id}`);
  label($("start"), `Start match ${id}`);
  label($("end"), `End match ${id}`);
  $("add-bot").disabled = seats.length >= match.capacity;
  $("start").disabled = phase === "live" || isDraining;
  $("end").disabled = phase === "over";
  plot.show(match);
  showScore(match);
  showSeats(match);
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
$("add-bot").onclick = once(() => act(`Added a bot to match ${viewed}.`, "POST", `matches/${viewed}/bots`));
$("start").onclick = once(() => act(`Started match ${viewed}.`, "POST", `matches/${viewed}/start`));
$("end").onclick = once(async () => {
  const [id, round] = [viewed, viewedRound];
  if (!(await ask(`End match ${id}?`, `Fight ${round} ends now, as a draw.`, "End match"))) return;
  if (viewedRound !== round) return toast(`Not ended: fight ${round} of match ${id} is over already.`, true);
  await act(`Ended match ${id}.`, "POST", `matches/${id}/end`);
});
afterEachRestart(() => {
  if (picked !== null) drop("The server has restarted");
  showMatch(undefined);
});
