// The screen for someone who is not signed in.

import { explain, requestAs, secret } from "./api.js";
import { $, onSubmit, write } from "./dom.js";
import { invitation, openLink, partyCode } from "./links.js";
import { on, store, switchSecret } from "./store.js";
import { guarded } from "./widgets.js";

export function showWelcome() {
  const { about } = store;
  $("welcome").hidden = !about || Boolean(secret.get());
  if (!about) return;
  const maySignUp = about.is_open || Boolean(invitation.get());
  write($("welcome-title"), `Welcome to ${about.name}`);
  $("sign-up").hidden = !maySignUp;
  $("needs-invitation").hidden = maySignUp;
  $("welcome-party").hidden = !partyCode.get();
}

export function signOut(reason = "") {
  write($("welcome-reason"), reason);
  switchSecret(null);
}

function showSignInLink(link) {
  write($("sign-in-link"), link);
  $("new-member").hidden = !link;
}

async function signUp() {
  for (const id of ["welcome-reason", "sign-up-error"]) write($(id), "");
  try {
    const body = { name: $("name").value.trim(), invitation: invitation.get() ?? undefined };
    const member = await requestAs(null, "POST", "members", body);
    invitation.set(null);
    $("sign-up").reset();
    switchSecret(member.secret);
    showSignInLink(member.link);
  } catch (error) {
    // A dead invitation must not keep someone out of a server that needs none.
    if (error.status === 403 && store.about.is_open) invitation.set(null);
    write($("sign-up-error"), explain(error));
  }
}

async function openPastedLink() {
  const text = $("pasted-link").value.trim();
  $("sign-in").reset();
  write($("welcome-reason"), "");
  // Without a "#", it may be the bare secret.
  await openLink(text.includes("#") ? text.split("#").pop() : { "sign-in": text });
  showWelcome();
}

onSubmit($("sign-up"), guarded(signUp));
onSubmit($("sign-in"), guarded(openPastedLink));
$("new-member-close").onclick = () => showSignInLink("");
on("signed-out", () => showSignInLink(""));
