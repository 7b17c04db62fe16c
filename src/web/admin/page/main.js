// Polls the server, and says whether it is there.

import { afterEachCommand, afterEachRestart, findToken, get, hasToken, setRun, setToken } from "./api.js";
import { showChat } from "./chat.js";
import { showConnections } from "./connections.js";
import { $, copy, mark, onSubmit, size, toast, write } from "./dom.js";
import { showHealth } from "./health.js";
import "./inspector.js";
import { loadInvitations } from "./invitations.js";
import { picked, showMatch, showMatches } from "./matches.js";
import { loadMembers } from "./members.js";
import { showChecksums, showRecordings, showScriptErrors } from "./panels.js";
import { offerPlay } from "./play.js";
import { forgetMaps } from "./plot.js";
import "./reload.js";
import "./reserve.js";
import { showBans, showDepartures, showMutes } from "./restrictions.js";
import { trackButtons } from "./taps.js";

const FRAME_MS = 120;
const RETRY_MS = 1000;
const RECORDS_MS = 5000;
const LINKS = { live: "Connected", lost: "Offline", locked: "Locked" };

const due = { status: 0, records: 0 };
let bans = { addresses: "", details: [] };
let commandsGiven = 0;

function setLink(link) {
  mark(document.body, { link });
  write($("link"), LINKS[link]);
  $("lost").hidden = link !== "lost";
  $("gate").hidden = link !== "locked";
  $("main").inert = link !== "live";
  if (link !== "lost") $("main").hidden = link === "locked";
  if (link === "locked") write($("server-facts"), "Admin page");
}

function duration(seconds) {
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  if (hours >= 48) return `${Math.floor(hours / 24)} days`;
  return hours ? `${hours} h ${minutes} min` : minutes ? `${minutes} min` : `${seconds} s`;
}

function showSummary(status) {
  const seats = status.matches.flatMap((match) => match.seats);
  const count = (control) => seats.filter((seat) => seat.control === control).length;
  const sending = status.connections.reduce((sum, it) => sum + it.bytes_out_a_second, 0);
  const facts = [
    status.practice && "Practice game",
    `furyd ${status.version}`,
    `up ${duration(status.uptime_seconds)}`,
  ];
  write($("server-name"), status.name);
  write(document.querySelector("title"), `${status.name} · admin`);
  write($("server-facts"), facts.filter(Boolean).map((it) => it.replaceAll(" ", "\u00a0")).join(" · "));
  write($("count-matches"), status.matches.length);
  write($("count-players"), count("player"));
  write($("count-bots"), count("bot"));
  write($("count-traffic"), `${size(sending)}/s`);
}

function showJoinLine({ practice, walk_ins: isOpen, join_address: address, is_draining: isDraining }) {
  // The retail client cannot play the practice game, so its line would mislead.
  const [label, program] =
    practice ? ["Join with the headless client", "furyd client"] : ["Players run", "Fury.exe"];
  write($("join-label"), isDraining ? "Closed to newcomers" : isOpen ? label : "Reservations only");
  write($("join-line"), isOpen ? `${program} ${address}` : "Reserve a seat to get a player's line.");
  $("join-copy").hidden = !isOpen;
  $("reserve-practice").hidden = !practice;
}

function showStatus(status) {
  setRun(status.run);
  setLink("live");
  showHealth(status);
  showSummary(status);
  showJoinLine(status);
  $("invite").hidden = $("community").hidden = status.lobby === null;
  showScriptErrors(status.script_errors);
  offerPlay(status);
  showConnections(status);
  showMatches(status.matches, status.is_draining);
  showDepartures(status);
  showChat(status);
  showChecksums(status.checksums);
  showBans(bans.details);
  showMutes(status.mutes);
}

// What the status leaves out, as it seldom changes.
async function pollRecords(status) {
  due.records = performance.now() + RECORDS_MS;
  const details = status.bans.length ? await get("bans?details=true") : [];
  bans = { addresses: String(status.bans), details };
  trackButtons(() => showBans(details));
  const recordings = await get("recordings");
  trackButtons(() => showRecordings(recordings, status));
  // A database that cannot be read has its own banner, and is no lost server.
  if (status.lobby !== null) await Promise.allSettled([loadMembers(), loadInvitations()]);
}

async function pollStatus() {
  const commandsBefore = commandsGiven;
  const status = await get("status");
  // An answer from before a command would undo what the page has just shown of it.
  if (commandsGiven !== commandsBefore) return;
  trackButtons(() => showStatus(status));
  // The whole status grows with the server, so a big one is asked less often.
  const rows = status.connections.length + status.matches.length * 4;
  due.status = performance.now() + Math.min(3000, 400 + rows);
  if (performance.now() >= due.records || String(status.bans) !== bans.addresses) await pollRecords(status);
}

async function pollPicked() {
  try {
    const match = await get(`matches/${picked}`);
    if (match.id === picked) trackButtons(() => showMatch(match));
  } catch (error) {
    // It has closed, or the server has restarted. The status tells which.
    if (![404, 409].includes(error.status)) throw error;
    due.status = 0;
  }
}

// One request at a time, so a slow link gets fewer reports instead of a queue of them.
async function poll() {
  const began = performance.now();
  let pause = FRAME_MS;
  try {
    if (!hasToken()) setLink("locked");
    else if (document.hidden && due.status) pause = RETRY_MS / 4;
    else if (began >= due.status) await pollStatus();
    else if (picked !== null) await pollPicked();
  } catch (error) {
    due.status = due.records = 0;
    if (error.status === 401) {
      setToken(null);
      write($("gate-reason"), "The server did not accept that token.");
    } else {
      console.warn(error);
      setLink("lost");
      pause = RETRY_MS;
    }
  }
  setTimeout(poll, pause - (performance.now() - began));
}

afterEachCommand(() => {
  commandsGiven += 1;
  due.status = due.records = 0;
});
afterEachRestart(() => {
  forgetMaps();
  due.records = 0;
  // They ask or tell about seats and matches of the earlier run.
  for (const dialog of document.querySelectorAll("dialog[open]")) dialog.close();
  toast("The server has restarted.");
});
onSubmit($("gate"), () => {
  setToken($("gate-token").value.trim());
  $("gate").reset();
  write($("gate-reason"), "");
});
$("join-copy").onclick = () => copy($("join-line").textContent, $("join-copy"));

findToken();
poll();
