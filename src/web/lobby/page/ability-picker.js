// Finds an ability among many by search and filter, and puts it in the hotbar's open slot.
// @ts-check

import { joined, numbersText } from "./abilities.js";
import { openCharacter } from "./characters.js";
import { button, make, sync, write } from "./dom.js";
import { element, input, select } from "./elements.js";
import { fillSlot, limitPassedBy, openSlotOf, slotsOf, withinLimits, withSlot } from "./hotbar-editor.js";
import { onChange, store } from "./store.js";

/**
 * @typedef {import("./abilities.js").Ability} Ability
 * @typedef {{ name: string, ability: Ability, isChosen: boolean, passedLimit?: string }} Row
 */

/** @type {Record<string, string[]>} By each value of the filter, the effects that count. */
const PURPOSES = {
  damage: ["damage", "damage_a_second"],
  healing: ["heal", "heal_a_second", "cleanse"],
  control: ["stun", "root", "silence", "slow", "knockback", "dispel"],
  support: ["shield", "haste", "power", "armour", "max_health", "energy", "energy_a_second"],
};

const NAME_ORDER = new Intl.Collator(undefined, { numeric: true });

/** What the list was last made from. With hundreds of rows, a poll must not make it again. */
let shown = { catalog: null, terms: "" };

/** @param {[string, Ability]} entry */
function isWanted([name, ability]) {
  const words = input("ability-search").value.toLowerCase().split(/\s+/);
  const text = `${name} ${ability.description} ${numbersText(ability)}`.toLowerCase();
  const effects = PURPOSES[select("ability-purpose").value];
  const wantedElement = select("ability-element").value;
  return words.every((word) => text.includes(word)) &&
    (!effects || effects.some((effect) => ability.effects[effect])) &&
    (!wantedElement || ability.element === wantedElement);
}

/** @param {string} name */
function costsText(name) {
  const limits = Object.entries(store.catalog.loadout_limits).filter(([, limit]) => Object.hasOwn(limit.costs, name));
  return joined(limits.map(([title, limit]) => `${title}: ${limit.costs[name]}`));
}

/** @param {Row} first */
function abilityRow({ name }) {
  const description = make("span");
  const numbers = make("span", "quiet");
  const take = button("", () => fillSlot(openSlotOf(openCharacter()), name));
  const node = make("li", "", make("span", "lines", make("b", "", name), description, numbers), take);
  node.dataset.ability = name;
  /** @param {Row} row */
  const update = ({ ability, isChosen, passedLimit }) => {
    write(description, ability.description);
    write(numbers, joined([numbersText(ability), costsText(name), passedLimit && `too much ${passedLimit}`]));
    write(take, isChosen ? "Chosen" : "Choose");
    take.setAttribute("aria-label", `Choose ${name}`);
    take.disabled = isChosen || Boolean(passedLimit);
  };
  return { node, update };
}

function show() {
  const character = openCharacter();
  if (!character || store.tab !== "characters") return;
  const slots = slotsOf(character);
  const slot = openSlotOf(character);
  const filters = [input("ability-search"), select("ability-purpose"), select("ability-element")];
  const terms = JSON.stringify([slots, slot, filters.map((filter) => filter.value)]);
  if (shown.catalog === store.catalog && shown.terms === terms) return;
  shown = { catalog: store.catalog, terms };

  /** @type {[string, Ability][]} */
  const all = Object.entries(store.catalog.abilities);
  all.sort(([a], [b]) => NAME_ORDER.compare(a, b));
  const others = withinLimits(withSlot(slots, slot, ""));
  const rows = all.filter(isWanted).map(([name, ability]) =>
    ({ name, ability, isChosen: slots[slot] === name, passedLimit: limitPassedBy(withSlot(others, slot, name)) }));
  write(element("picker-title"), `An ability for slot ${slot + 1}`);
  write(element("ability-count"), `${rows.length} of ${all.length}`);
  sync(element("abilities"), rows, (/** @type {Row} */ row) => row.name, abilityRow);
}

onChange(show);
element("ability-filters").oninput = () => {
  show();
  element("abilities").scrollTop = 0;
};
