// What a player sees of their own seat: health, charges, slots, and what their client received.

import { costText, joined, numbersText } from "./abilities.js";
import { keyOfSlot } from "./controls.js";
import { $, button, make, mark, sync, write } from "./dom.js";
import { ailmentsText, healthBar, healthText, stateOf } from "./fighters.js";

const REFUSAL_MS = 4000;
const REFUSAL = /^ClientRefused\(Slot=(\d+), Reason="(.*)"\)$/;
const REASONS = new Map(Object.entries({
  not_fighting: "the fight is not on",
  dead: "you are dead",
  stunned: "you are stunned",
  silenced: "you are silenced",
  casting: "you are casting",
  empty_slot: "the slot is empty",
  cooldown: "still on cooldown",
  charges: "too few charges",
  energy: "too little energy",
  no_target: "no target",
  wrong_target: "wrong target",
  range: "out of range",
  sight: "out of sight",
}));

const bar = healthBar();
let hotbar = [];
let lastNumber = 0;
let refusalTimer;
// The slot that was last pointed at or used, which the line under the hotbar describes.
let described = 1;

$("own-health").after(bar.node);

export function describeSlot(slot) {
  described = slot;
}

const factsText = (name, ability) =>
  (ability ? `${name}: ${joined([ability.description, numbersText(ability)])}` : name);

function slotButton(slot, use) {
  const [label, wait, cost] = [make("span", "clip"), make("span", "wait"), make("small", "clip")];
  const node = button(make("kbd", "", keyOfSlot(slot)), () => use(slot), "slot");
  node.append(wait, label, cost);
  node.onpointerenter = node.onfocus = () => describeSlot(slot);
  mark(node, { slot });
  // A second finger makes no click while the first is on the pad.
  node.onpointerdown = (event) => void (event.isPrimary || use(slot));
  // The server tells only what is left, so the whole cooldown is the most that was seen.
  let whole = 0;
  const update = ({ name, next, ability, cooldown_seconds: left }) => {
    whole = left && Math.max(whole, left);
    node.style.setProperty("--left", `${whole && (left / whole) * 100}%`);
    node.title = factsText(next, ability);
    node.classList.toggle("combo", next !== name);
    write(label, next);
    write(cost, ability ? costText(ability) : "");
    write(wait, left ? left.toFixed(left < 10 ? 1 : 0) : "");
  };
  return { node, update };
}

function chargeRow([element]) {
  const count = make("b");
  const node = make("li", "", `${element} `, count);
  const update = ([, charges]) => {
    write(count, charges);
    mark(node, { element, charges });
  };
  return { node, update };
}

// `fighter` is undefined where players only walk.
export function showHotbar(fighter, abilities, use) {
  hotbar = fighter?.hotbar ?? [];
  const slots = hotbar.flatMap((it, index) => (it ? [{ ...it, slot: index + 1, ability: abilities[it.next] }] : []));
  sync($("hotbar"), slots, (it) => it.slot, ({ slot }) => slotButton(slot, use));
  const shown = slots.find(({ slot }) => slot === described) ?? slots[0];
  write($("slot-facts"), shown ? factsText(shown.next, shown.ability) : "");
  write($("own-ailments"), fighter ? ailmentsText(fighter) : "");
  // Energy is shown only while some is lacking, as many games have no ability that costs any.
  const energy = fighter?.health && fighter.energy < fighter.max_energy ? { energy: fighter.energy } : {};
  sync($("charges"), Object.entries({ ...fighter?.charges, ...energy }), ([element]) => element, chargeRow);
  $("own-life").hidden = !fighter;
  if (!fighter) return;
  bar.update(fighter);
  write($("own-health"), stateOf(fighter) === "dead" ? "Dead" : healthText(fighter));
}

const refusalIn = ({ kind, text }) => kind === "call" && REFUSAL.exec(text);

function showRefusal([, index, reason]) {
  const ability = hotbar[index]?.next ?? `Slot ${Number(index) + 1}`;
  write($("refusal"), `${ability}: ${REASONS.get(reason) ?? reason}`);
  clearTimeout(refusalTimer);
  refusalTimer = setTimeout(() => write($("refusal"), ""), REFUSAL_MS);
}

// The refusals in a backlog are listed, but not announced.
export function showReceived({ match, seat, received }, isBacklog) {
  // The list is laid out from the bottom up, which keeps it scrolled to the newest line.
  const lines = [...received].reverse();
  sync($("received"), lines, (line) => `${match}/${seat}/${line.number}`, (line) => {
    const node = make("li", `clip ${refusalIn(line) ? "refused" : line.kind}`, line.text);
    return { node: Object.assign(node, { title: line.text }) };
  });
  const refusal = lines.filter((line) => line.number > lastNumber).map(refusalIn).find(Boolean);
  if (refusal && !isBacklog) showRefusal(refusal);
  lastNumber = lines[0]?.number ?? 0;
}
