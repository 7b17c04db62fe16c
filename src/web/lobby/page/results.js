// Recent results, of everyone or of one member, and the member's own last one.

import { joined } from "./abilities.js";
import { get } from "./api.js";
import { careerButton, careerName } from "./career.js";
import { modeName } from "./describe.js";
import { $, clock, dateText, make, mark, sync, write } from "./dom.js";
import { TEAM_COLOURS } from "./fighters.js";
import { on, store } from "./store.js";
import { onClick } from "./widgets.js";

const PAGE_SIZE = 20;
const MONSTERS = -1;

let results = [];
let listVersion = 0;

const cells = (tag, values) => values.map((value) => make(tag, "", value));
const isOwn = (player) => player.member === store.state?.name;
const changeText = ({ rating_change: change }) => (change === null ? "" : `${change < 0 ? "−" : "+"}${Math.abs(change)}`);

// A stored result can name a side of which nobody had stayed to win.
const isDraw = ({ winner, players }) => winner !== MONSTERS && !players.some((player) => player.has_won);

function winnerText(result) {
  if (isDraw(result)) return "Draw";
  if (result.winner === MONSTERS) return "The monsters won";
  return `${result.players.filter((player) => player.has_won).map((player) => player.name).join(", ")} won`;
}

// `member` is whose outcome it is. To leave is to lose, also where nobody has won.
function outcomePill(result, member) {
  const own = result.players.find((player) => player.member === member);
  if (!own) return "";
  const text = own.has_won ? "Won" : isDraw(result) && !own.has_left ? "Draw" : "Lost";
  const node = make("span", "pill", joined([text, changeText(own)], " "));
  mark(node, { tone: { Won: "good", Lost: "bad" }[text] ?? "" });
  return node;
}

// Teams stay together. Where each fights alone, the score decides.
function inOrder(players) {
  const sideScore = ({ side }) =>
    players.filter((other) => other.side === side).reduce((sum, other) => sum + other.score, 0);
  const hasSideWon = ({ side }) => players.some((other) => other.side === side && other.has_won);
  return [...players].sort((a, b) =>
    hasSideWon(b) - hasSideWon(a) || sideScore(b) - sideScore(a) || a.side - b.side || b.score - a.score);
}

function playerRow(player) {
  const notes = joined([player.is_bot && "bot", player.has_left && "left", changeText(player)], ", ");
  const who = player.member ? careerButton(player.member, player.name) : make("bdi", "", player.name);
  const name = make("td", "wide", who, make("span", "quiet", notes && ` ${notes}`));
  const node = make("tr", isOwn(player) ? "own" : "", name, ...cells("td", [player.score, player.kills, player.deaths]));
  mark(node, { team: player.side % TEAM_COLOURS });
  return node;
}

function resultRow(result, member, isOpen) {
  const { mode, map, ended, seconds, reason } = result;
  const players = inOrder(result.players);
  const summary = make("summary", "",
    make("span", "lines",
      make("b", "", joined([modeName(mode), map])),
      make("span", "", joined([winnerText(result), reason], ": ")),
      make("span", "quiet", joined([dateText(ended), `lasted ${clock(Math.round(seconds))}`, !result.is_rated && "not rated"]))),
    outcomePill(result, member));
  const heading = make("tr", "", make("th", "wide", "Player"), ...cells("th", ["Score", "Kills", "Deaths"]));
  const table = make("table", "", make("thead", "", heading), make("tbody", "", ...players.map(playerRow)));
  return { node: make("li", "result", Object.assign(make("details", "", summary, table), { open: isOpen })) };
}

// A row is made anew when a name in it has changed, or the outcome that it shows is another's.
function showList(node, list, member, isOpen) {
  const keyOf = ({ id, players }) => JSON.stringify([id, member, players.map((player) => player.member)]);
  sync(node, list, keyOf, (result) => resultRow(result, member, isOpen));
}

function showResults(list, hasMore) {
  results = list;
  write($("results-title"), careerName.get() ? "History" : "Recent results");
  showList($("results"), results, careerName.get() ?? store.state?.name, false);
  $("results-more").hidden = !hasMore;
}

// Fetches the page that follows `kept`.
async function loadResults(kept) {
  const version = ++listVersion;
  const member = careerName.get();
  const query = joined([member && `member=${encodeURIComponent(member)}`, kept.length && `before=${kept.at(-1).id}`], "&");
  const page = await get(joined(["results", query], "?"));
  if (version === listVersion) showResults([...kept, ...page], page.length >= PAGE_SIZE);
}

// Takes a list of one result, or of none.
function showLast(list) {
  showList($("last-result-body"), list, store.state?.name, true);
  $("last-result").hidden = list.length === 0;
}

// The next refresh makes up for a failure. Older pages that were asked for stay as they are.
function refresh() {
  if (!store.state) return;
  if (store.tab === "play") get("results?mine=true").then((own) => showLast(own.slice(0, 1)), () => {});
  if (store.tab === "results" && results.length <= PAGE_SIZE) loadResults([]).catch(() => {});
}

on("tab", () => {
  results = [];
  refresh();
});
on("match-ended", refresh);
on("stale", refresh);
on("signed-out", () => {
  showLast([]);
  showResults([], false);
});
onClick("results-older", () => loadResults(results));
