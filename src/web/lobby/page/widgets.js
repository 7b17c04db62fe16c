// Small helpers for controls, beyond those of dom.js.

import { explain } from "./api.js";
import { $, make, sync, toast, write } from "./dom.js";

export const showError = (error) => toast(explain(error), true);

// Wraps a handler so that a double tap runs it once, and so that a refusal is shown.
export function guarded(handle) {
  let isBusy = false;
  return async (event) => {
    if (isBusy || event?.detail > 1) return;
    isBusy = true;
    try {
      await handle();
    } catch (error) {
      showError(error);
    } finally {
      isBusy = false;
    }
  };
}

export function onClick(id, handle) {
  $(id).onclick = guarded(handle);
}

// Shows an element only while it has something to say.
export function writeOrHide(node, text) {
  write(node, text ?? "");
  node.hidden = !text;
}

// `options` is a list of `{ value, label }`. An unchanged select is left alone, as it may be open.
export function fillSelect(select, options, chosen) {
  sync(select, options, (it) => it.value, ({ value }) => {
    const node = Object.assign(make("option"), { value });
    return { node, update: ({ label }) => write(node, label) };
  });
  if (select.value !== String(chosen)) select.value = chosen;
}

// One option for each name, and one for `chosen` even if the host has since removed it.
export const namedOptions = (names, chosen) =>
  [...new Set([...names, chosen])].filter(Boolean).map((name) => ({ value: name, label: name }));
