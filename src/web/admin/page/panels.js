// The lists around the plot: connections, chat, recordings, checksums and bans.

import { downloadLink } from "./api.js";
import { $, act, ask, button, clock, countOf, make, mark, onSubmit, size, sync, write } from "./dom.js";
import { picked } from "./matches.js";

const MOST_CONNECTIONS = 50;
const MOST_ROWS = 200;
const POOR_PING_MS = 200;
const POOR_LOSS = 0.05;
const STAGES = {
  hello: "HELLO",
  loading: "Loading the map",
  joined: "Joined",
  possessed: "Has a pawn",
  walking: "Walking",
};

export function showConnections(all) {
  const wanted = $("connection-filter").value.trim().toLowerCase();
  const found = all.filter((it) => `${it.name ?? ""} ${it.address}`.toLowerCase().includes(wanted));
  // Those that are stuck come first, so that they are never cut off.
  found.sort((a, b) => Boolean(b.verdict) - Boolean(a.verdict));
  const shown = found.slice(0, MOST_CONNECTIONS);
  write($("connection-count"), countOf(shown.length, all.length));
  sync($("connections"), shown, (it) => `${it.id} ${it.address}`, connectionRow);
}

function connectionRow({ id, address }) {
  const ip = address.replace(/:\d+$/, "").replace(/^\[|(%.*)?\]$/g, "");
  const [name, stage, diagnosis] = [make("b", "clip"), make("span"), make("p", "diagnosis")];
  const steps = Object.keys(STAGES).map(() => make("i"));
  const cells = ["Match", "Ping", "Loss", "In", "Out"].map((label) => {
    const cell = make("span");
    mark(cell, { label });
    return cell;
  });
  const [match, ping, loss, inward, outward] = cells;
  const kick = button("Kick", () => act("Kicked.", "POST", `connections/${id}/kick`), "kick");
  const node = make("li", "connection",
    make("div", "who", name, make("span", "quiet clip", `#${id} · ${address}`)),
    make("div", "progress", stage, make("div", "steps", ...steps)),
    ...cells,
    make("div", "inline end", kick, button("Ban", () => ban(ip), "danger")),
    diagnosis);
  const update = (it) => {
    const reached = Object.keys(STAGES).indexOf(it.stage);
    steps.forEach((step, index) => step.classList.toggle("done", index <= reached));
    write(name, it.name ?? "No name yet");
    write(stage, STAGES[it.stage]);
    write(match, it.match ?? "–");
    write(ping, `${it.ping_ms} ms`);
    write(loss, `${(it.loss * 100).toFixed(1)}%`);
    write(inward, `${size(it.bytes_in_a_second)}/s`);
    write(outward, `${size(it.bytes_out_a_second)}/s`);
    write(diagnosis, it.verdict ? `This client ${it.verdict}.` : "");
    diagnosis.hidden = !it.verdict;
    node.classList.toggle("stalled", Boolean(it.verdict));
    ping.classList.toggle("poor", it.ping_ms >= POOR_PING_MS);
    loss.classList.toggle("poor", it.loss >= POOR_LOSS);
  };
  return { node, update };
}

async function ban(address) {
  const text = "Everyone at that address is disconnected now, and kept out until you lift the ban.";
  return (await ask(`Ban ${address}?`, text, "Ban")) &&
    act(`Banned ${address}.`, "POST", "bans", { address });
}

const chatScope = () => ($("chat-scope").value === "one" ? picked : null);

export function showChat({ chat, uptime_seconds: uptime }) {
  const list = $("chat");
  const isAtEnd = list.scrollHeight - list.scrollTop - list.clientHeight < 24;
  const repeats = new Map();
  // Lines have no id, and the same words can come twice in a second.
  const keyed = chat.filter((line) => line.match === (chatScope() ?? line.match)).map((line) => {
    const words = JSON.stringify(line);
    repeats.set(words, (repeats.get(words) ?? 0) + 1);
    return { ...line, key: words + repeats.get(words) };
  });
  sync(list, keyed, (line) => line.key, ({ match, seconds, speaker, is_from_rules: isFromRules, text, team }) => {
    const when = new Date(Date.now() - (uptime - seconds) * 1000);
    const node = make("li", speaker === null ? "host" : "",
      make("span", "quiet", clock(when.getHours() * 60 + when.getMinutes())),
      make("span", "grow", make("b", "", speaker ?? (isFromRules ? "Rules" : "Host")), make("bdi", "", text)),
      make("span", "quiet", `${team ? "team, " : ""}match ${match}`));
    return { node };
  });
  if (isAtEnd) list.scrollTop = list.scrollHeight;
}

export function showScriptErrors(errors) {
  $("script-errors").hidden = errors.length === 0;
  sync($("script-error-list"), errors, (error) => JSON.stringify(error), (error) => {
    const node = make("li", "",
      make("code", "", make("b", "", `${error.file}:${error.line}:`), ` ${error.message}`),
      error.is_switched_off ? make("span", "pill", "Switched off") : "",
      make("span", "quiet", `first in match ${error.match}`));
    return { node };
  });
}

export function showRecordings(all, isRecording) {
  const empty = isRecording ? "Nothing is recorded yet." : "Start the server with --record DIR to record matches.";
  const shown = all.slice(0, MOST_ROWS);
  mark($("recordings"), { empty });
  write($("recording-count"), countOf(shown.length, all.length));
  sync($("recordings"), shown, (file) => file.name, ({ name }) => {
    const link = Object.assign(make("a", "grow", `↓\u00a0${name}`), { download: name });
    const bytes = make("span", "quiet");
    const update = (file) => {
      link.href = downloadLink(name);
      write(bytes, size(file.bytes));
    };
    return { node: make("li", "", link, bytes), update };
  });
}

export function showChecksums(files) {
  sync($("checksums"), Object.entries(files), ([file]) => file, ([file]) => {
    const values = make("code", "seen");
    const update = ([, seen]) => {
      write(values, seen.map(({ checksum, count }) => `${checksum} (${count}×)`).join("\n"));
      values.classList.toggle("poor", seen.length > 1);
    };
    const name = Object.assign(make("span", "grow clip", file), { title: file });
    return { node: make("li", "", name, values), update };
  });
}

export function showBans(all) {
  const shown = all.filter((it) => it.includes($("ban-address").value.trim())).slice(0, MOST_ROWS);
  mark($("bans"), { empty: all.length ? "That address is not banned." : "Nobody is banned." });
  write($("ban-count"), countOf(shown.length, all.length));
  sync($("bans"), shown, (address) => address, (address) => {
    const lift = () => act(`Lifted the ban on ${address}.`, "DELETE", `bans/${address}`);
    return { node: make("li", "", make("code", "grow clip", address), button("Unban", lift)) };
  });
}

onSubmit($("ban"), async () => {
  if (await ban($("ban-address").value.trim())) $("ban").reset();
});

onSubmit($("announce"), async () => {
  const body = { text: $("announce-text").value, match: chatScope() };
  if (await act("Announced.", "POST", "announcements", body)) $("announce").reset();
});
