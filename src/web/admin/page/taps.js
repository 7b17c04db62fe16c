// Drops a click that was meant for something else: the second half of a double tap, or one on a
// spot that another button has only just left.

import { toast } from "./dom.js";

const DOUBLE_TAP_MS = 500;
const DOUBLE_TAP_PIXELS = 16;
// Long enough to see a change and hold a finger back.
const REACTION_MS = 1000;

let vacated = [];
let last = null;

const isRecent = (spot) => performance.now() - spot.at < REACTION_MS;

const spotOf = (node) =>
  ({ node, name: node.getAttribute("aria-label"), box: node.getBoundingClientRect() });

// Runs `render`, and notes the spots of the command buttons that it moved, removed or renamed.
export function trackButtons(render) {
  const before = [...document.querySelectorAll("[data-command]")].map(spotOf);
  render();
  const changed = before.filter((old) => {
    const { name, box } = spotOf(old.node);
    return old.box.width && (name !== old.name || box.x !== old.box.x || box.y !== old.box.y);
  });
  const at = performance.now();
  vacated = [...vacated.filter(isRecent), ...changed.map((spot) => ({ ...spot, at }))];
}

function hasReplacedAnother(node, { clientX: x, clientY: y }) {
  const isUnder = ({ box }) => x >= box.left && x <= box.right && y >= box.top && y <= box.bottom;
  const isAnother = (spot) => spot.node !== node || spot.name !== node.getAttribute("aria-label");
  return vacated.some((spot) => isRecent(spot) && isUnder(spot) && isAnother(spot));
}

// A button that gives no command, such as zoom, may be tapped as fast as one likes.
function isSecondTap(node, { clientX: x, clientY: y, timeStamp }) {
  return last !== null && timeStamp - last.timeStamp < DOUBLE_TAP_MS &&
    Math.hypot(x - last.x, y - last.y) < DOUBLE_TAP_PIXELS &&
    (node !== last.node || node.matches("[data-command], form button"));
}

const wasRenamed = (node) =>
  vacated.some((spot) => isRecent(spot) && spot.node === node && spot.name !== node.getAttribute("aria-label"));

document.addEventListener("click", (event) => {
  const node = event.target.closest("button");
  if (!node) return;
  // A key press has no count of clicks, and its target is the focus, which moves with its row.
  const isKey = event.detail === 0;
  if (isKey || !isSecondTap(node, event)) {
    if (!isKey) last = { node, x: event.clientX, y: event.clientY, timeStamp: event.timeStamp };
    if (node.closest("dialog") || !(isKey ? wasRenamed(node) : hasReplacedAnother(node, event))) return;
    toast("That button had just changed, so the tap was ignored.", true);
  }
  event.preventDefault();
  event.stopPropagation();
}, true);
