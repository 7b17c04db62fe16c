// Draws the match that the member plays in the browser.

import { joined } from "./abilities.js";
import { modeName } from "./describe.js";
import { $, clock, make, mark, sync, write } from "./dom.js";
import { coloursOf, fighterIn, stateOf } from "./fighters.js";
import { Plot } from "./plot.js";
import { scoreCells, showScore } from "./score.js";

const MESSAGES_SHOWN = 5;

export const plot = new Plot($("plot"), { hasEffects: true });

function seatRow() {
  const [dot, label, cells] = [make("i", "mark"), make("bdi", "grow clip"), scoreCells()];
  const node = make("li", "", dot, label, cells.node);
  const update = ({ name, control, colour, fighter }) => {
    mark(node, { team: colour, state: stateOf(fighter) });
    mark(dot, { control });
    write(label, name);
    cells.node.hidden = !fighter;
    if (fighter) cells.update(fighter);
  };
  return { node, update };
}

export function showMatch(match) {
  write($("match-title"), joined([modeName(match.mode), match.map]));
  write($("match-phase"), match.phase);
  mark($("match-phase"), { phase: match.phase });
  write($("match-clock"), clock(Math.floor(match.remaining_seconds ?? match.elapsed_seconds)));
  plot.show(match);
  showScore(match);
  const colours = coloursOf(match);
  const seats = match.seats.map((it) => ({ ...it, colour: colours.get(it.id), fighter: fighterIn(match, it.id) }));
  sync($("seats"), seats, (it) => it.id, seatRow);
}

export function showMessages({ match, received }) {
  const lines = received.filter((it) => it.kind === "chat").slice(-MESSAGES_SHOWN);
  sync($("messages"), lines, (it) => `${match}/${it.number}/${it.text}`, (it) => ({ node: make("li", "", it.text) }));
}

function zoom(factor) {
  const [canGrow, canShrink] = plot.zoomBy(factor);
  $("zoom-in").disabled = !canGrow;
  $("zoom-out").disabled = !canShrink;
}

$("zoom-in").onclick = () => zoom(2);
$("zoom-out").onclick = () => zoom(0.5);
