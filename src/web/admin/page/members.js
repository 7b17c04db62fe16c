// The lobby's members, with their characters, and what the host can do about each.
// @ts-check

import { get } from "./api.js";
import { act, commandButton, label } from "./commands.js";
import { ask, dateText, make, sync, write } from "./dom.js";
import { element, input } from "./elements.js";
import { askName, askTerms } from "./prompts.js";
import { showShared } from "./share.js";
import { trackButtons } from "./taps.js";

/**
 * @typedef {{ id: number, name: string }} Character
 * @typedef {object} Member `docs/api.md` explains each key.
 * @property {string} name
 * @property {number} played
 * @property {number} sign_ins
 * @property {number | null} last_seen
 * @property {Character[]} characters
 * @property {{ reason: string | null, until: number | null } | null} suspension
 */

const MOST_FOUND = 50;

/** @param {string} name */
export const memberPath = (name) => `members/${encodeURIComponent(name)}`;

/**
 * @param {string} text
 * @param {string} whom
 * @param {() => unknown} handle
 */
function action(text, whom, handle, className = "") {
  const node = commandButton(handle, className);
  label(node, `${text} ${whom}`, text);
  return node;
}

/**
 * @param {string} path
 * @param {string} present
 * @param {string} text
 */
async function rename(path, present, text) {
  const name = await askName(present, text);
  /** @param {{ name: string }} reply */
  const done = (reply) => `${present} is now ${reply.name}.`;
  if (name !== null) await act(done, "PUT", `${path}/name`, { name });
}

/** @param {string} name */
async function suspend(name) {
  const answer = await askTerms("Suspend", name, "They are out of queue, party and seat at once, and cannot use the lobby.");
  if (answer) await act(`Suspended ${name}.`, "PUT", `${memberPath(name)}/suspension`, answer.terms);
}

/** @param {string} name */
function makeLink(name) {
  /** @param {{ link: string }} reply */
  const done = ({ link }) => {
    showShared(`A sign-in link for ${name}`, "Whoever opens it is signed in as them.", link);
    return `Made a link for ${name}.`;
  };
  return act(done, "POST", `${memberPath(name)}/sign-ins`);
}

/** @param {string} name */
async function signOut(name) {
  const text = "Every link and device of theirs stops working. Only a new link from you lets them back in.";
  if (await ask(`Sign ${name} out everywhere?`, text, "Sign out")) {
    await act(`${name} is signed out everywhere.`, "DELETE", `${memberPath(name)}/sign-ins`);
  }
}

/** @param {string} name */
async function remove(name) {
  const text = "The account, its characters and its ratings are deleted, and its names are free again. This cannot be undone.";
  if (await ask(`Remove ${name}?`, text, "Remove")) await act(`Removed ${name}.`, "DELETE", memberPath(name));
}

/** @param {Member} member */
function factsText({ played, sign_ins: signIns, last_seen: seen }) {
  return `${played} played · ${signIns} signed in · ${seen ? `last seen ${dateText(seen)}` : "not seen lately"}`;
}

/** @param {Member["suspension"]} suspension */
function suspensionText(suspension) {
  if (!suspension) return "";
  const end = suspension.until ? `until ${dateText(suspension.until)}` : "with no end";
  return `Suspended ${end}${suspension.reason ? `: ${suspension.reason}` : ""}`;
}

/** @param {Member} member */
function memberRow({ name, characters, suspension }) {
  const path = memberPath(name);
  const facts = make("span", "quiet");
  const characterButtons = characters.map((character) => {
    const text = "In a match that is on, the character keeps its old name.";
    const node = commandButton(() => rename(`${path}/characters/${character.id}`, character.name, text));
    label(node, `Rename the character ${character.name}`, character.name);
    return node;
  });
  const actions = [
    action("Rename", name, () => rename(path, name, "The character that is named like them is renamed too."), "rename"),
    action("New link", `for ${name}`, () => makeLink(name), "link"),
    action("Sign out", name, () => signOut(name), "sign-out"),
    suspension
      ? action("Let back in", name, () => act(`${name} may come back.`, "DELETE", `${path}/suspension`), "lift")
      : action("Suspend", name, () => suspend(name), "suspend danger"),
    action("Remove", name, () => remove(name), "remove danger"),
  ];
  const who = make("div", "who grow",
    make("b", "", make("bdi", "name", name)),
    facts,
    make("bdi", "poor", suspensionText(suspension)),
    make("div", "characters", make("span", "quiet", "Plays as"), ...characterButtons));
  const node = make("li", "", who, make("div", "member-actions", ...actions));
  return { node, update: (/** @type {Member} */ latest) => write(facts, factsText(latest)) };
}

export async function loadMembers() {
  const wanted = input("member-filter").value;
  /** @type {Member[]} */
  const members = await get(`members?find=${encodeURIComponent(wanted)}`);
  if (wanted !== input("member-filter").value) return;
  /** @param {Member} member */
  const keyOf = ({ name, characters, suspension }) => JSON.stringify([name, characters, suspension]);
  write(element("member-count"), members.length < MOST_FOUND ? members.length : `${MOST_FOUND} shown; search for others`);
  trackButtons(() => sync(element("members"), members, keyOf, memberRow));
}

// The next poll makes up for a failure.
const search = () => loadMembers().catch(() => {});

/** @param {string} name A member's, or a character's. */
export function findMember(name) {
  input("member-filter").value = name;
  element("member-card").scrollIntoView({ block: "nearest" });
  return search();
}

input("member-filter").oninput = search;
