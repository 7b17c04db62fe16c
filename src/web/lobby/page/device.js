// This browser's own sign-in, which it gets in exchange for a sign-in link.
// @ts-check

import { get, requestAs, secret, sendCommand } from "./api.js";

// The first that a user agent names is the one. Most also name those further down.
const BROWSERS = { "Edg/": "Edge", "OPR/": "Opera", "Firefox/": "Firefox", "Chrome/": "Chrome", "Safari/": "Safari" };
const SYSTEMS = { Android: "Android", iPhone: "iPhone", iPad: "iPad", Windows: "Windows", Mac: "Mac", Linux: "Linux" };

/** @param {Record<string, string>} names */
const recognise = (names) => Object.entries(names).find(([sign]) => navigator.userAgent.includes(sign))?.[1];

const deviceLabel = () => `${recognise(BROWSERS) ?? "A browser"} on ${recognise(SYSTEMS) ?? "another system"}`;

// From then on the browser no longer holds the link's own secret.
export async function ensureOwnSignIn() {
  /** @type {{ kind: string, is_current: boolean }[]} */
  const signIns = await get("sign-ins");
  if (signIns.some((signIn) => signIn.is_current && signIn.kind === "device")) return;
  const own = await sendCommand("POST", "sign-ins", { kind: "device", label: deviceLabel() });
  secret.set(own.secret);
}

// Returns false if the server could not be told.
export const endOwnSignIn = () =>
  requestAs(secret.get(), "DELETE", "sign-ins/current").then(() => true, (error) => error.status === 401);
