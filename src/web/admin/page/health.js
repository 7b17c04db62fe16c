// The banners for what the server cannot write and for a drain, and the buttons of a drain.

import { act, once } from "./commands.js";
import { $, ask, make, mark, sync, write } from "./dom.js";

export function showHealth({ faults, is_draining: isDraining, matches }) {
  const entries = Object.entries(faults);
  $("faults").hidden = entries.length === 0;
  sync($("faults"), entries, String, ([what, why]) =>
    ({ node: make("p", "", make("strong", "", `Cannot write the ${what}:`), ` ${why}`) }));
  $("draining").hidden = !isDraining;
  $("drain").hidden = isDraining;
  // Without a fight to wait for, the next thing that a draining server does is to stop.
  const isFought = ({ phase, seats }) =>
    ["countdown", "live"].includes(phase) && seats.some((seat) => seat.control === "player");
  const isAboutToStop = isDraining && !matches.some(isFought);
  const lost = isDraining ? "Lost the server, which was draining." : "Lost the server.";
  write($("lost-reason"), isAboutToStop ? "The drain is complete, and the server has stopped." : lost);
  write($("lost-advice"), isAboutToStop ? "This page reconnects when you start it again." : "What you see is out of date. Trying again…");
  mark($("lost"), { expected: isAboutToStop });
}

$("drain").onclick = once(async () => {
  const text = "Nobody new gets a seat, and the server stops when the running matches are over: " +
    "at once if there are none. This page cannot start it again.";
  if (await ask("Drain the server?", text, "Drain")) await act("The drain has begun.", "POST", "drain");
});
$("drain-cancel").onclick = once(() => act("Cancelled the drain.", "DELETE", "drain"));
