// Bans and mutes: their lists, and the commands that change them.

import { explain, get } from "./api.js";
import { act, commandButton, label, once } from "./commands.js";
import { $, ask, countOf, make, mark, onSubmit, sync, toast, write } from "./dom.js";

const MOST_ROWS = 200;
const LOOPBACK_WARNING = " This is the server's own machine, from which every browser player " +
  "connects: all of them are shut out.";

let mutes = [];

const describe = ({ address, name }) => (name ? `${name} at ${address}` : address);

export const ipOf = ({ address }) => address.replace(/:\d+$/, "").replace(/^\[|(%.*)?\]$/g, "");

function coversLoopback(range) {
  const [address, bits] = range.replace(/^::ffff:(?=\d+\.)/i, "").split("/");
  if (address.includes(":")) return /^[0:]+1$/.test(address) || (/^[0:]+$/.test(address) && bits < 128);
  const spare = 8 - Math.min(8, bits ?? 32);
  return parseInt(address, 10) >> spare === 127 >> spare;
}

export async function ban(body) {
  const text = `Everyone at ${body.address} is disconnected now, and kept out until ` +
    `${body.seconds ? "the ban ends" : "you lift the ban"}.${coversLoopback(body.address) ? LOOPBACK_WARNING : ""}`;
  return (await ask(`Ban ${describe(body)}?`, text, "Ban")) &&
    act(`Banned ${describe(body)}.`, "POST", "bans", body);
}

export const mute = (address, name) => act(`Muted ${name}.`, "POST", "mutes", { address, name });

// Of that one entry. Without the query, all at the address would go.
const pathOf = (list, { address, name }) => `${list}/${address}?name=${encodeURIComponent(name ?? "")}`;

// Lifts only the player's own mute: a wider one holds others too.
export async function unmute(address, { id, name }) {
  const own = mutes.find((it) => it.address === address && it.name?.toLowerCase() === name.toLowerCase());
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

// Who is meant by what the host typed: a connected player, or else an address. Null if neither.
async function targetOf(text) {
  const named = (await get("connections")).filter((it) => it.name?.toLowerCase() === text.toLowerCase());
  if (named.length === 1) return { address: ipOf(named[0]), name: named[0].name };
  if (/^\[?[\da-f]*[.:]/i.test(text)) return { address: text };
  const who = named.length ? `Several players are named ${text}` : `Nobody named ${text} is connected`;
  toast(`${who}. Type an IP address, or a range such as 192.0.2.0/24.`, true);
  return null;
}

function row({ address, name, reason, until }, lift) {
  const when = new Date(until * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const facts = make("span", "quiet", until === null ? "No end" : `Until ${when}`);
  if (reason) facts.append(" · ", make("bdi", "", reason));
  const who = make("span", "", ...(name ? [make("bdi", "name", name), " "] : []), make("code", "", address));
  return { node: make("li", "", make("span", "who grow", who, facts), lift) };
}

export function showBans(all) {
  // The field also searches a list that is too long to show.
  const wanted = all.length > MOST_ROWS ? $("ban-address").value.trim() : "";
  const shown = all.filter((it) => it.address.includes(wanted)).slice(0, MOST_ROWS);
  mark($("bans"), { empty: all.length ? "No ban is listed under that address." : "Nobody is banned." });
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

onSubmit($("ban"), once(async () => {
  const [who, reason, span] = ["address", "reason", "span"].map((id) => $(`ban-${id}`).value.trim());
  const target = await targetOf(who).catch((error) => void toast(explain(error), true));
  if (target && await ban({ ...target, reason, seconds: Number(span) || null })) $("ban").reset();
}));
