// Invitations to the lobby: making one, and the list of those that still work.
// @ts-check

import { explain, get, sendCommand } from "./api.js";
import { act, commandButton, label, once } from "./commands.js";
import { dateText, make, onSubmit, sync, toast, write } from "./dom.js";
import { element, input } from "./elements.js";
import { showShared } from "./share.js";
import { trackButtons } from "./taps.js";

/** @typedef {{ id: number, uses_left: number, expires: number, note: string | null }} Invitation */

/** @param {number} count */
const people = (count) => (count === 1 ? "one person" : `${count} people`);

/** @param {{ uses?: number, days?: number, note?: string }} terms */
async function invite(terms) {
  try {
    const { link, uses, days, fingerprint } = await sendCommand("POST", "invitations", terms);
    const warning = fingerprint ? ` Browsers warn once about the lobby's own certificate, whose SHA-256 fingerprint is ${fingerprint}.` : "";
    showShared("Invitation to the lobby", `It lets ${people(uses)} sign up, within ${days} days.${warning}`, link);
  } catch (error) {
    toast(explain(error), true);
  }
}

/** @param {Invitation} first */
function invitationRow({ id, note }) {
  const title = note ?? `Invitation ${id}`;
  const facts = make("span", "quiet");
  const revoke = commandButton(() => act("That invitation no longer works.", "DELETE", `invitations/${id}`), "danger");
  label(revoke, `Revoke ${title}`, "Revoke");
  /** @param {Invitation} latest */
  const update = ({ uses_left: left, expires }) => write(facts, `For ${people(left)}, until ${dateText(expires)}`);
  return { node: make("li", "", make("span", "who grow", make("bdi", "", title), facts), revoke), update };
}

export async function loadInvitations() {
  const open = await get("invitations");
  trackButtons(() => sync(element("invitations"), open, (/** @type {Invitation} */ { id }) => id, invitationRow));
}

element("invite").onclick = once(() => invite({}));
onSubmit(element("invite-form"), once(() =>
  invite({ note: input("invite-note").value, uses: input("invite-uses").valueAsNumber, days: input("invite-days").valueAsNumber })));
