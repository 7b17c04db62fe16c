// The member's characters: the list, and changes to the one that is open.

import { sendCommand } from "./api.js";
import { $, ask, button, make, onSubmit, sync, write } from "./dom.js";
import { adoptCharacter, chooseCharacter, on, onChange, refresh, refreshQuietly, store, update } from "./store.js";
import { guarded, showError } from "./widgets.js";

let openId = null;
let inFlight = null;

const withId = (id) => store.characters.find((it) => it.id === id);

// The one that the editors show: by default the chosen one.
export const openCharacter = () => withId(openId) ?? withId(store.state.character);

export const isSaving = () => inFlight !== null;

async function send({ id, revision }, change) {
  try {
    return await sendCommand("POST", `characters/${id}/changes`, { revision, change });
  } catch (error) {
    showError(error);
    // A 409 has the character as it now is.
    return error.reply;
  }
}

// Waits for any earlier change, then sends `changeOf(character)` with that character's revision.
export async function changeCharacter(changeOf, { id } = openCharacter()) {
  while (inFlight) await inFlight;
  const character = withId(id);
  if (!character) return;
  inFlight = send(character, changeOf(character)).then((reply) => {
    inFlight = null;
    if (reply?.character) adoptCharacter(reply.character);
    else update({});
  });
  await inFlight;
}

async function remove({ id, name }) {
  if (!(await ask(`Delete ${name}?`, "Its bag and equipment go with it. This cannot be undone.", "Delete"))) return;
  await sendCommand("DELETE", `characters/${id}`);
  await refresh("characters");
}

function open(id) {
  openId = id;
  update({});
}

function characterRow({ id, name }) {
  const title = button(name, () => open(id), "open clip");
  const chosen = make("span", "pill", "Chosen");
  const choose = button("Choose", guarded(() => chooseCharacter(id).then(() => open(id))), "choose");
  const discard = button("Delete", guarded(() => remove({ id, name })), "danger");
  chosen.dataset.tone = "good";
  const update = () => {
    const isChosen = id === store.state.character;
    title.setAttribute("aria-pressed", id === openCharacter()?.id);
    chosen.hidden = !isChosen;
    choose.hidden = discard.hidden = isChosen;
    choose.disabled = Boolean(store.state.seat);
  };
  return { node: make("li", "", title, chosen, choose, discard), update };
}

onChange(() => {
  const { characters, catalog, state } = store;
  const character = openCharacter();
  sync($("characters"), characters, (it) => it.id, characterRow);
  write($("character-count"), `${characters.length} of ${catalog.max_characters}`);
  $("character-create").hidden = characters.length >= catalog.max_characters;
  $("character").hidden = !character;
  if (!character) return;
  $("character").disabled = Boolean(state.seat) && character.id === state.character;
  $("character-locked").hidden = !$("character").disabled;
});
on("tab", () => store.tab === "characters" && refreshQuietly("characters"));
onSubmit($("character-create"), guarded(async () => {
  const character = await sendCommand("POST", "characters", { name: $("character-name").value.trim() });
  $("character-create").reset();
  openId = character.id;
  adoptCharacter(character);
}));
