// The links that people open or paste: an invitation, a sign-in, a party or one for `furyd play`.

import { explain, requestAs, secret, storedValue } from "./api.js";
import { $, ask, toast, write } from "./dom.js";
import { changeState, store, switchSecret } from "./store.js";
import { openTab } from "./tabs.js";
import { showError } from "./widgets.js";

// Both wait for the sign-up, and so must outlast a reload.
export const invitation = storedValue("sessionStorage", "invitation");
export const partyCode = storedValue("sessionStorage", "party");

async function signIn(given) {
  if (given === secret.get()) return;
  const warning = "This browser is already signed in. To come back to that account, you will need its own sign-in link.";
  if (secret.get() && !(await ask("Sign in with this link instead?", warning, "Sign in"))) return;
  try {
    await requestAs(given, "GET", "sign-ins");
  } catch (error) {
    // A dead link must not cost the secret that works. One that could not be checked is kept.
    if (error.status === 401 || error.status === 403) {
      return secret.get() ? showError(error) : write($("welcome-reason"), explain(error));
    }
  }
  write($("welcome-reason"), "");
  switchSecret(given);
}

// Takes what follows a link's "#".
export async function openLink(fragment) {
  const parts = new URLSearchParams(fragment);
  if (parts.has("play")) $("play-link-help").hidden = false;
  if (parts.get("invitation")) {
    invitation.set(parts.get("invitation"));
    if (secret.get()) toast("You are already signed in, so you need no invitation.");
  }
  if (parts.get("sign-in")) await signIn(parts.get("sign-in"));
  if (parts.get("party")) partyCode.set(parts.get("party"));
}

// Clears the address bar first, so that a screenshot or a bookmark holds no secret.
export function openAddressBar() {
  const fragment = location.hash.slice(1);
  if (fragment) history.replaceState(null, "", location.pathname + location.search);
  return openLink(fragment);
}

export async function joinPendingParty() {
  const code = partyCode.get();
  if (!code) return;
  try {
    await changeState("POST", "party/join", { code });
    openTab("play");
    toast(`You are in ${store.state.party.members.find((it) => it.is_leader).name}'s party.`);
  } catch (error) {
    // Without an answer about the code itself, the next poll tries again.
    if (!error.status || error.status === 401) throw error;
    showError(error);
  }
  if (partyCode.get() === code) partyCode.set(null);
}

$("play-link-help-close").onclick = () => void ($("play-link-help").hidden = true);
