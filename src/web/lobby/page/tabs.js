// Which of the four panels is shown.

import { storedValue } from "./api.js";
import { $ } from "./dom.js";
import { emit, on, onChange, store, update } from "./store.js";

const buttons = [...$("tabs").children];

const lastTab = storedValue("sessionStorage", "tab");
let isRestored = false;

export function openTab(tab) {
  lastTab.set(tab);
  update({ tab });
  emit("tab");
}

onChange(() => {
  if (!isRestored) {
    isRestored = true;
    return openTab(buttons.some((node) => node.dataset.tab === lastTab.get()) ? lastTab.get() : "play");
  }
  for (const node of buttons) {
    const isOpen = node.dataset.tab === store.tab;
    node.setAttribute("aria-current", isOpen);
    $(`panel-${node.dataset.tab}`).hidden = !isOpen;
  }
  $("tab-play").classList.toggle("calling", Boolean(store.state.seat) && store.tab !== "play");
});
on("signed-out", () => isRestored && openTab("play"));
for (const node of buttons) node.onclick = () => openTab(node.dataset.tab);
