// Bans and mutes: their lists, and the commands that change them.

import { get } from "./api.js";
import { act, commandButton, label, once } from "./commands.js";
import { $, ask, countOf, make, mark, onSubmit, sync, toast, write } from "./dom.js";

const MOST_ROWS = 200;
const LOOPBACK_WARNING = " This is the server's own machine, from which every browser player " +
  "connects: all of them are shut out.";

let mutes = [];

const describe = ({ address, name }) => (name ? `${name} at ${address}` : address);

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

const mutePath = ({ address, name }) =>
  `mutes/${address}${name === null ? "" : `?name=${encodeURIComponent(name)}`}`;

// Lifts only the player's own mute: a wider one holds others too.
export async function unmute(address, { id, name }) {
  const own = mutes.find((it) => it.address === address && it.name?.toLowerCase() === name.toLowerCase());
  const wider = `${name} is still muted, by a wider entry. Lift it under Mutes.`;
  if (!own) return toast(wider, true);
  const isMuted = async () => (await get("connections")).some((it) => it.id === id && it.is_muted);
  return act(async () => ((await isMuted()) ? wider : `Unmuted ${name}.`), "DELETE", mutePath(own));
}

function row({ address, name, reason, until }, lift) {
  const when = new Date(until * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const facts = make("span", "quiet", until === null ? "No end" : `Until ${when}`);
  if (reason) facts.append(" · ", make("bdi", "", reason));
  const who = make("span", "", ...(name ? [make("bdi", "name", name), " "] : []), make("code", "", address));
  return { node: make("li", "", make("span", "who grow", who, facts), lift) };
}

export function showBans(all) {
  const wanted = $("ban-address").value.trim();
  const shown = all.filter((it) => it.address.includes(wanted)).slice(0, MOST_ROWS);
  mark($("bans"), { empty: all.length ? "No ban is listed under that address." : "Nobody is banned." });
  write($("ban-count"), countOf(shown.length, all.length));
  sync($("bans"), shown, (it) => JSON.stringify(it), (it) => {
    const lift = commandButton(() => act(`Lifted the ban on ${describe(it)}.`, "DELETE", `bans/${it.address}`));
    label(lift, `Unban ${describe(it)}`, "Unban");
    return row(it, lift);
  });
}

export function showMutes(all) {
  mutes = all;
  const shown = all.slice(0, MOST_ROWS);
  write($("mute-count"), countOf(shown.length, all.length));
  sync($("mutes"), shown, (it) => JSON.stringify(it), (it) => {
    // Without a name, the server lifts all of the address's mutes.
    const whom = describe({ ...it, name: it.name ?? "everybody" });
    const lift = commandButton(() => act(`Lifted the mute on ${whom}.`, "DELETE", mutePath(it)));
    label(lift, `Unmute ${whom}`, "Unmute");
    return row(it, lift);
  });
}

onSubmit($("ban"), once(async () => {
  const [address, reason, span] = ["address", "reason", "span"].map((id) => $(`ban-${id}`).value.trim());
  if (await ban({ address, reason, seconds: Number(span) || null })) $("ban").reset();
}));
