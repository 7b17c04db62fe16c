// The open character's look: one of the whole looks, and on top of it a choice for each part.
// @ts-check

import { changeCharacter, isSaving, openCharacter } from "./characters.js";
import { make, sync } from "./dom.js";
import { element, select } from "./elements.js";
import { onChange, store } from "./store.js";
import { fillSelect, namedOptions } from "./widgets.js";

/** @typedef {{ part: string, choices: string[], chosen: string }} Part */

/** @param {Part} first */
function partField({ part }) {
  const list = make("select");
  list.dataset.part = part;
  list.onchange = () => {
    const choice = list.value || null;
    changeCharacter(() => ({ action: "part", part, choice }));
  };
  /** @param {Part} latest */
  const update = ({ choices, chosen }) =>
    fillSelect(list, [{ value: "", label: "Usual" }, ...namedOptions(choices, chosen)], chosen);
  return { node: make("label", "field", make("span", "label", part), list), update };
}

onChange(() => {
  const character = openCharacter();
  // A poll must not put a select back while its change is on its way.
  if (!character || isSaving()) return;
  const { looks, parts } = store.catalog;
  const fields = Object.entries(parts).map(([part, choices]) => ({ part, choices, chosen: character.parts?.[part] ?? "" }));
  element("look-card").hidden = looks.length + fields.length === 0;
  element("look-field").hidden = looks.length === 0;
  fillSelect(select("look"), [{ value: "", label: "Usual" }, ...namedOptions(looks, character.look)], character.look ?? "");
  sync(element("parts"), fields, (/** @type {Part} */ field) => field.part, partField);
});
select("look").onchange = () => {
  const look = select("look").value || null;
  changeCharacter(() => ({ action: "look", look }));
};
