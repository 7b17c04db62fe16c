// Plays a seat from the page: sends the keys to its headless client, aims, and shows its hotbar.
// @ts-check

import { explain, post } from "./api.js";
import { heading, listen } from "./controls.js";
import { toast, write } from "./dom.js";
import { element } from "./elements.js";
import { fighterIn, isAlive } from "./fighters.js";
import { describeSlot, showHotbar, showReceived } from "./hotbar.js";
import { InputQueue } from "./input-queue.js";

const USUAL_GAP_MS = 125;
// This keeps even a flurry of keys under 15 requests a second.
const LEAST_GAP_MS = 75;
const RETRY_MS = 500;

/**
 * @typedef {{ id: number, name: string }} Fighter
 * @typedef {object} Frame What the server answers to an input. `docs/api.md` explains each key.
 * @property {number} match
 * @property {number} seat
 * @property {string} state
 * @property {string | null} error
 * @property {object[]} received
 * @property {{ fight: { fighters: Fighter[] } | null } | null} [status]
 * @property {Record<string, import("./abilities.js").Ability>} [abilities]
 *
 * @typedef {object} Page What differs between the pages.
 * @property {import("./plot.js").Plot} plot
 * @property {() => boolean} isInView Whether the seat's match is on the screen.
 * @property {(frame: Frame) => void} onFrame
 * @property {(reason: string | null) => void} onEnd The client is gone.
 */

/** @param {number} ms */
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export class Player {
  /** @type {Frame | null} The latest, or null without a seat. */
  frame = null;
  #page;
  /** @type {InputQueue | null} Each seat gets a new one. */
  #queue = null;
  /** @type {number | null} */
  #targetId = null;
  #wake = () => {};

  /** @param {Page} page */
  constructor(page) {
    this.#page = page;
    listen({
      isActive: () => this.#isActive(),
      onHeading: () => this.#add((queue) => queue.noteHeading(heading())),
      onUse: this.#use,
      onCancel: () => this.#aimAt(null),
    });
    // A click would miss: a running fighter is gone from under the pointer before the button is up.
    element("plot").onpointerdown = ({ clientX, clientY }) => {
      const id = this.#isActive() ? page.plot.fighterNear(clientX, clientY) : null;
      if (id !== null) this.#aimAt(id);
    };
  }

  /** @param {Frame} frame The server's answer to taking the seat. */
  start(frame) {
    this.stop();
    this.frame = frame;
    this.#queue = new InputQueue();
    showReceived(frame, true);
    this.#run(this.#queue);
  }

  stop() {
    this.frame = null;
    this.#queue = null;
    this.#targetId = null;
    showHotbar(undefined, {}, this.#use);
    this.show();
  }

  /** @param {string} line */
  say(line) {
    this.#add((queue) => queue.addLine(line));
  }

  show() {
    const { plot } = this.#page;
    const target = this.#target();
    this.#targetId = target?.id ?? null;
    if (!this.frame || !this.#isActive()) return plot.highlight(null, null);
    const { seat, state, status, abilities = {} } = this.frame;
    plot.highlight(seat, this.#targetId);
    const aim = status?.fight ? `Target: ${target?.name ?? "nearest enemy"}` : "You have a seat.";
    write(element("play-state"), state === "playing" ? aim : "Joining…");
    showHotbar(this.#own(), abilities, this.#use);
    if (heading().some(Boolean)) plot.scrollToOwn();
  }

  #isActive() {
    return this.#queue !== null && this.#page.isInView();
  }

  #own() {
    return this.frame?.status ? fighterIn(this.frame.status, this.frame.seat) : undefined;
  }

  #target() {
    const fighters = this.frame?.status?.fight?.fighters;
    return fighters?.find((fighter) => fighter.id === this.#targetId && isAlive(fighter));
  }

  /** @param {number | null} id */
  #aimAt(id) {
    this.#targetId = id === this.#own()?.id || id === this.#targetId ? null : id;
    this.show();
  }

  /** @param {number} slot */
  #use = (slot) => {
    describeSlot(slot);
    this.#add((queue) => queue.addUse({ slot, target_id: this.#target()?.id }));
  };

  /** @param {(queue: InputQueue) => void} add */
  #add(add) {
    if (this.#queue) add(this.#queue);
    this.#wake();
  }

  /**
   * It makes one request at a time, so that an older heading never overtakes the stop.
   * @param {InputQueue} queue
   */
  async #run(queue) {
    while (this.#queue === queue) {
      const least = sleep(LEAST_GAP_MS);
      const due = new Promise((resolve) => {
        this.#wake = () => resolve(null);
        setTimeout(resolve, USUAL_GAP_MS);
      });
      await this.#exchange(queue);
      await Promise.all([least, due]);
    }
  }

  /** @param {InputQueue} queue */
  async #exchange(queue) {
    const input = queue.take(this.#isActive() ? heading() : [0, 0]);
    const { frame, error } = await post("play/input", input).then(
      (frame) => ({ frame, error: null }),
      (error) => ({ frame: null, error }),
    );
    if (this.#queue !== queue) return;
    if (frame?.state === "ended" || [401, 404].includes(error?.status)) {
      this.#queue = null;
      this.#page.onEnd(frame?.error ?? null);
    } else if (frame) {
      this.frame = frame;
      showReceived(frame, false);
      this.show();
      this.#page.onFrame(frame);
    } else if (error.status === 400) {
      toast(explain(error), true);
    } else {
      // A server that does not answer has its own banner, and the client may outlast the gap.
      if (error.status === 429) queue.putBack(input);
      await sleep(RETRY_MS);
    }
  }
}
