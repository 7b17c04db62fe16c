// The host's own seat in the practice game: taking it, steering its client, and leaving.

import { afterEachRestart, explain, get, sendCommand, stored } from "./api.js";
import { act, label, once } from "./commands.js";
import { $, button, hideToast, make, toast } from "./dom.js";
import { afterEachReport, pick, plot } from "./matches.js";
import { Player } from "./player.js";

let viewed = null;
let isPractice = false;
// Only a tab that had a seat asks after it, as the browser logs each 404 as an error.
let mayHaveSeat = Boolean(stored((storage) => storage.getItem("seat")));

const isHere = () => player.frame !== null && player.frame.match === viewed?.id;
const player = new Player({ plot, isInView: isHere, onFrame: () => {}, onEnd: lose });

function show() {
  const { frame } = player;
  $("main").classList.toggle("playing", isHere());
  $("take-seat").hidden = $("play-open").hidden = $("play-first").hidden = !isPractice || frame !== null;
  if (viewed) label($("take-seat"), `Take a seat in match ${viewed.id}`);
  if (frame) label($("leave"), `Leave match ${frame.match}`);
  $("play-return").hidden = frame === null || isHere();
  const wasHidden = $("play").hidden;
  $("play").hidden = $("pad").hidden = !isHere();
  player.show();
  if (isHere() && wasHidden) $("play").scrollIntoView({ block: "nearest" });
}

function setSeat(next) {
  stored((storage) => (next ? storage.setItem("seat", "taken") : storage.removeItem("seat")));
  player.stop();
  if (next) {
    // It may say that the last seat was lost.
    hideToast();
    pick(next.match);
    player.start(next);
  }
  show();
}

function lose(reason) {
  setSeat(null);
  toast(`You have lost your seat${reason ? `: ${reason}` : "."}`, true);
}

async function findSeat() {
  const found = await get("play").catch(() => null);
  setSeat(found?.state === "ended" ? null : found);
}

const join = once(async (where) => {
  try {
    setSeat(await sendCommand("POST", "play", where));
  } catch (error) {
    // There is one seat for the host, and another tab may have taken it.
    if (error.status === 409) await findSeat();
    if (!player.frame) toast(explain(error), true);
    else toast(`You already have a seat, in match ${player.frame.match}.`);
  }
});

async function chooseMode() {
  try {
    $("play-modes").replaceChildren(...(await get("maps")).map(({ map, mode }) => {
      const choice = button(make("b", "", mode.split(".").pop()), () => {
        $("play-choice").close();
        join({ map, mode });
      });
      choice.append(make("span", "quiet clip", map));
      return make("li", "", choice);
    }));
    $("play-choice").showModal();
  } catch (error) {
    toast(explain(error), true);
  }
}

export function offerPlay(status) {
  isPractice = status.practice;
  if (isPractice && mayHaveSeat) findSeat();
  mayHaveSeat = false;
}

afterEachReport((match) => {
  viewed = match;
  show();
});
afterEachRestart(() => setSeat(null));
$("take-seat").onclick = () => join({ match: viewed.id });
$("play-open").onclick = $("play-first").onclick = chooseMode;
$("play-return").onclick = () => pick(player.frame.match);
$("leave").onclick = () => {
  const { match } = player.frame;
  setSeat(null);
  act(`You have left match ${match}.`, "DELETE", "play");
};
