// Values as the inspector shows and takes them.

import { explain, sendCommand } from "./api.js";
import { write } from "./dom.js";

export const showValue = (value) => JSON.stringify(value);

class Mistyped extends Error {}

const HINTS = {
  "[": "Type a list with commas and both brackets, such as [100, 0, 30].",
  "{": 'Type a struct with its names in double quotes, such as {"X": 1, "Y": 2}.',
  '"': "Close the double quote, or leave both quotes out.",
};

// What is not JSON is text, so that names and enum entries need no quotes.
export function parseValue(typed, name, type = "") {
  const [text, isText] = [typed.trim(), ["string", "name"].includes(type)];
  try {
    const value = JSON.parse(text);
    return isText && value !== null && typeof value !== "string" ? text : value;
  } catch {
    if (isText || !HINTS[text[0]]) return text;
    throw new Mistyped(`Cannot read the value of ${name}. ${HINTS[text[0]]}`);
  }
}

// A refusal names the nearest candidates, so it stays beside the form rather than in a toast.
export async function submit(reply, done, path, readBody) {
  write(reply, "");
  try {
    await sendCommand("POST", path, readBody());
    Object.assign(reply, { className: "reply", textContent: done });
  } catch (error) {
    // As it was written: it may begin with a name whose case matters.
    const reason = error.status || error instanceof Mistyped ? error.message : explain(error);
    Object.assign(reply, { className: "reply error", textContent: reason });
  }
}
