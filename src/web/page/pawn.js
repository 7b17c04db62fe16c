// One figure on the plot: a seat's pawn or a monster, with its health if it fights.

import { make, mark, write } from "./dom.js";
import { ailmentsText, coloursOf, fighterIn, healthBar, stateOf } from "./fighters.js";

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

const TAG_HEIGHT = 17;
const MARK_RADIUS = 8;

const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

// Moves each name to a free spot beside its pawn, within `bounds` and clear of `obstacles`. One
// that has no room is hidden until the view is zoomed. `pawns` have `node`, `x` and `y`, in pixels.
export function arrangeTags(pawns, bounds, obstacles) {
  const taken = [...obstacles, ...pawns.map(({ x, y }) =>
    ({ left: x - MARK_RADIUS, right: x + MARK_RADIUS, top: y - MARK_RADIUS, bottom: y + MARK_RADIUS }))];
  const isFree = (box) =>
    box.top >= bounds.top && box.bottom <= bounds.bottom && !taken.some((it) => overlap(it, box));
  const rank = ({ node }) => node.matches(".own") * 2 + (node.dataset.control === "player");
  // All are measured before any is moved, so that the page is laid out once.
  const tags = pawns.map((it) => {
    const tag = it.node.querySelector(".tag");
    const above = it.node.querySelector(".bar").hidden ? -30 : -40;
    return { ...it, tag, above, width: tag.offsetWidth, below: tag.offsetTop };
  });
  for (const { tag, x, y, width, above, below } of tags.sort((a, b) => rank(b) - rank(a))) {
    const [aside, level] = [width / 2 + 16, -TAG_HEIGHT / 2];
    const spots = [
      [0, below], [0, above], [aside, level], [-aside, level], [0, below + TAG_HEIGHT], [0, above - TAG_HEIGHT],
    ];
    const box = spots.map(([across, down]) => {
      const left = Math.max(bounds.left, Math.min(bounds.right - width, x + across - width / 2));
      return { left, right: left + width, top: y + down, bottom: y + down + TAG_HEIGHT - 0.1 };
    }).find(isFree);
    tag.style.visibility = box ? "" : "hidden";
    if (!box) continue;
    taken.push(box);
    tag.style.translate = `${Math.round(box.left - x)}px ${Math.round(box.top - y - below)}px`;
  }
}

// `place(node, location)` puts an element on the chart.
export function pawn(place) {
  const [nose, dot, tag] = [make("i", "nose"), make("i", "mark"), make("span", "tag clip")];
  const [bar, note] = [healthBar(), make("span", "note")];
  const ailments = make("span", "ailments");
  const node = make("div", "pawn", nose, dot, tag, bar.node, note, ailments);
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
    write(ailments, fighter ? ailmentsText(fighter) : "");
    bar.node.hidden = state === "absent" || state === "dead";
    if (fighter) bar.update(fighter);
  };
  return { node, update };
}
