// Building and updating elements. Strings only ever become text nodes, never markup.

export const $ = (id) => document.getElementById(id);

export function make(tag, className = "", ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

export function svg(tag, attributes) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}

export function button(label, onclick, className = "") {
  return Object.assign(make("button", className, label), { type: "button", onclick });
}

// Leaves unchanged text alone, so that a selection in it survives.
export function write(node, text) {
  if (node.textContent !== String(text)) node.textContent = text;
}

export function mark(node, data) {
  for (const [key, value] of Object.entries(data)) {
    if (node.dataset[key] !== String(value)) node.dataset[key] = value;
  }
}

const rowsOf = new WeakMap();

// Keeps one row for each key, so that a button is never replaced under the pointer.
// `build(item)` returns `{ node, update(item) }`; a row that never changes needs no `update`.
export function sync(parent, items, keyOf, build) {
  const before = rowsOf.get(parent) ?? new Map();
  const rows = new Map(items.map((item) => {
    const row = before.get(keyOf(item)) ?? build(item);
    row.update?.(item);
    return [keyOf(item), row];
  }));
  for (const [key, { node }] of before) {
    if (rows.has(key)) continue;
    // The list takes the focus over. A neighbour's button would act on the next press of a key.
    if (node.contains(document.activeElement)) Object.assign(parent, { tabIndex: -1 }).focus({ preventScroll: true });
    node.remove();
  }
  let next = parent.firstChild;
  for (const { node } of rows.values()) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
  rowsOf.set(parent, rows);
}

let toastTimer;

export function toast(text, isError = false) {
  Object.assign($("toast"), { textContent: text, className: isError ? "error" : "", hidden: false });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => ($("toast").hidden = true), isError ? 7000 : Math.max(2500, text.length * 70));
}

export function hideToast() {
  $("toast").hidden = true;
}

export function ask(title, text, yes) {
  const dialog = $("confirm");
  write($("confirm-title"), title);
  write($("confirm-text"), text);
  write($("confirm-yes"), yes);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}

export function onSubmit(form, handle) {
  form.onsubmit = (event) => {
    event.preventDefault();
    handle();
  };
}

// Returns whether it worked.
export async function copy(text, source) {
  let copied = true;
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    // Plain http has no clipboard API. The field goes beside the button: outside an open dialog
    // nothing can be selected.
    const field = Object.assign(make("textarea", "offstage"), { value: text, readOnly: true });
    source.after(field);
    field.select();
    copied = document.execCommand("copy");
    field.remove();
    source.focus();
  }
  source.dataset.idle ??= source.textContent;
  write(source, copied ? "Copied" : "Copy failed");
  setTimeout(() => write(source, source.dataset.idle), 1500);
  return copied;
}

export const teamName = (team) => `Team ${team}`;

export const clock = (seconds) =>
  `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;

export function size(bytes) {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(bytes, 1)) / 3));
  const number = bytes / 1000 ** power;
  return `${number.toFixed(power && number < 10 ? 1 : 0)} ${["B", "kB", "MB", "GB"][power]}`;
}

export const dateText = (seconds) =>
  new Date(seconds * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

export const countOf = (shown, all) => (shown < all ? `${shown} of ${all}` : all || "");
