// Values as the inspector shows and takes them.

import { explain, sendCommand } from "./api.js";
import { write } from "./dom.js";

export const showValue = (value) => JSON.stringify(value);

// What is not JSON is text, so that names and enum entries need no quotes.
export function parseValue(text) {
  try {
    return JSON.parse(text);
  } catch {
    return text.trim();
  }
}

// A refusal names the nearest candidates, so it stays beside the form rather than in a toast.
export async function submit(reply, done, path, body) {
  write(reply, "");
  try {
    await sendCommand("POST", path, body);
    Object.assign(reply, { className: "reply", textContent: done });
  } catch (error) {
    // As the server wrote it: it may begin with a name whose case matters.
    const reason = error.status ? error.message : explain(error);
    Object.assign(reply, { className: "reply error", textContent: reason });
  }
}
