// The member's secret, and requests that carry it.

const PATIENCE_MS = 15000;
const POLL_PATIENCE_MS = 4000;

export class Refusal extends Error {
  constructor(status, reply) {
    super(reply?.error ?? `The server answered with status ${status}.`);
    this.status = status;
    this.reply = reply;
  }
}

// Storage throws where the browser blocks site data; a value then lasts until a reload.
export function storedValue(storage, key) {
  const attempt = (use) => {
    try {
      return use(window[storage]);
    } catch {
      return null;
    }
  };
  let value = attempt((it) => it.getItem(key));
  const set = (next) => {
    // Another tab may have stored a newer value, which is not this tab's to remove.
    attempt((it) => (next ? it.setItem(key, next) : it.getItem(key) === value && it.removeItem(key)));
    value = next;
  };
  const listeners = [];
  addEventListener("storage", (event) => {
    const latest = attempt((area) => area.getItem(key));
    if (event.storageArea !== attempt((area) => area) || latest === value) return;
    value = latest;
    for (const listener of listeners) listener();
  });
  return { get: () => value, set, whenChangedElsewhere: (listener) => void listeners.push(listener) };
}

export const secret = storedValue("localStorage", "secret");

let onUnauthorized = () => {};

export function whenUnauthorized(listener) {
  onUnauthorized = listener;
}

// `bearer` is null for the routes that need no secret.
export async function requestAs(bearer, method, path, body, patience = PATIENCE_MS) {
  // A header cannot hold every character that a person can paste.
  if (bearer && !/^[!-~]+$/.test(bearer)) throw new Refusal(401, { error: "That is not a sign-in link." });
  const response = await fetch(`api/${path}`, {
    method,
    headers: bearer ? { Authorization: `Bearer ${bearer}` } : {},
    body: method === "POST" || method === "PUT" ? JSON.stringify(body ?? {}) : undefined,
    signal: AbortSignal.timeout(patience),
  });
  // A proxy's refusal is not JSON.
  if (!response.ok) throw new Refusal(response.status, await response.json().catch(() => null));
  const text = await response.text();
  return text ? JSON.parse(text) : null;
}

async function request(method, path, body, patience) {
  const bearer = secret.get();
  try {
    const reply = await requestAs(bearer, method, path, body, patience);
    if (bearer !== secret.get()) throw new Refusal(401, { error: "You have signed out." });
    return reply;
  } catch (error) {
    if (error.status === 401 && bearer && bearer === secret.get()) onUnauthorized(error.message);
    throw error;
  }
}

export const get = (path) => request("GET", path, undefined, POLL_PATIENCE_MS);

// For input, which is worthless once it is late.
export const post = (path, body) => request("POST", path, body, POLL_PATIENCE_MS);

export const sendCommand = (method, path, body) => request(method, path, body, PATIENCE_MS);

export const explain = (error) =>
  (error instanceof Refusal ? error.message : "The server did not answer.");
