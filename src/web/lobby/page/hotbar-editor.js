// Which abilities the open character takes into a fight.

import { changeCharacter, isSaving, openCharacter } from "./characters.js";
import { abilityText } from "./describe.js";
import { $, make, sync, write } from "./dom.js";
import { onChange, store } from "./store.js";
import { fillSelect, namedOptions, onClick } from "./widgets.js";

const slotsOf = (character) => character.hotbar ?? store.catalog.usual_hotbar;

// `edit(slots)` returns the new slots, or null for the usual ones.
const save = (edit) => changeCharacter((it) => ({ action: "hotbar", slots: edit(slotsOf(it)) }));

function slotRow({ index }) {
  const [select, facts] = [make("select"), make("span", "quiet")];
  select.setAttribute("aria-label", `Slot ${index + 1}`);
  select.onchange = ({ target: { value } }) =>
    save((slots) => slots.map((name, at) => (at === index ? value : name)));
  const update = ({ name }) => {
    const abilities = namedOptions(Object.keys(store.catalog.abilities), name);
    fillSelect(select, [{ value: "", label: "Empty" }, ...abilities], name);
    write(facts, abilityText(name));
  };
  return { node: make("li", "", make("b", "", index + 1), select, facts), update };
}

onChange(() => {
  const character = openCharacter();
  // A poll must not put a select back while its change is on its way.
  if (!character || isSaving()) return;
  const slots = slotsOf(character);
  sync($("hotbar-slots"), slots.map((name, index) => ({ name, index })), (it) => it.index, slotRow);
  $("hotbar-add").disabled = slots.length >= store.catalog.hotbar_slots;
  $("hotbar-remove").disabled = slots.length <= 1;
  $("hotbar-usual").disabled = character.hotbar === null;
});
// Not guarded: tapping these quickly is how several slots are added or removed.
$("hotbar-add").onclick = () => save((slots) => [...slots, ""]);
$("hotbar-remove").onclick = () => save((slots) => slots.slice(0, -1));
onClick("hotbar-usual", () => save(() => null));
