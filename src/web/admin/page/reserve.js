// The dialog that reserves seats and hands out the lines that claim them.

import { explain, get, sendCommand } from "./api.js";
import { commandButton, label, once } from "./commands.js";
import { $, make, onSubmit, teamName, toast, write } from "./dom.js";
import { hasTeams } from "./fighters.js";
import { afterEachReport, pick, picked } from "./matches.js";
import { copyLine, expiryOf } from "./share.js";

// The match of the lines on show, and for each its seat and where to say how that stands.
let reserved = { match: null, lines: [] };

async function open() {
  const match = picked;
  let hosted;
  try {
    hosted = await get("maps");
  } catch (error) {
    return toast(explain(error), true);
  }
  const place = (text, keys) => new Option(text, JSON.stringify(keys));
  $("reserve-form").reset();
  $("reserve-where").replaceChildren(
    place("Wherever there is room", {}),
    ...(match === null ? [] : [place(`Match ${match}`, { match })]),
    ...hosted.map(({ map, mode }) => place(`${map} (${mode.split(".").pop()})`, { map, mode })),
  );
  const teams = Math.max(...hosted.map((it) => it.teams));
  $("reserve-team").replaceChildren(
    new Option("Any", ""),
    ...Array.from({ length: teams }, (_, team) => new Option(teamName(team), team)),
  );
  write($("reserve-error"), "");
  turnTo("Reserve a seat", false);
  $("reserve").showModal();
}

function turnTo(title, isDone) {
  write($("reserve-title"), title);
  $("reserve-form").hidden = isDone;
  $("reserve-done").hidden = !isDone;
}

function requestBody() {
  const number = (id) => ($(id).value === "" ? null : Number($(id).value));
  const names = $("reserve-names").value.split("\n").map((name) => name.trim()).filter(Boolean);
  // A group shares a team. Its number is new, as one in use would join the party to strangers.
  const isGroup = names.length > 1 && $("reserve-together").checked;
  const group = isGroup ? 1 + Math.floor(Math.random() * (2 ** 31 - 1)) : null;
  // No two seats may share an avatar, so it goes to the first.
  const party = (names.length ? names : [null]).map((name, index) => ({
    name,
    group,
    team: number("reserve-team"),
    avatar_id: index === 0 ? number("reserve-avatar") : null,
  }));
  return { party, ...JSON.parse($("reserve-where").value) };
}

function sayCopied(text, isError) {
  Object.assign($("reserve-reply"), { textContent: text, className: isError ? "reply error" : "reply" });
}

function showLines({ match, seats }) {
  reserved = { match, lines: [] };
  $("reserve-lines").replaceChildren(...seats.map(({ seat: id, name, command }) => {
    const facts = make("span", "quiet");
    const copy = commandButton(() => copyLine(match, { id, name }, copy, sayCopied));
    label(copy, `Copy line for ${name}`, "Copy");
    reserved.lines.push({ id, facts });
    return make("li", "",
      make("p", "", make("b", "", make("bdi", "", name)), " ", facts),
      make("div", "command", make("code", "", command), copy));
  }));
  sayCopied("");
  turnTo(`Reserved in match ${match}`, true);
  $("reserve-lines").querySelector("button").focus();
  pick(match);
}

afterEachReport((match) => {
  if (!$("reserve").open || (match && match.id !== reserved.match)) return;
  for (const { id, facts } of reserved.lines) {
    const seat = match?.seats.find((it) => it.id === id);
    const state = seat?.control === "placeholder" ? `the line ${expiryOf(seat) || "works"}` : "claimed";
    const team = seat && hasTeams(match) ? `${teamName(seat.team)} · ` : "";
    write(facts, seat ? team + state : "The seat is gone, and the line no longer works.");
  }
});

onSubmit($("reserve-form"), once(async () => {
  try {
    showLines(await sendCommand("POST", "reservations", requestBody()));
  } catch (error) {
    write($("reserve-error"), explain(error));
  }
}));
$("reserve-open").onclick = once(open);
$("reserve-cancel").onclick = () => $("reserve").close();
