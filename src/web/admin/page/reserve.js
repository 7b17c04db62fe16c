// The dialog that reserves seats and hands out the lines that claim them.

import { explain, get, sendCommand } from "./api.js";
import { $, copyButton, make, onSubmit, teamName, toast, write } from "./dom.js";

// The server tells a key only once, so this tab keeps the lines, by "match/seat".
export const handedOut = new Map();

let onReserved = () => {};

export async function openReservation(match, then) {
  onReserved = then;
  let hosted;
  try {
    hosted = await get("maps");
  } catch (error) {
    return toast(explain(error), true);
  }
  const place = (label, keys) => new Option(label, JSON.stringify(keys));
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
  // No two seats may share an avatar, so it goes to the first.
  const party = (names.length ? names : [null]).map((name, index) => ({
    name,
    team: number("reserve-team"),
    avatar_id: index === 0 ? number("reserve-avatar") : null,
  }));
  return { party, ...JSON.parse($("reserve-where").value) };
}

function showLines({ match, seats }) {
  $("reserve-lines").replaceChildren(...seats.map(({ seat, name, command }) => {
    handedOut.set(`${match}/${seat}`, command);
    const line = make("div", "command", make("code", "", command), copyButton("Copy", () => command));
    return make("li", "", make("b", "clip", name), line);
  }));
  turnTo(`Reserved in match ${match}`, true);
  $("reserve-lines").querySelector("button").focus();
  onReserved(match);
}

onSubmit($("reserve-form"), async () => {
  $("reserve-submit").disabled = true;
  try {
    showLines(await sendCommand("POST", "reservations", requestBody()));
  } catch (error) {
    write($("reserve-error"), explain(error));
  }
  $("reserve-submit").disabled = false;
});

$("reserve-cancel").onclick = () => $("reserve").close();
