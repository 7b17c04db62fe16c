// Buttons and forms that give commands: each names its target, acts once, and says how it went.

import { explain, sendCommand } from "./api.js";
import { button, toast, write } from "./dom.js";

// Ignores a call while the last one is still under way.
export function once(handle) {
  let isBusy = false;
  return async (...values) => {
    if (isBusy) return;
    isBusy = true;
    try {
      await handle(...values);
    } finally {
      isBusy = false;
    }
  };
}

export function commandButton(handle, className = "") {
  const node = button("", once(handle), className);
  node.dataset.command = "";
  return node;
}

// `name` is for screen readers, and tells taps.js when a button has come to mean something else.
export function label(node, name, text) {
  if (text) write(node, text);
  if (node.getAttribute("aria-label") !== name) node.setAttribute("aria-label", node.title = name);
}

// `done` is a message, or makes one from the reply. Returns whether the command was carried out.
export async function act(done, method, path, body) {
  try {
    const reply = await sendCommand(method, path, body);
    toast(typeof done === "function" ? await done(reply) : done);
    return true;
  } catch (error) {
    toast(explain(error), true);
    return false;
  }
}
