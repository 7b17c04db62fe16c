// The member's sign-ins, and links for `furyd play` and for other devices.

import { get, sendCommand } from "./api.js";
import { dateText, joined } from "./describe.js";
import { $, ask, button, make, sync, write } from "./dom.js";
import { on, store } from "./store.js";
import { signOut } from "./welcome.js";
import { guarded, onClick, showError } from "./widgets.js";

const KINDS = { browser: "Sign-in link", play: "furyd play" };

// `name` is "play" or "device". An empty text hides the box.
function showLink(name, text) {
  write($(`${name}-link`), text);
  $(`${name}-link-box`).hidden = !text;
}

async function revoke({ id, kind, is_current: isCurrent }) {
  const effect = isCurrent
    ? "This browser uses it, so you will be signed out. You will need another sign-in link to return."
    : "Its link stops working, and whatever uses it is signed out.";
  if (!(await ask("Revoke this sign-in?", effect, "Revoke"))) return;
  await sendCommand("DELETE", `sign-ins/${id}`);
  if (isCurrent) return signOut();
  showLink(kind === "play" ? "play" : "device", "");
  await loadSignIns();
}

function signInRow(signIn) {
  const title = joined([KINDS[signIn.kind] ?? signIn.kind, signIn.is_current && "this browser"]);
  const lines = make("span", "lines", make("b", "", title), make("span", "quiet", dateText(signIn.created)));
  return { node: make("li", "", lines, button("Revoke", guarded(() => revoke(signIn)), "danger")) };
}

async function loadSignIns() {
  sync($("sign-ins"), await get("sign-ins"), (it) => `${it.id}/${it.kind}/${it.created}`, signInRow);
}

on("tab", () => store.tab === "account" && loadSignIns().catch(showError));
on("signed-out", () => {
  for (const name of ["play", "device"]) showLink(name, "");
  sync($("sign-ins"), []);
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
  if (await ask("Sign out?", warning, "Sign out")) signOut();
});
