// Playing the practice game in the browser: taking the seat over, and steering its client.

import { sendCommand, storedValue } from "./api.js";
import { isUsable, itemText } from "./describe.js";
import { $, button, hideToast, sync, toast, write } from "./dom.js";
import { plot, showMatch, showMessages } from "./game-view.js";
import { Player } from "./player.js";
import { on, onChange, refreshQuietly, store } from "./store.js";
import { guarded, onClick, showError } from "./widgets.js";

const ITEM_DELAY_MS = 600;
// A client also ends when the map rotates or the match is over, which only a later poll tells.
const END_GRACE_MS = 3000;

// Null unless the member plays here. `launch` is the seat's, as it was when the client started.
let session = null;
// The `launch` of the seat that was last played in this browser. It outlasts a reload.
const lastLaunch = storedValue("localStorage", "launch");

const player = new Player({ plot, isInView: () => store.tab === "play", onFrame: showFrame, onEnd: handleEnd });

export const wasPlayedHere = (seat) => seat.launch === lastLaunch.get();

function showFrame(frame) {
  showMessages(frame);
  if (frame.status) showMatch(frame.status);
}

function itemButton([slot]) {
  const node = button("", guarded(() => {
    player.say(`/use ${slot}`);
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
  player.stop();
  session = next;
  show();
}

function handleEnd(reason) {
  const ended = session;
  write($("play-state"), "Disconnected…");
  setTimeout(() => {
    if (session !== ended) return;
    setSession(null);
    toast(`You are no longer playing here${reason ? `: ${reason}` : "."}`, true);
  }, END_GRACE_MS);
}

export async function playHere() {
  const started = { launch: store.state.seat.launch };
  lastLaunch.set(started.launch);
  hideToast();
  setSession(started);
  write($("play-state"), "Joining…");
  $("game").scrollIntoView();
  try {
    const frame = await sendCommand("POST", "play");
    if (session === started) player.start(frame);
  } catch (error) {
    if (session !== started) return;
    setSession(null);
    showError(error);
  }
}

onChange(() => {
  const { seat } = store.state;
  if (session && !seat) setSession(null);
  else if (session && seat.launch !== session.launch) playHere();
  else show();
});
on("signed-out", () => setSession(null));
onClick("play-here", playHere);
