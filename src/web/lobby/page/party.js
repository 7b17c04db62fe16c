// The party: its members, the leader's choice, readiness, and who else is online.

import { joined } from "./abilities.js";
import { careerButton } from "./career.js";
import { $, button, clock, make, mark, sync, write } from "./dom.js";
import { chosenMap, showMapChoice } from "./map-choice.js";
import { changeState, chooseCharacter, onChange, ownMember, store } from "./store.js";
import { fillSelect, guarded, onClick, showError, writeOrHide } from "./widgets.js";

const PRESENCES = {
  expected: { text: "Expected", tone: "warn" },
  loading: { text: "Loading", tone: "warn" },
  playing: { text: "Playing", tone: "good" },
  dropped: { text: "Dropped", tone: "bad" },
};
const STATES = {
  starting: "Starting the match…",
  live: "The match is on.",
  shutting_down: "The match is ending…",
};
const OPPONENTS = { queue: "Other players", party: "Each other", bots: "Bots, at once" };
const ACTIVITIES = { lobby: "In the lobby", queue: "Looking for players", match: "In a match" };

// While a choice is on its way, a poll must not put the selects back.
let choicesInFlight = 0;

function statusOf({ presence, is_online: isOnline, is_ready: isReady }) {
  if (presence) return PRESENCES[presence] ?? { text: presence, tone: "" };
  if (!isOnline) return { text: "Offline", tone: "bad" };
  return isReady ? { text: "Ready", tone: "good" } : { text: "Not ready", tone: "" };
}

function memberRow({ name }) {
  const [leader, facts] = [make("span", "label leader", "Leader"), make("span", "quiet clip")];
  const status = make("span", "pill");
  const remove = button("Remove", guarded(() => changeState("POST", "party/remove", { name })), "danger");
  const title = make("span", "inline", make("b", "clip", make("bdi", "", name)), leader);
  const node = make("li", "", make("span", "lines", title, facts), remove, status);
  const update = (member) => {
    const [isOwn, { text, tone }] = [name === store.state.name, statusOf(member)];
    leader.hidden = !member.is_leader;
    remove.hidden = isOwn || !ownMember().is_leader;
    write(facts, joined([isOwn && "You", `as ${member.character}`], ", "));
    write(status, text);
    mark(status, { tone });
  };
  return { node, update };
}

function onlineRow({ name }) {
  const note = make("span", "quiet");
  const node = make("li", "", make("span", "grow clip", careerButton(name)), note);
  return { node, update: ({ activity }) => write(note, ACTIVITIES[activity] ?? activity) };
}

const waitText = ({ name, held_back_seconds: left }) =>
  `${name === store.state.name ? "You" : name} left a match at its start, and can queue for other players again in ${clock(left)}.`;

function stateText({ state, queued_seconds: queued, is_server_full: isFull, members, choice }) {
  if (state !== "no_server") return STATES[state] ?? state;
  if (queued === null) {
    const heldBack = choice.opponents === "queue" && members.find((member) => member.held_back_seconds);
    if (heldBack) return waitText(heldBack);
    if (ownMember().is_ready) return "Waiting for the rest of the party.";
    return members.length > 1 ? "It starts when everyone is ready." : "Get ready to play, or invite friends first.";
  }
  if (isFull) return `The server has no room for another match just now. You keep your place, ${clock(queued)}.`;
  const { bots, bot_seconds: wait } = store.catalog;
  const left = Math.ceil(wait - queued);
  const botText = left > 0 ? `Bots fill in after ${clock(left)} more.` : "Bots are about to fill in.";
  const looking = `Looking for players, ${clock(Math.floor(queued))}`;
  return joined([looking, bots && choice.opponents === "queue" && botText], ". ");
}

function showChoices() {
  const { catalog, characters, state: { party, character, seat } } = store;
  const isLeader = ownMember().is_leader;
  $("arena").disabled = $("opponents").disabled = !isLeader || party.state !== "no_server";
  $("chosen-character").disabled = Boolean(seat);
  $("leader-chooses").hidden = isLeader;
  if (choicesInFlight) return;
  showMapChoice(party.choice);
  const opponents = Object.entries(OPPONENTS).map(([value, label]) => ({ value, label }));
  fillSelect($("opponents"), opponents.filter((it) => it.value !== "bots" || catalog.bots), party.choice.opponents);
  fillSelect($("chosen-character"), characters.map((it) => ({ value: it.id, label: it.name })), character);
}

function show() {
  const { party, online } = store.state;
  const isReady = ownMember().is_ready;
  sync($("party-members"), party.members, (it) => it.name, memberRow);
  write($("ready-count"), `${party.ready}/${party.members.length} ready`);
  write($("ready"), isReady ? "Ready. Tap to cancel" : "I am ready");
  $("ready").setAttribute("aria-pressed", isReady);
  $("ready").hidden = party.state !== "no_server";
  write($("party-state"), stateText(party));
  mark($("party-state"), { state: party.state, tone: party.queued_seconds === null ? "" : "warn" });
  writeOrHide($("notice"), party.notice);
  write($("party-link"), party.link ?? "");
  $("party-invitation").hidden = !party.link;
  $("party-invite").disabled = party.members.length >= store.catalog.max_party;
  $("party-leave").hidden = party.members.length < 2;
  showChoices();
  write($("online-count"), online.count);
  sync($("online"), online.members, (it) => it.name, onlineRow);
}

async function choose(request) {
  choicesInFlight++;
  await request.catch(showError);
  choicesInFlight--;
  if (store.state) showChoices();
}

onChange(show);
$("arena").onchange = $("opponents").onchange = () => {
  choose(changeState("PUT", "party/choice", { ...chosenMap(), opponents: $("opponents").value || "queue" }));
};
$("chosen-character").onchange = ({ target }) => choose(chooseCharacter(target.value));
onClick("ready", () => changeState("PUT", "party/ready", { is_ready: !ownMember().is_ready }));
onClick("party-invite", () => changeState("POST", "party/link"));
onClick("party-leave", () => changeState("POST", "party/leave"));
