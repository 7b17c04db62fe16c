// A member's page: their figures and ratings. The list of results beside it shows their history.
// @ts-check

import { get, storedValue } from "./api.js";
import { modeName } from "./describe.js";
import { button, dateText, make, write } from "./dom.js";
import { element } from "./elements.js";
import { on, store } from "./store.js";
import { openTab } from "./tabs.js";
import { showError } from "./widgets.js";

/** @typedef {{ mode: string, rating: number, rank: number, won: number, played: number }} ModeRanking */

/** Whose page is open. Without a name, the results are everyone's. */
export const careerName = storedValue("sessionStorage", "member");

/** @param {string | null} name */
export function openCareer(name) {
  careerName.set(name);
  element("career").hidden = true;
  openTab("results");
  scrollTo(0, 0);
}

/**
 * @param {string} member
 * @param {string} text It may be the name of one of the member's characters.
 */
export const careerButton = (member, text = member) => button(make("bdi", "", text), () => openCareer(member), "name-link");

/** @param {ModeRanking} ranking */
const ratingRow = ({ mode, rating, rank, won, played }) =>
  make("tr", "", make("td", "wide", modeName(mode)), ...[rating, rank, won, played].map((value) => make("td", "", value)));

/** @param {string} wanted */
async function load(wanted) {
  const { name, joined, played, won, kills, deaths, ratings } = await get(`members/${encodeURIComponent(wanted)}`);
  if (wanted !== careerName.get()) return;
  write(element("career-name"), name);
  write(element("career-facts"),
    `Joined ${dateText(joined)}. In all matches: ${won} won of ${played}, ${kills} kills, ${deaths} deaths.`);
  element("career-ratings").replaceChildren(...ratings.map(ratingRow));
  element("career-table").hidden = ratings.length === 0;
  element("career-unrated").hidden = ratings.length > 0;
  element("career").hidden = false;
}

function refresh() {
  const name = careerName.get();
  if (!name || !store.state || store.tab !== "results") return;
  load(name).catch((error) => {
    // The member has been renamed or is gone. Any other failure has the page's banner.
    if (error.status !== 404) return;
    showError(error);
    openCareer(null);
  });
}

on("tab", refresh);
on("stale", refresh);
element("career-close").onclick = () => openCareer(null);
element("results-mine").onclick = () => openCareer(store.state.name);
