// Which abilities the open character takes into a fight.

import { changeCharacter, openCharacter } from "./characters.js";
import { abilityText } from "./describe.js";
import { $, button, make, mark, sync, write } from "./dom.js";
import { onChange, store, update } from "./store.js";
import { onClick } from "./widgets.js";

// The position of the slot that the picker fills, from 0.
let openSlot = 0;

export const slotsOf = (character) => character.hotbar ?? store.catalog.usual_hotbar;

export const openSlotOf = (character) => Math.max(0, Math.min(openSlot, slotsOf(character).length - 1));

// `edit(slots)` returns the new slots, or null for the usual ones.
const save = (edit) => changeCharacter((it) => ({ action: "hotbar", slots: edit(slotsOf(it)) }));

export const withSlot = (slots, index, name) => Object.assign([...slots], { [index]: name });

// The server refuses a hotbar past a limit, so one that the host's new limits overrun is mended first.
export const fillSlot = (index, name) => save((slots) => withinLimits(withSlot(slots, index, name), index));

const spentOn = ({ costs }, slots) => slots.reduce((sum, name) => sum + (Object.hasOwn(costs, name) ? costs[name] : 0), 0);

// The name of the first limit that the slots pass, if there is one.
export const limitPassedBy = (slots) =>
  Object.entries(store.catalog.loadout_limits).find(([, limit]) => spentOn(limit, slots) > limit.most)?.[0];

// Empties each slot that is past a limit or can no longer be chosen. The slot at `kept` counts first.
export function withinLimits(slots, kept = 0) {
  let fitting = slots.map(() => "");
  for (const index of new Set([kept, ...slots.keys()])) {
    const tried = withSlot(fitting, index, slots[index]);
    if (Object.hasOwn(store.catalog.abilities, slots[index]) && !limitPassedBy(tried)) fitting = tried;
  }
  return fitting;
}

function open(index) {
  openSlot = index;
  update({});
  $("picker").scrollIntoView({ block: "nearest" });
}

function slotRow({ index }) {
  const [title, facts] = [make("b"), make("span", "quiet")];
  const choose = button(make("kbd", "", index + 1), () => open(index), "open");
  choose.append(make("span", "lines", title, facts));
  const clear = button("Clear", () => fillSlot(index, ""));
  const update = ({ name, isOpen, isUsed }) => {
    choose.setAttribute("aria-pressed", isOpen);
    write(title, name || "Empty");
    const isOverLimit = !isUsed && Object.hasOwn(store.catalog.abilities, name);
    write(facts, isOverLimit ? "It is past a limit, so this slot is empty in a fight." : abilityText(name));
    clear.hidden = !name;
  };
  return { node: make("li", "", choose, clear), update };
}

function limitRow({ name }) {
  const node = make("li", "pill");
  const update = ({ spent, most }) => {
    write(node, `${name}: ${spent} of ${most}`);
    mark(node, { tone: spent > most ? "bad" : spent === most ? "warn" : "" });
  };
  return { node, update };
}

onChange(() => {
  const character = openCharacter();
  if (!character) return;
  const slots = slotsOf(character);
  const used = withinLimits(slots);
  const rows = slots.map((name, index) =>
    ({ name, index, isOpen: index === openSlotOf(character), isUsed: used[index] === name }));
  sync($("hotbar-slots"), rows, (row) => row.index, slotRow);
  const limits = Object.entries(store.catalog.loadout_limits)
    .map(([name, limit]) => ({ name, most: limit.most, spent: spentOn(limit, slots) }));
  sync($("loadout-limits"), limits, (limit) => limit.name, limitRow);
  $("hotbar-add").disabled = slots.length >= store.catalog.hotbar_slots;
  $("hotbar-remove").disabled = slots.length <= 1;
  $("hotbar-usual").disabled = character.hotbar === null;
});
// Not guarded: tapping these quickly is how several slots are added or removed.
$("hotbar-add").onclick = () => save((slots) => {
  openSlot = slots.length;
  return withinLimits([...slots, ""]);
});
$("hotbar-remove").onclick = () => save((slots) => withinLimits(slots.slice(0, -1)));
onClick("hotbar-usual", () => save(() => null));
