// The open character's bag and equipment.

import { joined } from "./abilities.js";
import { changeCharacter, isSaving, openCharacter } from "./characters.js";
import { itemText } from "./describe.js";
import { $, ask, button, make, mark, sync, toast, write } from "./dom.js";
import { onChange, store } from "./store.js";
import { guarded, onClick } from "./widgets.js";

// The stack that was tapped, or null: its character's `id` and `revision`, and its `slot`.
let picked = null;

const isPickedIn = (character) => picked?.id === character?.id && picked?.revision === character?.revision;

// Returns the count field's number, or null after saying what is wrong with it.
const pickedCount = () => ($("bag-count").reportValidity() ? $("bag-count").valueAsNumber : null);

function changePicked(change) {
  picked = null;
  return changeCharacter(() => change);
}

function tap(slot) {
  if (isSaving()) return;
  const { id, revision, bag } = openCharacter();
  if (picked && picked.slot !== slot) {
    const count = pickedCount();
    if (count === null) return;
    const isWhole = count === bag[picked.slot].count;
    changePicked({ action: "move", from: picked.slot, to: slot, count: isWhole ? undefined : count });
  } else if (picked || !bag[slot]) {
    picked = null;
  } else {
    picked = { id, revision, slot };
    $("bag-count").value = $("bag-count").max = bag[slot].count;
  }
  show();
}

function slotButton({ slot }) {
  const [number, label] = [make("b"), make("span")];
  const node = button(make("span", "", make("small", "", slot), number), () => tap(slot));
  node.append(label);
  mark(node, { slot });
  const update = ({ stack }) => {
    write(label, stack?.item ?? "");
    write(number, stack?.count > 1 ? `×${stack.count}` : "");
    node.title = stack ? itemText(stack.item) : "Empty";
    node.classList.toggle("empty", !stack);
    node.classList.toggle("beyond", slot > store.catalog.bag_slots);
    node.setAttribute("aria-pressed", slot === picked?.slot);
  };
  return { node, update };
}

function equipmentRow([place]) {
  const [label, facts] = [make("b", "clip"), make("span", "quiet")];
  const takeOff = button("Take off", guarded(() => changeCharacter(() => ({ action: "unequip", place }))));
  const node = make("li", "", make("span", "label", place), make("span", "lines", label, facts), takeOff);
  const update = ([, item]) => {
    write(label, item);
    write(facts, itemText(item));
  };
  return { node, update };
}

function show() {
  const character = openCharacter();
  if (!isPickedIn(character)) picked = null;
  if (!character) return;
  const { name, bag, equipment } = character;
  // The host may have made bags smaller since these were filled.
  const usual = Array.from({ length: store.catalog.bag_slots }, (_, index) => index + 1);
  const slots = [...new Set([...usual, ...Object.keys(bag).map(Number)])];
  write($("bag-title"), `${name}'s bag`);
  sync($("bag"), slots.map((slot) => ({ slot, stack: bag[slot] })), (it) => it.slot, slotButton);
  sync($("equipment"), Object.entries(equipment), ([place]) => place, equipmentRow);
  const item = picked && bag[picked.slot].item;
  write($("bag-hint"), item
    ? `${joined([item, itemText(item)], ": ")}. Tap a slot to move it there.`
    : "Tap a stack to move, split, equip or discard it.");
  $("bag-actions").hidden = !item;
  $("bag-equip").hidden = !store.catalog.items[item]?.place;
}

onChange(show);
onClick("bag-equip", () => picked && changePicked({ action: "equip", slot: picked.slot }));
onClick("bag-discard", async () => {
  const count = picked && pickedCount();
  if (!count) return;
  const { item } = openCharacter().bag[picked.slot];
  if (!(await ask(`Discard ${item} ×${count}?`, "This cannot be undone.", "Discard"))) return;
  if (picked) await changePicked({ action: "discard", slot: picked.slot, count });
  else toast("The bag changed meanwhile, so nothing was discarded.", true);
});
