// What the player has done since the last request. Nothing in it replaces anything earlier.
// @ts-check

const MAX_USES_PER_REQUEST = 32;

/**
 * @typedef {{ slot: number, target_id?: number }} Use
 * @typedef {{ heading: number[], uses: Use[], say?: string }} Input
 */

export class InputQueue {
  /** @type {Use[]} */
  #uses = [];
  /** @type {string[]} */
  #lines = [];
  /** @type {number[] | null} The last heading that walks, unless it has been sent. */
  #unsentStep = null;

  /** @param {Use} use */
  addUse(use) {
    this.#uses.push(use);
  }

  /** @param {string} line */
  addLine(line) {
    this.#lines.push(line);
  }

  /** @param {number[]} heading */
  noteHeading(heading) {
    if (heading.some(Boolean)) this.#unsentStep = heading;
  }

  /**
   * A key that went down and up between two requests still makes a step.
   * @param {number[]} held The heading of the keys that are down now.
   * @returns {Input}
   */
  take(held) {
    const heading = held.some(Boolean) ? held : (this.#unsentStep ?? held);
    this.#unsentStep = null;
    return { heading, uses: this.#uses.splice(0, MAX_USES_PER_REQUEST), say: this.#lines.shift() };
  }

  /** @param {Input} input One that the server has turned away without acting on it. */
  putBack({ uses, say }) {
    this.#uses.unshift(...uses);
    if (say) this.#lines.unshift(say);
  }
}
