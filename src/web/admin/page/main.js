// Polls the server, and says whether it is there.

import { afterEachCommand, findToken, get, hasToken, setToken } from "./api.js";
import { $, copy, mark, onSubmit, size, write } from "./dom.js";
import "./inspector.js";
import { pick, picked, showMatch, showMatches } from "./matches.js";
import {
  showBans, showChat, showChecksums, showConnections, showRecordings, showScriptErrors,
} from "./panels.js";
import { offerPlay } from "./play.js";
import { forgetMaps } from "./plot.js";
import { reload } from "./reload.js";
import { handedOut, openReservation } from "./reserve.js";

const FRAME_MS = 120;
const RETRY_MS = 1000;
const RECORDINGS_MS = 5000;
const LINKS = { live: "Connected", lost: "Offline", locked: "Locked" };

const due = { status: 0, recordings: 0 };
let uptime = 0;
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

function showJoinLine({ practice, walk_ins: isOpen, join_address: address }) {
  // The retail client cannot play the practice game, so its line would mislead.
  const [label, program] =
    practice ? ["Join with the headless client", "furyd client"] : ["Players run", "Fury.exe"];
  write($("join-label"), isOpen ? label : "Reservations only");
  write($("join-line"), isOpen ? `${program} ${address}` : "Reserve a seat to get a player's line.");
  $("join-copy").hidden = !isOpen;
  $("reserve-practice").hidden = !practice;
}

async function pollStatus() {
  const commandsBefore = commandsGiven;
  const status = await get("status");
  // An answer from before a command would undo what the page has just shown of it.
  if (commandsGiven !== commandsBefore) return;
  if (status.uptime_seconds < uptime) {
    // It has restarted, and its ids begin again.
    handedOut.clear();
    forgetMaps();
  }
  uptime = status.uptime_seconds;
  setLink("live");
  showSummary(status);
  showJoinLine(status);
  showScriptErrors(status.script_errors);
  offerPlay(status);
  showMatches(status.matches);
  showConnections(status.connections);
  showChat(status);
  showChecksums(status.checksums);
  showBans(status.bans);
  // The whole status grows with the server, so a big one is asked less often.
  const rows = status.connections.length + status.matches.length * 4;
  due.status = performance.now() + Math.min(3000, 400 + rows);
  if (performance.now() >= due.recordings) {
    due.recordings = performance.now() + RECORDINGS_MS;
    showRecordings(await get("recordings"), status.recording);
  }
}

async function pollPicked() {
  try {
    const match = await get(`matches/${picked}`);
    if (match.id === picked) showMatch(match);
  } catch (error) {
    if (error.status !== 404) throw error;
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
    due.status = due.recordings = 0;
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
  due.status = 0;
});
onSubmit($("gate"), () => {
  setToken($("gate-token").value.trim());
  $("gate").reset();
  write($("gate-reason"), "");
});
$("join-copy").onclick = () => copy($("join-line").textContent, $("join-copy"));
$("reload-open").onclick = () => reload(false);
$("reload-apply").onclick = () => reload(true);
$("reserve-open").onclick = () => openReservation(picked, pick);

findToken();
poll();
