// The inspector's form that calls one of the chosen actor's functions on the clients.

import { $, make, onSubmit, sync, write } from "./dom.js";
import { parseValue, submit } from "./values.js";

let target = null;
let functions = [];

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
  $("call").hidden = functions.length === 0;
  $("call-none").hidden = functions.length > 0;
  write($("call-none"), actor ? "This actor has no function to call on a client." : "Choose an actor.");
  $("call-function").replaceChildren(...functions.map(({ name }) => new Option(name, name)));
  showParameters();
}

export function showSeats(seats) {
  const players = seats.filter((seat) => seat.connection !== null);
  const choices = [
    { id: "", label: "Everyone who sees it" },
    ...players.map(({ id, name }) => ({ id, label: `Seat ${id}: ${name}` })),
  ];
  sync($("call-seat"), choices, (it) => it.label, ({ id, label }) => ({ node: new Option(label, id) }));
}

onSubmit($("call"), () => {
  const [name, seat] = [$("call-function").value, $("call-seat").value];
  const texts = [...$("call-arguments").querySelectorAll("input")].map((input) => input.value);
  submit($("call-reply"), `Called ${name}.`, `matches/${target.match}/call`, {
    actor: target.actor,
    seat: seat === "" ? null : Number(seat),
    function: name,
    // The server takes null for zero, whatever the type.
    arguments: texts.map((text) => (text.trim() ? parseValue(text) : null)),
  });
});
$("call-function").onchange = showParameters;
