// A fight's parts on the plot other than its fighters: ranges, zones, pickups, carriables, projectiles and hits.

import { make, mark, svg, sync } from "./dom.js";
import { isAlive } from "./fighters.js";
import { carriableMark, zoneMark } from "./objectives.js";

const HIT_MS = 1100;
// After a longer gap between reports, as in a hidden tab, the hits are too old to show.
const STALE_MS = 3000;
// In pixels, so that hits that land together do not cover each other.
const HIT_OFFSETS = ["-6px 0", "6px -13px", "0 -26px"];

function ranges() {
  const [leash, notice, reach] =
    ["leash", "notice", "reach"].map((name) => svg("circle", { class: name }));
  const around = svg("g", { class: "around" });
  const node = svg("g", {});
  around.append(notice, reach);
  node.append(leash, around);
  const update = ({ location: [x, y], monster }) => {
    mark(node, { behaviour: monster.behaviour });
    around.style.transform = `translate(${x}px, ${y}px)`;
    leash.setAttribute("cx", monster.home[0]);
    leash.setAttribute("cy", monster.home[1]);
    leash.setAttribute("r", monster.leash);
    notice.setAttribute("r", monster.notice);
    reach.setAttribute("r", monster.reach);
  };
  return { node, update };
}

export class Effects {
  #ranges = svg("svg", { class: "ranges" });
  #zones = svg("svg", { class: "ranges" });
  #pickups = make("div");
  #carriables = make("div");
  #projectiles = make("div");
  #hits = make("div");
  #place;
  #previous = null;
  node = make("div", "", this.#ranges, this.#zones, this.#pickups, this.#carriables, this.#projectiles, this.#hits);

  // `place(node, location)` puts an element on the chart.
  constructor(place) {
    this.#place = place;
  }

  show({ id, fight }, box) {
    const key = (it) => `${id}/${it.id}`;
    const monsters = fight?.fighters.filter((it) => it.monster && isAlive(it)) ?? [];
    this.#ranges.setAttribute("viewBox", box.join(" "));
    sync(this.#ranges, monsters, key, ranges);
    this.#zones.setAttribute("viewBox", box.join(" "));
    sync(this.#zones, fight?.zones ?? [], key, zoneMark);
    sync(this.#carriables, fight?.carriables ?? [], key, () => carriableMark(this.#place));
    sync(this.#pickups, fight?.pickups ?? [], key, (it) => this.#entity("pickup", it));
    sync(this.#projectiles, fight?.projectiles ?? [], key, (it) => this.#entity("projectile", it));
    const [previous, now] = [this.#previous, performance.now()];
    if (fight && previous?.id === id && now - previous.at < STALE_MS) {
      this.#showHits(fight, previous.fight);
    }
    this.#previous = fight && { id, fight, at: now };
  }

  #entity(kind, { name, purpose = "" }) {
    const node = Object.assign(make("div", "entity", make("i", `${kind} ${purpose}`)), { title: name });
    return { node, update: ({ location }) => this.#place(node, location) };
  }

  #showHits(fight, before) {
    const seen = before.hits.at(-1)?.number ?? 0;
    // A monster may be gone by the report that has its last hit.
    const fighters = [...fight.fighters, ...before.fighters];
    for (const { number, victim, amount, absorbed, is_healing: isHealing } of fight.hits) {
      const location = number > seen && fighters.find((it) => it.id === victim)?.location;
      if (!location || amount + absorbed === 0) continue;
      const text = make("b", isHealing ? "hit healing" : "hit",
        amount ? `${isHealing ? "+" : "−"}${amount}` : "",
        absorbed ? make("span", "absorbed", `(${absorbed})`) : "");
      const node = make("div", "entity", text);
      node.style.translate = HIT_OFFSETS[number % HIT_OFFSETS.length];
      this.#place(node, location);
      this.#hits.append(node);
      setTimeout(() => node.remove(), HIT_MS);
    }
  }
}
