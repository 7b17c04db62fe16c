// What the host hands to players: a seat's line, or a link.

import { explain, get } from "./api.js";
import { $, clock, copy, write } from "./dom.js";

export function showShared(title, note, text) {
  write($("share-title"), title);
  write($("share-note"), note);
  write($("share-text"), text);
  $("share").showModal();
}

export const expiryOf = ({ expires_seconds: left }) =>
  (left === null ? "" : `expires in ${clock(left)}`);

// Asks the server each time, as the seat may be gone. `say(text, isError)` gets the result.
export async function copyLine(match, { id, name }, source, say) {
  try {
    const { command } = await get(`matches/${match}/seats/${id}/line`);
    if (await copy(command, source)) say(`Copied the line for ${name}.`);
    // Some browsers refuse to copy once the click has waited for a reply.
    else showShared(`The line for ${name}`, "Whoever has it takes the seat.", command);
  } catch (error) {
    say(error.status === 404 ? `The seat for ${name} is gone. Reserve another.` : explain(error), true);
  }
}

$("share-copy").onclick = () => copy($("share-text").textContent, $("share-copy"));
