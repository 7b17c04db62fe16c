// The keyboard and the touch pad, turned into a heading and uses of slots.

import { $ } from "./dom.js";

// By place on the keyboard, whatever its layout. The plot draws x to the right and y downwards.
const DIRECTIONS = {
  KeyW: [0, -1], KeyA: [-1, 0], KeyS: [0, 1], KeyD: [1, 0],
  ArrowUp: [0, -1], ArrowLeft: [-1, 0], ArrowDown: [0, 1], ArrowRight: [1, 0],
};
const PAD_DEAD_ZONE = 8;

// By key code, or "pad".
const held = new Map();

// Of length 1, or zeros.
export function heading() {
  const [x, y] = [...held.values()].reduce(([a, b], [u, v]) => [a + u, b + v], [0, 0]);
  const length = Math.hypot(x, y) || 1;
  return [x / length, y / length];
}

export const keyOfSlot = (slot) => (slot <= 10 ? String(slot % 10) : "");

const isTyping = ({ target }) => Boolean(target.closest?.('input:not([type="checkbox"]), textarea, select, dialog'));

export function listen({ isActive, onHeading, onUse, onCancel }) {
  const pad = $("pad");
  const changed = () => {
    const [x, y] = heading();
    pad.firstElementChild.style.translate = `${x * 60}% ${y * 60}%`;
    onHeading();
  };
  const release = (code) => held.delete(code) && changed();
  const releaseAll = () => [...held.keys()].forEach(release);

  addEventListener("keydown", (event) => {
    if (!isActive() || isTyping(event) || event.ctrlKey || event.metaKey || event.altKey) return;
    const { code } = event;
    const digit = /^(?:Digit|Numpad)(\d)$/.exec(code)?.[1];
    if (code === "Escape") onCancel();
    if (!digit && !DIRECTIONS[code]) return;
    event.preventDefault();
    if (digit) {
      if (!event.repeat) onUse(Number(digit) || 10);
    } else if (!held.has(code)) {
      held.set(code, DIRECTIONS[code]);
      changed();
    }
  });
  // macOS sends no key-up for a key that is let go while Command is down.
  addEventListener("keyup", ({ key, code }) => (key === "Meta" ? releaseAll() : release(code)));
  addEventListener("blur", releaseAll);
  addEventListener("focusin", (event) => isTyping(event) && releaseAll());

  const drag = ({ clientX, clientY }) => {
    const { x, y, width, height } = pad.getBoundingClientRect();
    const offset = [clientX - x - width / 2, clientY - y - height / 2];
    held.set("pad", Math.hypot(...offset) > PAD_DEAD_ZONE ? offset : [0, 0]);
    changed();
  };
  pad.onpointerdown = (event) => {
    pad.setPointerCapture(event.pointerId);
    drag(event);
  };
  pad.onpointermove = (event) => held.has("pad") && drag(event);
  pad.onpointerup = pad.onpointercancel = pad.onlostpointercapture = () => void release("pad");
}
