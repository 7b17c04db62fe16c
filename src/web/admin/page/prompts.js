// Questions that need more than a yes: a name, or the reason and the end of a ban or a mute.
// @ts-check

import { ask, write } from "./dom.js";
import { element, input, select } from "./elements.js";

/**
 * @param {string} fields The id of the fieldset that the dialog shows for this question.
 * @param {[string, string, string]} words The title, the text, and what the button says.
 */
async function askWith(fields, words) {
  element(fields).hidden = false;
  const isConfirmed = await ask(...words);
  element(fields).hidden = true;
  return isConfirmed;
}

/**
 * Returns null if the host cancels.
 * @param {string} present
 * @param {string} text
 */
export async function askName(present, text) {
  input("prompt-name").value = present;
  return (await askWith("name-fields", [`Rename ${present}`, text, "Rename"])) ? input("prompt-name").value : null;
}

/**
 * Returns null if the host cancels.
 * @param {string} verb
 * @param {string} whom
 * @param {string} text
 * @param {string} [option] What a ticked box beside the terms stands for.
 */
export async function askTerms(verb, whom, text, option) {
  input("terms-reason").value = "";
  select("terms-span").value = "";
  input("terms-option").checked = Boolean(option);
  element("terms-option-field").hidden = !option;
  write(element("terms-option-text"), option ?? "");
  if (!(await askWith("terms-fields", [`${verb} ${whom}?`, text, verb]))) return null;
  const terms = { reason: input("terms-reason").value, seconds: Number(select("terms-span").value) || null };
  return { terms, hasOption: input("terms-option").checked };
}

element("confirm-no").onclick = () => element("confirm").closest("dialog")?.close();
