// The chat, and the host's announcements.

import { afterEachRestart } from "./api.js";
import { act, label, once } from "./commands.js";
import { silentPlayers } from "./connections.js";
import { $, clock, make, onSubmit, sync, toast, write } from "./dom.js";
import { afterEachReport } from "./matches.js";

let viewed = null;
// The match that "one" stands for. It follows the viewed match, except under a draft.
let scope = { id: null, isOpen: false };

// Only scrolling changes this. The list also leaves its end when the panel above it grows.
let isFollowing = true;

const isToAll = () => $("chat-scope").value === "all";

function showScope() {
  const isHeld = !isToAll() && $("announce-text").value !== "";
  if (!isHeld && viewed !== null) scope = { id: viewed, isOpen: true };
  const [, one, other] = $("chat-scope").options;
  write(one, `Match ${scope.id}${scope.isOpen ? "" : " (closed)"}`);
  one.hidden = one.disabled = isToAll() && !scope.isOpen;
  write(other, `Match ${viewed}`);
  other.hidden = other.disabled = viewed === null || (viewed === scope.id && scope.isOpen);
  label($("announce-send"), `Send to ${isToAll() ? "all matches" : `match ${scope.id}`}`);
}

function linesToShow(chat) {
  const [broadcasts, repeats] = [new Set(), new Map()];
  const isFirstCopy = ({ broadcast }) =>
    broadcast === null || (!broadcasts.has(broadcast) && broadcasts.add(broadcast));
  // Lines have no id, and the same words can come twice in a second.
  return chat.filter((line) => isToAll() || line.match === scope.id || line.broadcast !== null).filter(isFirstCopy).map((line) => {
    const words = JSON.stringify(line);
    repeats.set(words, (repeats.get(words) ?? 0) + 1);
    return { ...line, key: words + repeats.get(words) };
  });
}

export function showChat({ chat, matches, run, uptime_seconds: uptime }) {
  scope.isOpen &&= matches.some((match) => match.id === scope.id);
  showScope();
  const list = $("chat");
  sync(list, linesToShow(chat), (line) => run + (line.broadcast ?? line.key), (line) => {
    const { match, seconds, speaker, is_from_rules: isFromRules, text, team, broadcast } = line;
    const when = new Date(Date.now() - (uptime - seconds) * 1000);
    const node = make("li", speaker === null ? "host" : "",
      make("span", "quiet", clock(when.getHours() * 60 + when.getMinutes())),
      make("span", "grow", make("b", "", speaker ?? (isFromRules ? "Rules" : "Host")), make("bdi", "", text)),
      make("span", "quiet", broadcast === null ? `${team ? "team, " : ""}match ${match}` : "all"));
    return { node };
  });
  follow();
}

function follow() {
  if (isFollowing) $("chat").scrollTop = $("chat").scrollHeight;
}

async function announce() {
  const [text, match] = [$("announce-text").value, isToAll() ? null : scope.id];
  if (match !== null && !scope.isOpen) {
    return toast(`Not sent: match ${match} has closed. Choose whom to send it to.`, true);
  }
  const where = match === null ? "any match" : `match ${match}`;
  const done = ({ listeners }) => {
    if (listeners === 0) return `Nobody heard that: no player is listening in ${where}.`;
    // The host may have begun the next one meanwhile.
    if ($("announce-text").value === text) $("announce").reset();
    const players = listeners === 1 ? "1 player" : `${listeners} players`;
    const whom = `${players} in ${match === null ? "all matches" : where}`;
    const silent = Math.min(listeners, silentPlayers(match));
    return silent ? `Sent to ${whom}, but ${silent} may not hear it, having gone silent.` : `Announced to ${whom}.`;
  };
  return act(done, "POST", "announcements", { text, match });
}

afterEachReport((match) => {
  viewed = match?.id ?? null;
  showScope();
});
afterEachRestart(() => (scope.isOpen = false));
new ResizeObserver(follow).observe($("chat"));
let lastTop = 0;
$("chat").onscroll = ({ target: { scrollHeight, scrollTop, clientHeight } }) => {
  isFollowing = scrollHeight - scrollTop - clientHeight < 24 || (isFollowing && scrollTop >= lastTop);
  lastTop = scrollTop;
};
onSubmit($("announce"), once(announce));
$("chat-scope").onchange = () => {
  if ($("chat-scope").value === "viewed") {
    scope = { id: viewed, isOpen: true };
    $("chat-scope").value = "one";
  }
  showScope();
};
