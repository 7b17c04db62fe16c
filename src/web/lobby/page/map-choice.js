// The list of maps, grouped by mode, and what its entries mean to the server.
// @ts-check

import { arenaName, modeName } from "./describe.js";
import { make } from "./dom.js";
import { select } from "./elements.js";
import { store } from "./store.js";

/**
 * @typedef {{ id: string, map: string, mode: string, plays: string | null, teams: number, team_size: number }} Arena
 * @typedef {{ arena: string | null, mode: string | null }} MapChoice
 */

/** @type {Arena[] | null} */
let listed = null;

/** @param {MapChoice} choice */
const optionValue = ({ arena, mode }) => JSON.stringify({ arena, mode: arena ? null : mode });

/** @param {Arena} arena */
const modeOf = (arena) => arena.plays ?? arena.mode;

/**
 * @param {string} mode
 * @param {Arena[]} arenas
 */
function group(mode, arenas) {
  const title = modeName(mode);
  const byName = [...arenas].sort((a, b) => a.map.localeCompare(b.map, undefined, { numeric: true }));
  const maps = byName.map((arena) => new Option(`${title} · ${arenaName(arena)}`, optionValue({ arena: arena.id, mode })));
  const node = make("optgroup", "", new Option(`${title} · any map`, optionValue({ arena: null, mode })), ...maps);
  node.label = title;
  return node;
}

/** @param {MapChoice} choice */
export function showMapChoice(choice) {
  const list = select("arena");
  /** @type {Arena[]} */
  const arenas = store.catalog.arenas;
  if (arenas !== listed) {
    listed = arenas;
    const modes = [...new Set(arenas.map(modeOf))];
    const groups = modes.map((mode) => group(mode, arenas.filter((arena) => modeOf(arena) === mode)));
    list.replaceChildren(new Option("Any mode, any map", optionValue({ arena: null, mode: null })), ...groups);
  }
  if (list.value !== optionValue(choice)) list.value = optionValue(choice);
}

/** @returns {MapChoice} Any map, if the one that was chosen is not hosted any more. */
export const chosenMap = () => JSON.parse(select("arena").value || optionValue({ arena: null, mode: null }));
