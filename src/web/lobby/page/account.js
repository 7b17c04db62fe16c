// The member's name and account, their sign-ins, and links for `furyd play` and for other devices.

import { joined } from "./abilities.js";
import { get, sendCommand } from "./api.js";
import { endOwnSignIn } from "./device.js";
import { $, ask, button, dateText, make, onSubmit, sync, toast, write } from "./dom.js";
import { on, refresh, store } from "./store.js";
import { signOut } from "./welcome.js";
import { guarded, onClick, showError } from "./widgets.js";

const KINDS = { browser: "Sign-in link", play: "furyd play", device: "A device" };
const REVOKED = {
  browser: "The link stops working, and every other device that came by it is signed out.",
  play: "The link stops working, and so does a furyd play that uses it.",
  device: "That device is signed out. Your sign-in link still works there, unless you revoke it too.",
};

// `name` is "play" or "device". An empty text hides the box.
function showLink(name, text) {
  write($(`${name}-link`), text);
  $(`${name}-link-box`).hidden = !text;
}

async function revoke({ id, kind }) {
  if (!(await ask("Revoke this sign-in?", REVOKED[kind], "Revoke"))) return;
  await sendCommand("DELETE", `sign-ins/${id}`);
  if (kind !== "device") showLink(kind === "play" ? "play" : "device", "");
  await loadSignIns();
}

function signInRow(signIn) {
  const title = joined([signIn.label ?? KINDS[signIn.kind] ?? signIn.kind, signIn.is_current && "this browser"]);
  const facts = make("span", "quiet");
  const lines = make("span", "lines", make("b", "", make("bdi", "", title)), facts);
  const action = signIn.is_current ? "" : button("Revoke", guarded(() => revoke(signIn)), "danger");
  const update = ({ created, last_used: used }) =>
    write(facts, joined([`Made ${dateText(created)}`, used ? `last used ${dateText(used)}` : "not used yet"]));
  return { node: make("li", "", lines, action), update };
}

async function loadSignIns() {
  sync($("sign-ins"), await get("sign-ins"), (signIn) => signIn.id, signInRow);
}

async function rename() {
  const { name } = await sendCommand("PUT", "account/name", { name: $("new-name").value });
  $("rename").reset();
  toast(`You are now ${name}.`);
  await Promise.all([refresh("state"), refresh("characters")]);
}

async function deleteAccount() {
  const warning = "Your characters, their bags and your ratings go with it. This cannot be undone.";
  if (!(await ask(`Delete the account ${store.state.name}?`, warning, "Delete"))) return;
  await sendCommand("POST", "account/delete", { name: $("delete-name").value });
  signOut("Your account is deleted.");
}

on("tab", () => store.tab === "account" && loadSignIns().catch(showError));
on("stale", () => store.tab === "account" && loadSignIns().catch(() => {}));
onSubmit($("rename"), guarded(rename));
onSubmit($("delete-account"), guarded(deleteAccount));
on("signed-out", () => {
  for (const name of ["play", "device"]) showLink(name, "");
  sync($("sign-ins"), []);
  $("delete-account").reset();
});
onClick("play-link-get", async () => {
  const { link } = await sendCommand("POST", "sign-ins", { kind: "play" });
  const { practice } = store.about;
  showLink("play", `furyd play "${link}"${practice ? "" : ' --game "C:/Games/Fury"'}`);
  $("play-link-folder").hidden = practice;
  await loadSignIns();
});
onClick("device-link-get", async () => {
  showLink("device", (await sendCommand("POST", "sign-ins", { kind: "browser" })).link);
  await loadSignIns();
});
onClick("sign-out", async () => {
  const warning = "You will need your sign-in link to return. If you have not kept it, cancel and get one under Another device.";
  if (!(await ask("Sign out?", warning, "Sign out"))) return;
  const isEnded = await endOwnSignIn();
  signOut(isEnded ? "" : "This browser has forgotten its sign-in, but the server was not told. Revoke it from another device.");
});
