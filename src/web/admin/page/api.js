// The token, and requests that carry it.

const PATIENCE_MS = 15000;
const POLL_PATIENCE_MS = 4000;

export class Refusal extends Error {
  constructor(status, reason) {
    super(reason);
    this.status = status;
  }
}

let token = null;
let run = null;
let onChange = () => {};
const restartListeners = [];

// Storage throws where the browser blocks site data; the token then lasts until a reload.
export function stored(use) {
  try {
    return use(sessionStorage);
  } catch {
    return null;
  }
}

export function setToken(text) {
  token = text;
  stored((storage) => (text ? storage.setItem("token", text) : storage.removeItem("token")));
}

// Takes the token out of the address bar, so that a screenshot or a bookmark does not hold it.
export function findToken() {
  const given = new URLSearchParams(location.search).get("token");
  if (given !== null) history.replaceState(null, "", location.pathname);
  setToken(given || stored((storage) => storage.getItem("token")));
}

export const hasToken = () => Boolean(token);

export const downloadLink = (name) =>
  `api/recordings/${encodeURIComponent(name)}?token=${encodeURIComponent(token)}`;

// Ids begin anew at each start, so a request says which run its ids are from.
function headersFor(path) {
  const headers = { Authorization: `Bearer ${token}` };
  return run === null || path === "status" ? headers : { ...headers, "Furyd-Run": run };
}

export function setRun(latest) {
  const hasRestarted = run !== null && run !== latest;
  run = latest;
  if (hasRestarted) for (const listener of restartListeners) listener();
}

export function afterEachRestart(listener) {
  restartListeners.push(listener);
}

// A proxy's refusal is not JSON.
async function refusalOf(response) {
  const reply = await response.json().catch(() => null);
  return new Refusal(response.status, reply?.error ?? `The request failed with status ${response.status}.`);
}

async function request(method, path, body, patience) {
  // A header cannot hold every character that a person can paste.
  if (!/^[!-~]+$/.test(token)) throw new Refusal(401, "That is not a token.");
  const response = await fetch(`api/${path}`, {
    method,
    headers: headersFor(path),
    body: body && JSON.stringify(body),
    signal: AbortSignal.timeout(patience),
  });
  if (!response.ok) throw await refusalOf(response);
  const listeners = response.headers.get("Furyd-Listeners");
  if (listeners !== null) return { listeners: Number(listeners) };
  return response.status === 204 ? null : response.json();
}

export const get = (path) => request("GET", path, undefined, POLL_PATIENCE_MS);

// For input that comes many times a second, and so must not make the page ask for the status.
export const post = (path, body) => request("POST", path, body, POLL_PATIENCE_MS);

// EventSource cannot send a header, and would need the token in its address.
export async function openStream(path, signal) {
  const response = await fetch(`api/${path}`, { headers: headersFor(path), signal });
  if (!response.ok) throw await refusalOf(response);
  return response.body;
}

export async function sendCommand(method, path, body) {
  try {
    return await request(method, path, body, PATIENCE_MS);
  } catch (error) {
    if (error instanceof Refusal) throw error;
    throw new Refusal(503, "The server did not answer. It may still have carried that out.");
  } finally {
    // A refusal often means that the page is out of date.
    onChange();
  }
}

export function afterEachCommand(listener) {
  onChange = listener;
}

export function explain(error) {
  if (!(error instanceof Refusal)) return "The server did not answer.";
  // A message may begin with the name of a file, a key or a player, whose case matters.
  if (!/^[a-z]+[ ,;]/.test(error.message)) return error.message;
  return error.message.charAt(0).toUpperCase() + error.message.slice(1);
}
