// The viewed match's seats, and whom it waits for.

import { act, commandButton, label } from "./commands.js";
import { kickedText, silenceOf } from "./connections.js";
import { $, make, mark, sync, teamName, toast, write } from "./dom.js";
import { coloursOf, fighterIn, hasTeams, stateOf } from "./fighters.js";
import { scoreCells } from "./score.js";
import { copyLine, expiryOf } from "./share.js";

const CONTROLS = { placeholder: "Placeholder", arriving: "Arriving", player: "Player", bot: "Bot" };
const REMOVALS = { placeholder: "Release", arriving: "Kick", player: "Kick", bot: "Remove" };
const MOST_NAMED = 4;

export function waitingText({ seats, waiting_for: ids, needs_opponent: needsOpponent }) {
  const awaited = seats.filter((seat) => ids.includes(seat.id));
  const parts = awaited.slice(0, MOST_NAMED).map(({ name, control }) =>
    `${name} (${control === "placeholder" ? "not connected" : "loading"})`);
  if (awaited.length > MOST_NAMED) parts.push(`${awaited.length - MOST_NAMED} more`);
  // One of the awaited may be that opponent.
  if (needsOpponent && parts.length === 0) parts.push("an opponent");
  return parts.length ? `Waiting for ${new Intl.ListFormat("en").format(parts)}.` : "";
}

// Not by score: a row that moved would put another player's Kick under the pointer.
export function showSeats(match) {
  const colours = coloursOf(match);
  const rows = match.seats
    .map((seat) => ({ ...seat, team: hasTeams(match) ? seat.team : null, colour: colours.get(seat.id), fighter: fighterIn(match, seat.id) }))
    .sort((a, b) => a.team - b.team || a.id - b.id);
  sync($("seats"), rows, (seat) => `${match.id}/${seat.id}`, (seat) => seatRow(match.id, seat));
}

function removedText(match, seat) {
  if (seat.control === "bot") return `Removed ${seat.name} from match ${match}.`;
  if (seat.control === "placeholder") return `Released the seat for ${seat.name} in match ${match}.`;
  return kickedText(seat.name, seat);
}

function seatRow(match, seat) {
  const [dot, name, facts] = [make("i", "mark"), make("bdi", "name"), make("span", "quiet")];
  const copy = commandButton(() => copyLine(match, seat, copy, toast), "copy");
  const remove = commandButton(
    () => act(removedText(match, seat), "DELETE", `matches/${match}/seats/${seat.id}`), "remove");
  const cells = scoreCells();
  const node = make("li", "", dot, make("span", "who grow", name, facts), cells.node, copy, remove);
  write(copy, "Copy line");
  const update = (latest) => {
    seat = latest;
    const { team, colour, control, fighter } = seat;
    const [isEmpty, silence] = [control === "placeholder", silenceOf(seat.connection)];
    mark(dot, { team: colour, control });
    mark(node, { state: stateOf(fighter) });
    cells.node.hidden = !fighter?.is_in_play;
    if (fighter) cells.update(fighter);
    write(name, seat.name);
    const notes = [silence?.text, seat.is_permanent && "from the config", expiryOf(seat)];
    const usual = cells.node.hidden ? [CONTROLS[control], team !== null && teamName(team)] : [];
    write(facts, [...usual, ...notes].filter(Boolean).join(" · "));
    facts.classList.toggle("poor", Boolean(silence?.isWorrying));
    copy.hidden = !isEmpty || !seat.has_key;
    label(copy, `Copy line for ${seat.name}`);
    remove.disabled = isEmpty && seat.is_permanent;
    label(remove, `${REMOVALS[control]} ${seat.name}`, REMOVALS[control]);
  };
  return { node, update };
}
