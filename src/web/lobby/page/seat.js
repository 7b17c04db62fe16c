// The member's seat in a match: the line to run, rejoining and leaving.

import { joined } from "./abilities.js";
import { modeName } from "./describe.js";
import { $, ask, toast, write } from "./dom.js";
import { playHere, wasPlayedHere } from "./game.js";
import { changeState, onChange, ownMember, store } from "./store.js";
import { onClick } from "./widgets.js";

const isHandheld = matchMedia("(pointer: coarse)").matches;

const returnsHere = () => store.catalog.browser_play && (isHandheld || wasPlayedHere(store.state.seat));

function costOfLeaving({ is_undecided: isUndecided, is_queued: isQueued }) {
  const wait = "have to wait before you can queue for other players again";
  if (isUndecided) return `It counts as a loss, and you cannot come back.${isQueued ? ` In the first half minute, you also ${wait}.` : ""}`;
  if (isQueued && store.state.party.state === "starting") return `The start is called off for everyone, and unless you have waited in the game for a minute, you ${wait}.`;
  return "You give your seat up, and cannot come back.";
}

async function leave(withParty) {
  const { seat } = store.state;
  const others = seat.is_undecided ? " Those of your party who are on your side go with you, and lose too." : "";
  const text = costOfLeaving(seat) + (withParty ? others : "");
  if (!(await ask(withParty ? "Leave with the party?" : "Leave the match?", text, "Leave"))) return;
  if (store.state?.seat) await changeState("POST", "match/leave", { with_party: withParty });
}

onChange(() => {
  const { seat, party } = store.state;
  $("seat").hidden = !seat;
  // The retail client cannot play the practice game, so its line would mislead.
  write($("line"), seat?.command.replace("Fury.exe", store.about.practice ? "furyd client" : "$&") ?? "");
  if (!seat) return;
  write($("seat-facts"), joined([modeName(seat.mode), seat.map]));
  $("dropped").hidden = seat.presence !== "dropped";
  $("rejoin-help").hidden = returnsHere();
  $("leave-with-party").hidden = !ownMember().is_leader || party.members.length < 2 || (seat.is_queued && seat.is_undecided);
});
onClick("rejoin", async () => {
  if (returnsHere()) return playHere();
  await changeState("POST", "match/rejoin");
  toast("If furyd play is running, it now starts the game again.");
});
onClick("leave-match", () => leave(false));
onClick("leave-with-party", () => leave(true));
$("line-box").open = !isHandheld;
