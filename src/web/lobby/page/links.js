// The links that people open or paste: an invitation, a sign-in, a party or one for `furyd play`.

import { explain, requestAs, secret, storedValue } from "./api.js";
import { openCareer } from "./career.js";
import { endOwnSignIn } from "./device.js";
import { $, ask, toast, write } from "./dom.js";
import { changeState, store, switchSecret } from "./store.js";
import { openTab } from "./tabs.js";
import { showError } from "./widgets.js";

// Both wait for the sign-up, and so must outlast a reload. An invitation may open in another tab.
export const invitation = storedValue("sessionStorage", "invitation");
export const partyCode = storedValue("localStorage", "party");

const nameFor = (bearer) => requestAs(bearer, "GET", "state").then((state) => state.name);

async function signIn(given) {
  let name = null;
  try {
    name = await nameFor(given);
  } catch (error) {
    // A dead link must not cost the secret that works. One that could not be checked is kept.
    if (error.status === 401 || error.status === 403) {
      return secret.get() ? showError(error) : write($("welcome-reason"), explain(error));
    }
  }
  const present = secret.get() && (await nameFor(secret.get()).catch((error) => error.status !== 401));
  if (present && present === name) return toast(`You are already signed in as ${name}.`);
  if (present) {
    const warning = "This browser is already signed in. To come back to that account, you will need its own sign-in link.";
    if (!(await ask("Sign in with this link instead?", warning, "Sign in"))) return;
    await endOwnSignIn();
  }
  write($("welcome-reason"), "");
  switchSecret(given);
}

async function takeInvitation(code) {
  if (secret.get()) return toast("You are already signed in, so you need no invitation.");
  const refusal = await requestAs(null, "POST", "invitations/check", { invitation: code }).catch((error) => error);
  const isDead = refusal?.status === 403;
  invitation.set(isDead ? null : code);
  write($("welcome-reason"), isDead ? explain(refusal) : "");
}

// Takes what follows a link's "#".
export async function openLink(fragment) {
  const parts = new URLSearchParams(fragment);
  if (parts.has("play")) $("play-link-help").hidden = false;
  if (parts.get("invitation")) await takeInvitation(parts.get("invitation"));
  if (parts.get("sign-in")) await signIn(parts.get("sign-in"));
  if (parts.get("party")) partyCode.set(parts.get("party"));
  if (parts.get("member")) openCareer(parts.get("member"));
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
