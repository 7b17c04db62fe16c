// The calls that the picked match's clients make, newest first.

import { explain, openStream } from "./api.js";
import { $, clock, make, write } from "./dom.js";
import { afterEachReport, picked } from "./matches.js";
import { showValue } from "./values.js";

const MOST_ROWS = 100;

let watching = null;
let listed = null;

function callRow({ seconds, name, actor, function: called, arguments: values }) {
  const list = Object.entries(values).map(([key, value]) => `${key}=${showValue(value)}`);
  return make("li", "",
    make("span", "quiet clip", `${clock(Math.floor(seconds))} · `, make("bdi", "", name), ` on #${actor}`),
    make("code", "", make("b", "", called), `(${list.join(", ")})`));
}

function showEvent(text) {
  const field = (name) =>
    text.split("\n").find((line) => line.startsWith(`${name}: `))?.slice(name.length + 2);
  const [kind, data] = [field("event"), JSON.parse(field("data") ?? "null")];
  const list = $("calls");
  if (kind === "call" && data.match === picked) list.prepend(callRow(data));
  if (kind === "lagged") list.prepend(make("li", "poor", `Missed ${data.missed} calls.`));
  if (list.children.length > MOST_ROWS) list.lastChild.remove();
}

async function read(signal) {
  const body = await openStream(`events?moves=${$("watch-moves").checked}`, signal);
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  write($("watch-state"), "Watching");
  let rest = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const events = (rest + chunk.value).split("\n\n");
    rest = events.pop();
    events.forEach(showEvent);
  }
}

export function stopWatching(reason = "") {
  watching?.abort();
  watching = null;
  write($("watch"), "Watch calls");
  write($("watch-state"), reason);
}

async function watch() {
  stopWatching();
  watching = new AbortController();
  const { signal } = watching;
  write($("watch"), "Stop watching");
  const reason = await read(signal).then(() => "The server ended the stream.", explain);
  if (!signal.aborted) stopWatching(reason);
}

afterEachReport((match) => {
  if (match?.id !== listed) $("calls").replaceChildren();
  listed = match?.id;
});
$("watch").onclick = () => (watching ? stopWatching() : watch());
$("watch-moves").onchange = () => watching && watch();
