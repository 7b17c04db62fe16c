// Which of the four panels is shown.

import { $ } from "./dom.js";
import { emit, on, onChange, store, update } from "./store.js";

const buttons = [...$("tabs").children];

export function openTab(tab) {
  update({ tab });
  emit("tab");
}

onChange(() => {
  for (const node of buttons) {
    const isOpen = node.dataset.tab === store.tab;
    node.setAttribute("aria-current", isOpen);
    $(`panel-${node.dataset.tab}`).hidden = !isOpen;
  }
  $("tab-play").classList.toggle("calling", Boolean(store.state.seat) && store.tab !== "play");
});
on("signed-out", () => openTab("play"));
for (const node of buttons) node.onclick = () => openTab(node.dataset.tab);
