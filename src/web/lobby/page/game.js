// Playing the practice game in the browser: taking the seat over, and steering its client.

import { sendCommand } from "./api.js";
import { heading, listen } from "./controls.js";
import { isUsable, itemText } from "./describe.js";
import { $, button, sync, toast, write } from "./dom.js";
import { fighterIn, isAlive } from "./fighters.js";
import { InputLoop } from "./game-input.js";
import { plot, showMatch, showMessages } from "./game-view.js";
import { showHotbar, showReceived } from "./hotbar.js";
import { on, onChange, refreshQuietly, store } from "./store.js";
import { guarded, onClick, showError } from "./widgets.js";

const BAG_POLL_MS = 4000;
const ITEM_DELAY_MS = 600;
// A client also ends when the map rotates or the match is over, which only a later poll tells.
const END_GRACE_MS = 3000;

// Null unless the member plays here. `launch` is the seat's, as it was when the client started.
let session = null;
let view = null;
let targetId = null;

const isActive = () => Boolean(session?.input) && store.tab === "play";
const target = () => view?.status?.fight?.fighters.find((it) => it.id === targetId && isAlive(it));
const use = (slot) => session?.input?.send({ use: slot, target_id: target()?.id });

function showView(next) {
  showReceived(next, view === null);
  showMessages(next);
  view = next;
  const match = view.status;
  const aimedAt = target();
  targetId = aimedAt?.id ?? null;
  const aim = match?.fight ? `Target: ${aimedAt?.name ?? "nearest enemy"}` : "You are in the match.";
  write($("play-state"), view.state === "playing" ? aim : "Joining…");
  if (!match) return;
  plot.highlight(view.seat, targetId);
  showMatch(match);
  showHotbar(fighterIn(match, view.seat), use);
  if (heading().some(Boolean)) plot.scrollToOwn();
}

function aimAt(id) {
  const isOwn = view?.status && id === fighterIn(view.status, view.seat)?.id;
  targetId = isOwn || id === targetId ? null : id;
}

function itemButton([slot]) {
  const node = button("", guarded(() => {
    session?.input?.send({ say: `/use ${slot}` });
    setTimeout(() => refreshQuietly("characters"), ITEM_DELAY_MS);
  }));
  // A second finger makes no click while the first is on the pad.
  node.onpointerdown = (event) => void (event.isPrimary || node.click());
  const update = ([, { item, count }]) => {
    write(node, `${item} ×${count}`);
    node.title = itemText(item);
  };
  return { node, update };
}

function show() {
  $("game").hidden = !session;
  $("main").classList.toggle("playing", Boolean(session));
  $("play-here").hidden = Boolean(session) || !store.catalog?.browser_play;
  const bag = store.characters.find((it) => it.id === store.state?.character)?.bag ?? {};
  const usable = Object.entries(bag).filter(([, stack]) => isUsable(stack.item));
  sync($("usable-items"), usable, ([slot]) => slot, itemButton);
}

function setSession(next) {
  session?.input?.stop();
  [session, view, targetId] = [next, null, null];
  show();
}

function handleEnd(ended, reason) {
  ended.input = null;
  write($("play-state"), "Disconnected…");
  setTimeout(() => {
    if (session !== ended) return;
    setSession(null);
    toast(`You are no longer playing here${reason ? `: ${reason}` : "."}`, true);
  }, END_GRACE_MS);
}

async function start() {
  const started = { launch: store.state.seat.launch, input: null };
  setSession(started);
  write($("play-state"), "Joining…");
  $("game").scrollIntoView();
  try {
    await sendCommand("POST", "play");
    if (session !== started) return;
    started.input = new InputLoop({ onView: showView, onEnd: (reason) => handleEnd(started, reason) });
  } catch (error) {
    if (session !== started) return;
    setSession(null);
    showError(error);
  }
}

onChange(() => {
  const { seat } = store.state;
  if (session && !seat) setSession(null);
  else if (session && seat.launch !== session.launch) start();
  else show();
});
on("signed-out", () => setSession(null));
onClick("play-here", start);
listen({ isActive, onHeading: () => session?.input?.send(), onUse: use, onCancel: () => aimAt(null) });
// Not a click: a running fighter is gone from under the pointer before the button is up.
$("plot").onpointerdown = ({ clientX, clientY }) => {
  const id = plot.fighterNear(clientX, clientY);
  if (id !== null) aimAt(id);
};
setInterval(() => session && refreshQuietly("characters"), BAG_POLL_MS);
