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
let onChange = () => {};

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

async function request(method, path, body, patience) {
  // A header cannot hold every character that a person can paste.
  if (!/^[!-~]+$/.test(token)) throw new Refusal(401, "That is not a token.");
  const response = await fetch(`api/${path}`, {
    method,
    headers: { Authorization: `Bearer ${token}` },
    body: body && JSON.stringify(body),
    signal: AbortSignal.timeout(patience),
  });
  const reply = response.status === 204 ? null : await response.json();
  if (!response.ok) throw new Refusal(response.status, reply.error);
  return reply;
}

export const get = (path) => request("GET", path, undefined, POLL_PATIENCE_MS);

// For input that comes many times a second, and so must not make the page ask for the status.
export const post = (path, body) => request("POST", path, body, POLL_PATIENCE_MS);

// EventSource cannot send a header, and would need the token in its address.
export async function openStream(path, signal) {
  const headers = { Authorization: `Bearer ${token}` };
  const response = await fetch(`api/${path}`, { headers, signal });
  if (!response.ok) throw new Refusal(response.status, (await response.json()).error);
  return response.body;
}

export async function sendCommand(method, path, body) {
  const reply = await request(method, path, body, PATIENCE_MS);
  onChange();
  return reply;
}

export function afterEachCommand(listener) {
  onChange = listener;
}

export function explain(error) {
  if (!(error instanceof Refusal)) return "The server did not answer.";
  return error.message.charAt(0).toUpperCase() + error.message.slice(1);
}
