// The member's seat in a match: the line to run, rejoining and leaving.

import { joined, modeName } from "./describe.js";
import { $, toast, write } from "./dom.js";
import { changeState, onChange, ownMember, store } from "./store.js";
import { onClick } from "./widgets.js";

onChange(() => {
  const { seat, party } = store.state;
  $("seat").hidden = !seat;
  write($("line"), seat?.command ?? "");
  if (!seat) return;
  write($("seat-facts"), joined([modeName(seat.mode), seat.map]));
  $("dropped").hidden = seat.presence !== "dropped";
  $("leave-with-party").hidden = !ownMember().is_leader || party.members.length < 2;
});
onClick("rejoin", async () => {
  await changeState("POST", "match/rejoin");
  toast("If furyd play is running, it now starts the game again.");
});
onClick("leave-match", () => changeState("POST", "match/leave"));
onClick("leave-with-party", () => changeState("POST", "match/leave", { with_party: true }));
