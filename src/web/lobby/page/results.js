// Recent results, the member's last one, and the leaderboard.

import { get } from "./api.js";
import { dateText, joined, modeName } from "./describe.js";
import { $, clock, make, mark, sync } from "./dom.js";
import { TEAM_COLOURS } from "./fighters.js";
import { on, onChange, store } from "./store.js";
import { onClick, showError } from "./widgets.js";

const PAGE_SIZE = 20;
const MONSTERS = -1;
// A result may be stored a moment after its match has closed.
const SECOND_LOOK_MS = 2000;

let results = [];
let listVersion = 0;
let hasAskedForLast = false;

const cells = (tag, values) => values.map((value) => make(tag, "", value));
const isOwn = (player) => !player.is_bot && player.name === store.state?.name;

// A stored result can name a side of which nobody had stayed to win.
const isDraw = ({ winner, players }) => winner !== MONSTERS && !players.some((player) => player.has_won);

function winnerText(result) {
  if (isDraw(result)) return "Draw";
  if (result.winner === MONSTERS) return "The monsters won";
  return `${result.players.filter((player) => player.has_won).map((player) => player.name).join(", ")} won`;
}

function outcomePill(result) {
  const own = result.players.find(isOwn);
  if (!own) return "";
  const text = own.has_won ? "Won" : own.has_left ? "Left" : isDraw(result) ? "Draw" : "Lost";
  const node = make("span", "pill", text);
  mark(node, { tone: { Won: "good", Lost: "bad" }[text] ?? "" });
  return node;
}

function playerRow(player) {
  const notes = joined([player.is_bot && "bot", player.has_left && "left"], ", ");
  const name = make("td", "wide", make("bdi", "", player.name), make("span", "quiet", notes && ` ${notes}`));
  const node = make("tr", isOwn(player) ? "own" : "", name, ...cells("td", [player.score, player.kills, player.deaths]));
  mark(node, { team: player.side % TEAM_COLOURS });
  return node;
}

function resultRow(result, isOpen) {
  const { mode, map, ended, seconds, reason } = result;
  const players = [...result.players].sort((a, b) => b.has_won - a.has_won || a.side - b.side || b.score - a.score);
  const summary = make("summary", "",
    make("span", "lines",
      make("b", "", joined([modeName(mode), map])),
      make("span", "", joined([winnerText(result), reason], ": ")),
      make("span", "quiet", joined([dateText(ended), `lasted ${clock(Math.round(seconds))}`]))),
    outcomePill(result));
  const heading = make("tr", "", make("th", "wide", "Player"), ...cells("th", ["Score", "Kills", "Deaths"]));
  const table = make("table", "", make("thead", "", heading), make("tbody", "", ...players.map(playerRow)));
  return { node: make("li", "result", Object.assign(make("details", "", summary, table), { open: isOpen })) };
}

function showResults(list, hasMore) {
  results = list;
  sync($("results"), results, (it) => it.id, (it) => resultRow(it, false));
  $("results-more").hidden = !hasMore;
}

// Fetches the page that follows `kept`.
async function loadResults(kept) {
  const version = ++listVersion;
  const query = joined([$("results-mine").checked && "mine=true", kept.length && `before=${kept.at(-1).id}`], "&");
  const page = await get(joined(["results", query], "?"));
  if (version === listVersion) showResults([...kept, ...page], page.length >= PAGE_SIZE);
}

async function loadLeaderboard() {
  const { top, own } = await get("leaderboard");
  const rows = own && !top.some((it) => it.name === own.name) ? [...top, own] : top;
  $("leaderboard-rows").replaceChildren(...rows.map(({ rank, name, won, played, kills, deaths }) =>
    make("tr", name === own?.name ? "own" : "",
      make("td", "", rank ?? "–"),
      make("td", "wide", make("bdi", "", name)),
      ...cells("td", [won, played, kills, deaths]))));
}

// Takes a list of one result, or of none.
function showLast(list) {
  sync($("last-result-body"), list, (it) => it.id, (it) => resultRow(it, true));
  $("last-result").hidden = list.length === 0;
}

function loadLast() {
  get("results?mine=true").then((own) => showLast(own.slice(0, 1)), () => {});
}

function loadTab() {
  if (store.tab === "results") Promise.all([loadResults([]), loadLeaderboard()]).catch(showError);
}

onChange(() => {
  if (!hasAskedForLast) loadLast();
  hasAskedForLast = true;
});
on("tab", loadTab);
on("match-ended", () => {
  loadLast();
  loadTab();
  setTimeout(() => store.state && loadLast(), SECOND_LOOK_MS);
});
on("signed-out", () => {
  hasAskedForLast = false;
  showLast([]);
  showResults([], false);
});
$("results-mine").onchange = () => loadResults([]).catch(showError);
onClick("results-older", () => loadResults(results));
