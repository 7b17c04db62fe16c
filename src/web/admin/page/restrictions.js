// Bans and mutes: their lists, and the commands that change them.

import { explain, get } from "./api.js";
import { act, commandButton, label, once } from "./commands.js";
import { $, countOf, dateText, make, mark, onSubmit, sync, toast, write } from "./dom.js";
import { memberPath } from "./members.js";
import { askTerms } from "./prompts.js";

const MOST_ROWS = 200;
const LOOPBACK_WARNING = " This is the server's own machine, from which every browser player " +
  "connects: all of them are shut out.";
// An IPv4 address or range, even a mistyped one, or anything with two colons.
const ADDRESS = /^\d+\.[\d.*:/-]*$|:.*:/;

let mutes = [];

const describe = ({ address, name }) => (name ? `${name} at ${address}` : address);

export const ipOf = ({ address }) => address.replace(/:\d+$/, "").replace(/^\[|(%.*)?\]$/g, "");

function coversLoopback(range) {
  const [address, bits] = range.replace(/^::ffff:(?=\d+\.)/i, "").split("/");
  if (address.includes(":")) return /^[0:]+1$/.test(address) || (/^[0:]+$/.test(address) && bits < 128);
  const spare = 8 - Math.min(8, bits ?? 32);
  return parseInt(address, 10) >> spare === 127 >> spare;
}

// A name on this range holds at every address.
const EVERYWHERE = "0.0.0.0/0";

// An IPv6 subscriber can choose from a whole /64.
const subscriberAt = (address) => (address?.includes(":") && !coversLoopback(address) ? `${address}/64` : address);

const playersNamed = (name) => get(`players?name=${encodeURIComponent(name)}`);

async function banAddress({ address, name }) {
  const text = `Everyone at ${address} is disconnected now, and kept out.${coversLoopback(address) ? LOOPBACK_WARNING : ""}`;
  const answer = await askTerms("Ban", describe({ address, name }), text);
  return answer && act(`Banned ${describe({ address, name })}.`, "POST", "bans", { address, name, ...answer.terms });
}

// Their address is offered too, as they could come back as a walk-in, unless all browser players share it.
async function banMember({ member, address, name }) {
  const text = "The member is out of queue, party and seat at once, and cannot use the lobby.";
  const option = address && !coversLoopback(address) ? `Also ban everyone at ${address}` : "";
  const answer = await askTerms("Ban", member, text, option);
  if (!answer) return false;
  const isDone = await act(`Banned ${member}. Lift that under Members.`, "PUT", `${memberPath(member)}/suspension`, answer.terms);
  if (!isDone || !answer.hasOption) return isDone;
  return act(`Banned ${member}, and everyone at ${address}.`, "POST", "bans", { address, name, ...answer.terms });
}

// An address that the host has typed comes without a name, and is taken as it is.
function banPlayer(found) {
  const player = found.name ? { ...found, address: subscriberAt(found.address) } : found;
  return player.member ? banMember(player) : banAddress(player);
}

// Takes someone who is connected or has just left.
export async function ban({ address, name }) {
  try {
    const found = name ? await playersNamed(name) : [];
    await banPlayer(found.find((player) => player.address === address) ?? { address, name });
  } catch (error) {
    toast(explain(error), true);
  }
}

// A member's character is muted wherever it plays from.
export async function mute(address, name) {
  const answer = await askTerms("Mute", name, "Nobody else gets their chat lines.");
  if (!answer) return;
  const found = await playersNamed(name).catch(() => []);
  const character = found.find((player) => player.address === address)?.character;
  const whom = character ? { address: EVERYWHERE, name: character } : { address, name };
  await act(`Muted ${name}.`, "POST", "mutes", { ...whom, ...answer.terms });
}

// Of that one entry. Without the query, all at the address would go.
const pathOf = (list, { address, name }) => `${list}/${address}?name=${encodeURIComponent(name ?? "")}`;

// Lifts only the player's own mute: a wider one holds others too.
export async function unmute(address, { id, name, avatar_id: avatar }) {
  const hasName = (entry) =>
    [address, EVERYWHERE].includes(entry.address) && entry.name?.toLowerCase() === name.toLowerCase();
  const own = mutes.find((entry) => (entry.avatar_id === undefined ? hasName(entry) : entry.avatar_id === avatar));
  const wider = `${name} is still muted, by a wider entry. Lift it under Mutes.`;
  if (!own) return toast(wider, true);
  const isMuted = async () => (await get("connections")).some((it) => it.id === id && it.is_muted);
  return act(async () => ((await isMuted()) ? wider : `Unmuted ${name}.`), "DELETE", pathOf("mutes", own));
}

function unban(entry) {
  const done = async () => {
    const isHeld = (await get("bans")).includes(entry.address);
    return `Lifted the ban on ${describe(entry)}.${isHeld ? " Another ban still holds for that address." : ""}`;
  };
  return act(done, "DELETE", pathOf("bans", entry));
}

// Who is meant by what the host typed: an address, or else a player or a member. Null if nobody.
async function targetOf(text) {
  if (ADDRESS.test(text)) return { address: text };
  const found = await playersNamed(text);
  const connected = found.filter((player) => player.is_connected);
  const named = connected.length ? connected : found;
  if (new Set(named.map((player) => player.member ?? player.address)).size === 1) return named[0];
  const who = named.length ? `Several players are named ${text}` : `No player or member is named ${text}`;
  toast(`${who}. Type an IP address, or a range such as 192.0.2.0/24.`, true);
  return null;
}

function row({ address, name, reason, until }, lift) {
  const facts = make("span", "quiet", until === null ? "No end" : `Until ${dateText(until)}`);
  if (reason) facts.append(" · ", make("bdi", "", reason));
  const who = make("span", "", ...(name ? [make("bdi", "name", name), " "] : []), make("code", "", address));
  return { node: make("li", "", make("span", "who grow", who, facts), lift) };
}

export function showBans(all) {
  // The field also searches a list that is too long to show.
  const wanted = all.length > MOST_ROWS ? $("ban-address").value.trim() : "";
  const shown = all.filter((it) => it.address.includes(wanted)).slice(0, MOST_ROWS);
  mark($("bans"), { empty: all.length ? "No ban is listed under that address." : "No address is banned." });
  write($("ban-count"), countOf(shown.length, all.length));
  sync($("bans"), shown, (it) => JSON.stringify(it), (it) => {
    const lift = commandButton(() => unban(it));
    label(lift, `Unban ${describe(it)}`, "Unban");
    return row(it, lift);
  });
}

export function showMutes(all) {
  mutes = all;
  const shown = all.slice(0, MOST_ROWS);
  write($("mute-count"), countOf(shown.length, all.length));
  sync($("mutes"), shown, (it) => JSON.stringify(it), (it) => {
    const whom = describe({ ...it, name: it.name ?? "everybody" });
    const lift = commandButton(() => act(`Lifted the mute on ${whom}.`, "DELETE", pathOf("mutes", it)));
    label(lift, `Unmute ${whom}`, "Unmute");
    return row(it, lift);
  });
}

export function showDepartures({ departures, connections, uptime_seconds: uptime }) {
  const isBack = ({ name, address }) => connections.some((other) => other.name === name && ipOf(other) === address);
  const gone = departures.filter((departure) => !isBack(departure)).reverse();
  sync($("departures"), gone, ({ name, address }) => `${address} ${name}`, ({ name, address }) => {
    const facts = make("span", "quiet");
    const banning = commandButton(() => ban({ address, name }), "danger");
    label(banning, `Ban ${name}, who has left`, "Ban");
    const update = ({ seconds }) => write(facts, `${address} · ${Math.floor((uptime - seconds) / 60)} min ago`);
    return { node: make("li", "", make("span", "who grow", make("bdi", "name", name), facts), banning), update };
  });
}

onSubmit($("ban"), once(async () => {
  const target = await targetOf($("ban-address").value.trim()).catch((error) => void toast(explain(error), true));
  if (target && await banPlayer(target)) $("ban").reset();
}));
