// Rereads the server's files, and shows what changed.

import { explain, sendCommand } from "./api.js";
import { $, make, write } from "./dom.js";
import { forgetMaps } from "./plot.js";

const WHEN = {
  now: "In effect now",
  next_connection: "From the next connection",
  next_match: "From the next match",
  restart: "After a restart",
  matches_waiting: "Matches that keep their old settings for now",
};

function show(title, lines, error = "", canApply = false) {
  write($("reload-title"), title);
  $("reload-lines").replaceChildren(...lines.map((line) => make("li", "", line)));
  write($("reload-error"), error);
  $("reload-error").hidden = !error;
  $("reload-apply").hidden = !canApply;
  if (!$("reload").open) $("reload").showModal();
}

export async function reload(atOnce) {
  $("reload-open").disabled = true;
  try {
    const reply = await sendCommand("POST", "reload", { at_once: atOnce });
    const forMatches = reply.matches_waiting.length ? {} : { next_match: "In effect for every match" };
    const changed = Object.entries({ ...WHEN, ...forMatches }).filter(([key]) => reply[key].length);
    const lines = changed.map(([key, label]) => `${label}: ${reply[key].join(", ")}`);
    const warnings = reply.warnings.map((text) => `Warning: ${text}`);
    forgetMaps();
    show("Settings reloaded", [...(lines.length ? lines : ["No file has changed."]), ...warnings], "",
      !atOnce && reply.matches_waiting.length > 0);
  } catch (error) {
    show("Nothing was changed", [], explain(error));
  }
  $("reload-open").disabled = false;
}
