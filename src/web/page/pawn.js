// One figure on the plot: a seat's pawn or a monster, with its health if it fights.

import { make, mark, write } from "./dom.js";
import { coloursOf, fighterIn, healthBar, stateOf } from "./fighters.js";

export function figuresOf(match) {
  const colours = coloursOf(match);
  const seats = match.seats.map(({ id, name, control, location, yaw }) => ({
    key: `${match.id}/${id}`,
    seat: id,
    colour: colours.get(id),
    fighter: fighterIn(match, id),
    name, control, location, yaw,
  }));
  const monsters = (match.fight?.fighters ?? []).filter((it) => it.monster).map((fighter) => ({
    key: `${match.id}/monster/${fighter.id}`,
    colour: "monster",
    control: "monster",
    name: fighter.name,
    location: fighter.location,
    yaw: fighter.yaw,
    fighter,
  }));
  return [...seats, ...monsters];
}

// `place(node, location)` puts an element on the chart.
export function pawn(place) {
  const [nose, dot, tag] = [make("i", "nose"), make("i", "mark"), make("span", "tag clip")];
  const [bar, note] = [healthBar(), make("span", "note")];
  const node = make("div", "pawn", nose, dot, tag, bar.node, note);
  let turns = 0;
  const update = ({ name, colour, control, location, yaw, fighter, isOwn, isTarget }) => {
    place(node, location);
    // Turn the short way round.
    const turn = yaw / 65536 - turns;
    turns += turn - Math.round(turn);
    nose.style.rotate = `${turns}turn`;
    const [state, behaviour] = [stateOf(fighter), fighter?.monster?.behaviour ?? ""];
    mark(node, { team: colour, control, state, behaviour, fighter: fighter?.id ?? "" });
    mark(dot, { control });
    node.classList.toggle("own", isOwn);
    node.classList.toggle("target", isTarget);
    write(tag, name);
    write(note, state === "dead" ? "" : behaviour);
    bar.node.hidden = state === "absent" || state === "dead";
    if (fighter) bar.update(fighter);
  };
  return { node, update };
}
