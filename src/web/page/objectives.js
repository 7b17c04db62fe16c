// What a mode is played for: its zones and carriables on the plot, and a line on who has what.
// @ts-check

import { make, mark, svg } from "./dom.js";
import { TEAM_COLOURS } from "./fighters.js";

/**
 * @typedef {[number, number, number]} Place
 * @typedef {{ name: string, location: Place, side: number | null, radius: number }} Zone
 * @typedef {{ name: string, location: Place, side: number | null, carrier: number | null }} Carriable
 */

/** @param {number | null} side */
const colourOf = (side) => (side === null || side < 0 ? "" : side % TEAM_COLOURS);

export function zoneMark() {
  const title = svg("title", {});
  const node = svg("circle", { class: "zone" });
  node.append(title);
  /** @param {Zone} zone */
  const update = ({ name, location: [x, y], side, radius }) => {
    title.textContent = name;
    mark(node, { team: colourOf(side) });
    node.setAttribute("cx", String(x));
    node.setAttribute("cy", String(y));
    node.setAttribute("r", String(radius));
  };
  return { node, update };
}

/** @param {(node: HTMLElement, location: Place) => void} place Puts an element on the chart. */
export function carriableMark(place) {
  const node = make("div", "entity", make("i", "carriable"));
  /** @param {Carriable} carriable */
  const update = ({ name, location, side, carrier }) => {
    node.title = name;
    node.classList.toggle("carried", carrier !== null);
    mark(node, { team: colourOf(side) });
    place(node, location);
  };
  return { node, update };
}

/** @param {{ carriables: Carriable[], fighters: { id: number, name: string }[] }} fight */
export function carriersText({ carriables, fighters }) {
  /** @param {Carriable} carriable */
  const describe = ({ name, carrier }) => {
    const holder = fighters.find((fighter) => fighter.id === carrier);
    return holder ? `${holder.name} has the ${name}` : `The ${name} is free`;
  };
  return carriables.map(describe).join(" · ");
}
