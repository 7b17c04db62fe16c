// Rereads the server's files, and shows what changed.

import { explain, sendCommand } from "./api.js";
import { once } from "./commands.js";
import { $, make, write } from "./dom.js";
import { forgetMaps } from "./plot.js";

const WHEN = {
  now: "In effect now",
  next_connection: "From the next connection",
  next_match: "From the next match",
  restart: "After a restart",
  matches_changed: "Matches that have taken the new profile and avatars",
  matches_waiting: "Matches that keep their old profile and avatars for now",
  matches_retired: "Matches that play on as they are, and take no newcomers",
};

function show(title, lines, error = "", canApply = false) {
  write($("reload-title"), title);
  $("reload-lines").replaceChildren(...lines.map((line) => make("li", "", line)));
  write($("reload-error"), error);
  $("reload-error").hidden = !error;
  $("reload-apply").hidden = !canApply;
  if (!$("reload").open) $("reload").showModal();
}

const reload = once(async (atOnce) => {
  $("reload-open").disabled = true;
  try {
    const reply = await sendCommand("POST", "reload", { at_once: atOnce });
    const changed = Object.entries(WHEN).filter(([key]) => reply[key].length);
    const lines = changed.map(([key, label]) => `${label}: ${reply[key].join(", ")}`);
    const warnings = reply.warnings.map((text) => `Warning: ${text}`);
    forgetMaps();
    show("Settings reloaded", [...(lines.length ? lines : ["No file has changed."]), ...warnings], "",
      !atOnce && reply.matches_waiting.length > 0);
  } catch (error) {
    show(error.status < 500 ? "Nothing was changed" : "The reload was not confirmed", [], explain(error));
  }
  $("reload-open").disabled = false;
});

$("reload-open").onclick = () => reload(false);
$("reload-apply").onclick = () => reload(true);
