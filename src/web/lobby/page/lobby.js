// Starts the page, and polls the state once a second.

import "./ability-picker.js";
import "./account.js";
import "./bag.js";
import "./characters.js";
import "./game.js";
import "./hotbar-editor.js";
import "./leaderboard.js";
import "./look.js";
import "./party.js";
import "./results.js";
import "./seat.js";
import "./tabs.js";
import { Refusal, secret, whenUnauthorized } from "./api.js";
import { ensureOwnSignIn } from "./device.js";
import { $, copy, mark, write } from "./dom.js";
import { joinPendingParty, openAddressBar } from "./links.js";
import { emit, loadAbout, loadLists, on, onChange, refresh, refreshQuietly, store, update } from "./store.js";
import { showWelcome, signOut } from "./welcome.js";

const POLL_MS = 1000;
// What another device or a late result can change is fetched again after this long.
const STALE_MS = 3000;

let wake = () => {};
let isConnected = false;
let wasInMatch = false;
let catalogVersion = null;
let freshAt = 0;

function showConnection(error) {
  isConnected = !error;
  mark(document.body, { link: error ? "lost" : "live" });
  write($("link"), error?.status === 403 ? "Shut out" : error ? "Offline" : "Online");
  if (error?.status === 403) update({ state: null });
  write($("lost-reason"), error instanceof Refusal ? error.message : "Lost the server.");
  $("lost").hidden = !error;
}

function showScreen() {
  const { about, state } = store;
  const name = about?.name ?? "Lobby";
  write($("server-name"), name);
  write($("member-name"), state ? `Signed in as ${state.name}` : "");
  // Seen from another browser tab, where people wait.
  document.title = state?.seat ? `In a match · ${name}` : name;
  $("main").hidden = !state;
  showWelcome();
}

async function poll() {
  // A server that was away may have come back with other settings.
  if (!isConnected) await loadAbout();
  if (!secret.get()) return;
  if (!store.state) await ensureOwnSignIn();
  if (!isConnected || !store.state) await loadLists();
  await refresh("state");
  if (!store.state) return;
  const { catalog_version: version } = store.state;
  if (catalogVersion !== null && version !== catalogVersion) await refresh("catalog");
  catalogVersion = version;
  await joinPendingParty();
  if (document.hidden || performance.now() < freshAt + STALE_MS) return;
  freshAt = performance.now();
  emit("stale");
}

async function keepPolling() {
  for (;;) {
    const bearer = secret.get();
    try {
      await poll();
      showConnection(null);
    } catch (error) {
      // A limit passes by itself, and a 401 has led to the welcome screen.
      if (error.status !== 401 && (error.status !== 429 || !store.state)) showConnection(error);
    }
    showScreen();
    if (bearer !== secret.get()) continue;
    await new Promise((resolve) => {
      wake = resolve;
      setTimeout(resolve, POLL_MS);
    });
  }
}

onChange(() => {
  showScreen();
  const isInMatch = store.state.party.state !== "no_server";
  const hasEnded = wasInMatch && !isInMatch;
  wasInMatch = isInMatch;
  if (hasEnded) emit("match-ended");
});
for (const event of ["match-ended", "stale"]) on(event, () => refreshQuietly("characters"));
on("signed-out", () => {
  wasInMatch = false;
  showScreen();
  wake();
});
whenUnauthorized(signOut);
for (const node of document.querySelectorAll("[data-copy]")) {
  node.onclick = () => copy($(node.dataset.copy).textContent, node);
}
addEventListener("hashchange", () => openAddressBar().then(showScreen));
openAddressBar().then(keepPolling);
