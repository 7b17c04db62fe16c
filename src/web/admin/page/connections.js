// The list of connections, and how each is doing.

import { act, commandButton, label } from "./commands.js";
import { $, button, countOf, make, mark, size, sync, write } from "./dom.js";
import { findMember } from "./members.js";
import { ban, ipOf, mute, unmute } from "./restrictions.js";

const MOST_ROWS = 50;
const POOR_PING_MS = 200;
const POOR_LOSS = 0.05;
const NOTABLE_SILENCE_SECONDS = 3;
const STAGES = {
  hello: "HELLO",
  loading: "Loading the map",
  joined: "Joined",
  possessed: "Has a pawn",
  walking: "Walking",
};

let byId = new Map();
let matches = [];
let hasLobby = false;

// Returns null unless the connection has been silent for long enough to mention.
export function silenceOf(id) {
  const { silent_seconds: seconds = 0, stage } = byId.get(id) ?? {};
  if (seconds < NOTABLE_SILENCE_SECONDS) return null;
  // A client sends nothing while it loads a map.
  const isWorrying = stage !== "loading";
  return { isWorrying, text: `${isWorrying ? "Silent" : "Loading, quiet"} for ${seconds} s` };
}

// Players in that match, or with null in any, who may no longer be there.
export const silentPlayers = (match) => [...byId.values()]
  .filter((it) => it.match !== null && it.match === (match ?? it.match) && silenceOf(it.id)?.isWorrying).length;

export const kickedText = (name, seat) =>
  `Kicked ${name}.${seat?.is_permanent ? " The seat is from the config, so it stays and its line still works." : ""}`;

const isAiling = (it) => Boolean(it.verdict || silenceOf(it.id)?.isWorrying);
const nameOf = (it) => it.name ?? `connection ${it.id}`;

export function showConnections(status) {
  const all = status.connections;
  [byId, matches] = [new Map(all.map((it) => [it.id, it])), status.matches];
  hasLobby = status.lobby !== null;
  const wanted = $("connection-filter").value.trim().toLowerCase();
  const found = all.filter((it) => `${it.name ?? ""} ${it.address}`.toLowerCase().includes(wanted));
  // Rows keep their order, unless that would cut off those in trouble.
  if (found.length > MOST_ROWS) found.sort((a, b) => isAiling(b) - isAiling(a));
  const shown = found.slice(0, MOST_ROWS);
  write($("connection-count"), countOf(shown.length, all.length));
  sync($("connections"), shown, (it) => `${status.run} ${it.id} ${it.address}`, connectionRow);
}

function buttonsOf(it) {
  const ip = ipOf(it);
  const seat = () => matches.find(({ id }) => id === it.match)?.seats.find(({ id }) => id === it.seat);
  const muting = commandButton(() => (it.is_muted ? unmute(ip, it) : mute(ip, it.name)), "mute");
  const kicking = commandButton(
    () => act(kickedText(nameOf(it), seat()), "POST", `connections/${it.id}/kick`), "kick");
  const banning = commandButton(() => ban({ address: ip, name: it.name }), "danger");
  const update = (latest) => {
    it = latest;
    const verb = it.is_muted ? "Unmute" : "Mute";
    // A mute without a name would silence everybody at the address.
    muting.disabled = it.name === null;
    label(muting, `${verb} ${nameOf(it)}`, verb);
    label(kicking, `Kick ${nameOf(it)}`, "Kick");
    label(banning, `Ban ${nameOf(it)} at ${ip}`, "Ban");
  };
  return { node: make("div", "inline end", muting, kicking, banning), update };
}

function connectionRow(first) {
  const [name, stage, diagnosis] = [make("b", "name"), make("span"), make("p", "diagnosis")];
  const steps = Object.keys(STAGES).map(() => make("i"));
  const cells = ["Match", "Ping", "Loss", "In", "Out"].map((heading) => {
    const cell = make("span");
    mark(cell, { label: heading });
    return cell;
  });
  const [match, ping, loss, inward, outward] = cells;
  const buttons = buttonsOf(first);
  const member = button("Find the member", () => findMember(name.textContent), "find-member");
  const node = make("li", "connection",
    make("div", "who", name, make("span", "quiet", `#${first.id} · ${first.address}`), member),
    make("div", "progress", stage, make("div", "steps", ...steps)),
    ...cells, buttons.node, diagnosis);
  const update = (it) => {
    const [reached, silence] = [Object.keys(STAGES).indexOf(it.stage), silenceOf(it.id)];
    steps.forEach((step, index) => step.classList.toggle("done", index <= reached));
    write(name, it.name ?? "No name yet");
    member.hidden = !hasLobby || it.avatar_id === null;
    write(stage, silence?.text ?? STAGES[it.stage]);
    write(match, it.match ?? "–");
    // Both were measured before the silence.
    write(ping, silence ? "–" : `${it.ping_ms} ms`);
    write(loss, silence ? "–" : `${(it.loss * 100).toFixed(1)}%`);
    write(inward, `${size(it.bytes_in_a_second)}/s`);
    write(outward, `${size(it.bytes_out_a_second)}/s`);
    write(diagnosis, it.verdict ? `This client ${it.verdict}.` : "");
    diagnosis.hidden = !it.verdict;
    node.classList.toggle("stalled", isAiling(it));
    stage.classList.toggle("poor", Boolean(silence?.isWorrying));
    ping.classList.toggle("poor", it.ping_ms >= POOR_PING_MS);
    loss.classList.toggle("poor", it.loss >= POOR_LOSS);
    buttons.update(it);
  };
  return { node, update };
}
