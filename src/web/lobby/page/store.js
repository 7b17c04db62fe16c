// What the server last said, and the requests that replace it.

import { get, requestAs, secret, sendCommand } from "./api.js";

// `state` is null until the member is signed in. From then on `about` and `catalog` are set too.
/** @type {{ about: any, catalog: any, state: any, characters: any[], tab: string }} */
export const store = { about: null, catalog: null, state: null, characters: [], tab: "play" };

const listeners = [];

// `listener()` runs after each change to the store, while a member is signed in.
export const onChange = (listener) => void listeners.push(listener);

export function update(changes) {
  Object.assign(store, changes);
  if (store.state) for (const listener of listeners) listener();
}

const events = new EventTarget();

// The events are "signed-out", "tab" (one was opened), "match-ended", and "stale" (every few seconds).
export const on = (name, listener) => events.addEventListener(name, listener);
export const emit = (name) => events.dispatchEvent(new Event(name));

export const ownMember = () => store.state.party.members.find((it) => it.name === store.state.name);

// Counts requests, so that a reply can tell that something newer has overtaken it.
const versions = { state: 0, characters: 0, catalog: 0 };

// Fetches "state", "characters" or "catalog".
export async function refresh(key) {
  const version = ++versions[key];
  const reply = await get(key);
  if (version === versions[key]) update({ [key]: reply });
}

// For where the next refresh makes up for a failure.
export const refreshQuietly = (key) => refresh(key).catch(() => {});

export async function loadAbout() {
  store.about = await requestAs(null, "GET", "about");
}

export async function loadLists() {
  const [catalog, characters] = await Promise.all([get("catalog"), get("characters")]);
  update({ catalog, characters });
}

let lastCommand = Promise.resolve();

// For the routes that reply with the state. One at a time, so that replies come in order.
export function changeState(method, path, body) {
  const command = lastCommand.then(async () => {
    const state = await sendCommand(method, path, body);
    versions.state++;
    update({ state });
  });
  lastCommand = command.catch(() => {});
  return command;
}

export function adoptCharacter(character) {
  versions.characters++;
  const others = store.characters.filter((it) => it.id !== character.id);
  update({ characters: [...others, character].sort((a, b) => a.id - b.id) });
}

export async function chooseCharacter(id) {
  await sendCommand("POST", `characters/${id}/choose`);
  await refresh("state");
}

// Takes another member's secret, or null, and forgets all that was the last member's.
export function switchSecret(next) {
  secret.set(next);
  forgetMember();
}

export function forgetMember() {
  update({ state: null, characters: [] });
  emit("signed-out");
}

secret.whenChangedElsewhere(forgetMember);
