// The ratings in one mode, from the top.
// @ts-check

import { get } from "./api.js";
import { careerButton } from "./career.js";
import { modeName } from "./describe.js";
import { make, sync } from "./dom.js";
import { element, select } from "./elements.js";
import { on, store } from "./store.js";
import { fillSelect } from "./widgets.js";

/** @typedef {{ rank: number, name: string, rating: number, won: number, played: number }} Ranking */

/** @param {Ranking} ranking */
function rankingRow({ rank, name, rating, won, played }) {
  const figures = [rating, won, played].map((value) => make("td", "", value));
  const cells = [make("td", "", rank), make("td", "wide", careerButton(name)), ...figures];
  return { node: make("tr", name === store.state?.name ? "own" : "", ...cells) };
}

async function load() {
  const list = select("leaderboard-mode");
  /** @type {{ plays: string | null }[]} */
  const arenas = store.catalog.arenas;
  const modes = [...new Set(arenas.flatMap((arena) => arena.plays ?? []))];
  const mode = modes.includes(list.value) ? list.value : (modes[0] ?? "");
  fillSelect(list, modes.map((value) => ({ value, label: modeName(value) })), mode);
  /** @type {{ top: Ranking[], own: Ranking | null }} */
  const { top, own } = await get(`leaderboard?mode=${encodeURIComponent(mode)}`);
  if (mode !== list.value) return;
  const rows = own && own.rank > top.length ? [...top, own] : top;
  sync(element("leaderboard-rows"), rows, JSON.stringify, rankingRow);
  element("leaderboard").hidden = rows.length === 0;
}

function refresh() {
  // The next refresh makes up for a failure.
  if (store.state && store.tab === "results") load().catch(() => {});
}

on("tab", refresh);
on("stale", refresh);
select("leaderboard-mode").onchange = refresh;
