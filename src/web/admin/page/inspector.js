// The picked match's actors, and one actor's properties. It asks for nothing while it is closed.

import { get, hasToken } from "./api.js";
import { showFunctions, showSeats } from "./call.js";
import { label, once } from "./commands.js";
import { $, button, countOf, make, mark, onSubmit, sync, write } from "./dom.js";
import { afterEachReport } from "./matches.js";
import { parseValue, showValue, submit } from "./values.js";
import { stopWatching } from "./watch.js";

const POLL_MS = 400;
const MOST_ROWS = 200;

let viewed = null;
let actors = [];
let chosen = null;
let types = {};
let isOpen = false;
let isPolling = false;

function describe({ kind, placed, owner }) {
  const seat = viewed.seats.find((it) => it.id === owner);
  return [placed, kind?.replace("_", " "), seat?.name].filter(Boolean).join(" · ");
}

function showActors() {
  const wanted = $("actor-filter").value.trim().toLowerCase();
  const found = actors.filter((it) =>
    `#${it.id} ${it.class} ${describe(it)}`.toLowerCase().includes(wanted));
  const shown = found.slice(0, MOST_ROWS);
  write($("actor-count"), countOf(shown.length, actors.length));
  sync($("actors"), shown, (actor) => actor.id, ({ id, class: path }) => {
    const facts = make("span", "quiet clip");
    const choice = button(make("span", "quiet", `#${id}`), () => choose(id));
    choice.append(make("span", "grow", make("span", "clip", path.split(".").pop()), facts));
    mark(choice, { actor: id });
    const update = (actor) => {
      choice.setAttribute("aria-pressed", id === chosen);
      write(facts, describe(actor));
    };
    return { node: make("li", "", choice), update };
  });
}

function propertyRow({ name, type }) {
  const [shown, origin] = [make("code", "value"), make("span", "quiet")];
  const choice = button(make("span", "name", make("span", "clip", name), origin), () => {
    $("set-field").value = name;
    $("set-value").value = shown.textContent;
    write($("set-type"), type);
    write($("set-reply"), "");
    $("set-value").focus();
    $("set-value").select();
  });
  choice.append(shown, Object.assign(make("code", "quiet clip", type), { title: type }));
  mark(choice, { property: name });
  const update = ({ value, source }) => {
    write(shown, showValue(value));
    write(origin, source === "sent" ? "" : source);
    mark(choice, { source });
  };
  return { node: make("li", "", choice), update };
}

// With null, `absence` stands in place of the properties.
function showActor(actor, absence = "") {
  const sourceOf = (name) =>
    (actor.overridden.includes(name) ? "overridden" : actor.sent.includes(name) ? "sent" : "default");
  const rows = Object.entries(actor?.properties ?? {}).map(([name, value]) =>
    ({ name, value, type: actor.types[name], source: sourceOf(name) }));
  write($("actor-title"), actor ? `#${actor.id} ${actor.class}` : "Properties");
  mark($("properties"), { empty: absence });
  sync($("properties"), rows, (row) => row.name, propertyRow);
  types = actor?.types ?? {};
  $("set").hidden = !actor;
  if (actor) label($("set-submit"), `Set on actor #${actor.id}`);
  showFunctions(viewed?.id, actor);
}

function choose(id, absence = id === null ? "Choose an actor." : "Loading…") {
  chosen = id;
  $("set").reset();
  write($("set-type"), "");
  write($("set-reply"), "");
  showActor(null, absence);
  showActors();
}

async function refresh() {
  const [match, id] = [viewed.id, chosen];
  const isCurrent = () => match === viewed?.id && id === chosen;
  const all = await get(`matches/${match}/actors`);
  if (!isCurrent()) return;
  actors = all;
  showActors();
  if (id === null) return;
  if (!all.some((it) => it.id === id)) return choose(null, `Actor #${id} has been destroyed.`);
  const actor = await get(`matches/${match}/actors/${id}`);
  if (isCurrent()) showActor(actor);
}

async function poll() {
  isPolling = isOpen;
  if (!isOpen) return;
  // The main poll reports a lost server or match, and the next list shows a destroyed actor.
  if (viewed && hasToken() && !document.hidden) await refresh().catch(console.warn);
  setTimeout(poll, POLL_MS);
}

function setOpen(wanted) {
  isOpen = wanted;
  $("inspector-body").hidden = !isOpen;
  $("inspector-toggle").setAttribute("aria-expanded", isOpen);
  write($("inspector-toggle"), isOpen ? "Close" : "Open");
  if (!isOpen) stopWatching();
  else if (!isPolling) poll();
}

afterEachReport((match) => {
  const isAnother = match?.id !== viewed?.id;
  viewed = match;
  $("inspector").hidden = !match;
  if (isOpen || isAnother) showSeats(match?.seats ?? [], isAnother);
  if (!isAnother) return;
  actors = [];
  choose(null);
  if (match) write($("inspector-facts"), `Match ${match.id}`);
  else setOpen(false);
});
onSubmit($("set"), once(() => {
  const [field, text] = [$("set-field").value.trim(), $("set-value").value];
  return submit($("set-reply"), `Set ${field} on actor #${chosen}.`, `matches/${viewed.id}/set`, () =>
    ({ actor: chosen, field, value: parseValue(text, field, types[field]) }));
}));
$("set-field").oninput = () => write($("set-type"), "");
$("actor-filter").oninput = showActors;
$("inspector-toggle").onclick = () => setOpen(!isOpen);
