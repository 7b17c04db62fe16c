// The host's own seat in the practice game: taking it, steering its client, and leaving.

import { afterEachRestart, explain, get, post, sendCommand, stored } from "./api.js";
import { act, label, once } from "./commands.js";
import { heading, listen } from "./controls.js";
import { $, button, make, toast, write } from "./dom.js";
import { fighterIn, isAlive } from "./fighters.js";
import { showHotbar, showReceived } from "./hotbar.js";
import { afterEachReport, pick, plot } from "./matches.js";

// Well within the second that the server keeps a heading for.
const REPEAT_MS = 200;

// What /api/play last said, or null without a seat.
let view = null;
let viewed = null;
let targetId = null;
let isPractice = false;
let unsent = null;
let isSending = false;
let repeatTimer;
// Only a tab that had a seat asks after it, as the browser logs each 404 as an error.
let mayHaveSeat = Boolean(stored((storage) => storage.getItem("seat")));

const isHere = () => view !== null && view.match === viewed?.id;
const isWalking = () => isHere() && heading().some(Boolean);
const target = () =>
  (isHere() ? viewed.fight?.fighters.find((it) => it.id === targetId && isAlive(it)) : undefined);

function show() {
  const aimedAt = target();
  targetId = aimedAt?.id ?? null;
  plot.highlight(isHere() ? view.seat : null, targetId);
  $("main").classList.toggle("playing", isHere());
  $("take-seat").hidden = $("play-open").hidden = $("play-first").hidden = !isPractice || view !== null;
  if (viewed) label($("take-seat"), `Take a seat in match ${viewed.id}`);
  if (view) label($("leave"), `Leave match ${view.match}`);
  $("play-return").hidden = view === null || isHere();
  const wasHidden = $("play").hidden;
  $("play").hidden = $("pad").hidden = !isHere();
  if (!isHere()) return;
  const aim = viewed.fight ? `Target: ${aimedAt?.name ?? "nearest enemy"}` : "You have a seat.";
  write($("play-state"), view.state === "playing" ? aim : "Joining…");
  showHotbar(fighterIn(viewed, view.seat), use);
  if (wasHidden) $("play").scrollIntoView({ block: "nearest" });
  if (isWalking()) plot.scrollToOwn();
}

function setSeat(next) {
  [view, targetId, unsent] = [next, null, null];
  stored((storage) => (next ? storage.setItem("seat", "taken") : storage.removeItem("seat")));
  clearInterval(repeatTimer);
  showReceived(next ?? { received: [] }, true);
  if (next) {
    pick(next.match);
    // An empty input fetches the view, and keeps the seat.
    repeatTimer = setInterval(() => input(isWalking() ? { heading: heading() } : {}), REPEAT_MS);
  }
  show();
}

function lose(reason) {
  setSeat(null);
  toast(`You have lost your seat${reason ? `: ${reason}` : "."}`, true);
}

// One request at a time, so that an older heading never overtakes the stop.
async function input(more) {
  unsent = { ...unsent, ...more };
  if (isSending) return;
  isSending = true;
  while (unsent && view) {
    const [body, before] = [unsent, view];
    unsent = null;
    try {
      const reply = await post("play/input", body);
      if (view !== before) continue;
      view = reply;
      if (reply.state === "ended") lose(reply.error);
      else showReceived(reply, false);
    } catch (error) {
      // A server that does not answer has its own banner, and the seat may outlast the gap.
      if (view === before && [401, 404].includes(error.status)) lose();
      else if (error.status === 400) toast(explain(error), true);
    }
  }
  isSending = false;
}

function use(slot) {
  input({ use: slot, target_id: target()?.id });
}

function aimAt(id) {
  const isOwn = id === fighterIn(viewed, view.seat)?.id;
  targetId = isOwn || id === targetId ? null : id;
  show();
}

async function findSeat() {
  const found = await get("play").catch(() => null);
  setSeat(found?.state === "ended" ? null : found);
}

const join = once(async (where) => {
  try {
    setSeat(await sendCommand("POST", "play", where));
  } catch (error) {
    // There is one seat for the host, and another tab may have taken it.
    if (error.status === 409) await findSeat();
    if (!view) toast(explain(error), true);
    else toast(`You already have a seat, in match ${view.match}.`);
  }
});

async function chooseMode() {
  try {
    $("play-modes").replaceChildren(...(await get("maps")).map(({ map, mode }) => {
      const choice = button(make("b", "", mode.split(".").pop()), () => {
        $("play-choice").close();
        join({ map, mode });
      });
      choice.append(make("span", "quiet clip", map));
      return make("li", "", choice);
    }));
    $("play-choice").showModal();
  } catch (error) {
    toast(explain(error), true);
  }
}

export function offerPlay(status) {
  isPractice = status.practice;
  if (isPractice && mayHaveSeat) findSeat();
  mayHaveSeat = false;
}

afterEachReport((match) => {
  viewed = match;
  show();
});
afterEachRestart(() => setSeat(null));
listen({
  isActive: isHere,
  onHeading: () => view && input({ heading: heading() }),
  onUse: use,
  onCancel: () => aimAt(null),
});
// Not a click: a running fighter is gone from under the pointer before the button is up.
$("plot").onpointerdown = ({ clientX, clientY }) => {
  const id = isHere() ? plot.fighterNear(clientX, clientY) : null;
  if (id !== null) aimAt(id);
};
$("take-seat").onclick = () => join({ match: viewed.id });
$("play-open").onclick = $("play-first").onclick = chooseMode;
$("play-return").onclick = () => pick(view.match);
$("leave").onclick = () => {
  const { match } = view;
  setSeat(null);
  act(`You have left match ${match}.`, "DELETE", "play");
};
