// The inspector's form that calls one of the chosen actor's functions on the clients.

import { label, once } from "./commands.js";
import { $, make, onSubmit, sync, write } from "./dom.js";
import { parseValue, submit } from "./values.js";

let target = null;
let functions = [];
let players = [];

function showParameters() {
  const { parameters = {} } = functions.find((it) => it.name === $("call-function").value) ?? {};
  $("call-arguments").replaceChildren(...Object.entries(parameters).map(([name, type]) => {
    const options = { name, placeholder: type, title: type, autocomplete: "off", spellcheck: false };
    return make("label", "", make("span", "clip", name), Object.assign(make("input"), options));
  }));
  write($("call-reply"), "");
}

// An actor's functions never change, so what has been typed survives each report.
export function showFunctions(match, actor) {
  if (actor && actor.id === target?.actor) return;
  target = actor && { match, actor: actor.id };
  functions = actor?.functions.filter((it) => it.to !== "Server") ?? [];
  if (actor) label($("call-submit"), `Call on actor #${actor.id}`);
  $("call").hidden = functions.length === 0;
  $("call-none").hidden = functions.length > 0;
  write($("call-none"), actor ? "This actor has no function to call on a client." : "Choose an actor.");
  $("call-function").replaceChildren(...functions.map(({ name }) => new Option(name, name)));
  showParameters();
}

export function showSeats(seats, isAnotherMatch) {
  if (isAnotherMatch) $("call-seat").value = "";
  players = seats.filter((seat) => seat.connection !== null);
  const choices = [
    { id: "", text: "Everyone who sees it" },
    ...players.map(({ id, name }) => ({ id: String(id), text: `Seat ${id}: ${name}` })),
  ];
  // Without its option the choice would fall back to everyone.
  const chosen = $("call-seat").value;
  if (!choices.some(({ id }) => id === chosen)) choices.push({ id: chosen, text: `Seat ${chosen} (has left)` });
  sync($("call-seat"), choices, (it) => it.id, ({ id }) => {
    const node = new Option("", id);
    return { node, update: ({ text }) => write(node, text) };
  });
  $("call-seat").value = chosen;
}

onSubmit($("call"), once(async () => {
  const name = $("call-function").value;
  const seat = $("call-seat").value === "" ? null : Number($("call-seat").value);
  const receiver = players.find(({ id }) => seat === null || id === seat);
  if (!receiver) {
    const why = seat === null ? "no player is in this match" : `the player in seat ${seat} has left`;
    Object.assign($("call-reply"), { className: "reply error", textContent: `Not called: ${why}.` });
    return;
  }
  const done = `Called ${name} on actor #${target.actor} for ${seat === null ? "everyone who sees it" : receiver.name}.`;
  await submit($("call-reply"), done, `matches/${target.match}/call`, () => ({
    actor: target.actor,
    seat,
    function: name,
    // The server takes null for zero, whatever the type.
    arguments: [...$("call-arguments").querySelectorAll("input")].map((input) =>
      (input.value.trim() ? parseValue(input.value, input.name, input.title) : null)),
  }));
}));
$("call-function").onchange = showParameters;
