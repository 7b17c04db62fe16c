// The exchange with the member's headless client: input goes up, and its view comes back.

import { post } from "./api.js";
import { heading } from "./controls.js";

const USUAL_GAP_MS = 125;
// Keeps even a flurry of keys under 15 requests a second.
const LEAST_GAP_MS = 75;
const RETRY_MS = 500;

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export class InputLoop {
  #unsent = null;
  #isRunning = true;
  #wake = () => {};

  // `onView(view)` gets each reply, and `onEnd(reason)` is called if the client is gone.
  constructor(handlers) {
    this.#run(handlers);
  }

  // Sends `input` and the current heading as soon as the rate allows.
  send(input = {}) {
    this.#unsent = { ...this.#unsent, ...input };
    this.#wake();
  }

  stop() {
    this.#isRunning = false;
  }

  // One request at a time, so that an older heading never overtakes the stop.
  async #run({ onView, onEnd }) {
    while (this.#isRunning) {
      const body = { ...this.#unsent, heading: heading() };
      this.#unsent = null;
      const least = sleep(LEAST_GAP_MS);
      const due = new Promise((resolve) => {
        this.#wake = resolve;
        setTimeout(resolve, USUAL_GAP_MS);
      });
      const { view, error } = await post("play/input", body).then((view) => ({ view }), (error) => ({ error }));
      if (!this.#isRunning) return;
      if (error?.status === 404 || view?.state === "ended") return onEnd(view?.error);
      // A server that does not answer has its own banner, and the client may outlast the gap.
      if (error) await sleep(RETRY_MS);
      else onView(view);
      await Promise.all([least, due]);
    }
  }
}
