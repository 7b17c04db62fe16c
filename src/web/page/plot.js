// A match from above: the map as a few SVG paths, drawn once, and one element for each pawn.

import { get } from "./api.js";
import { make, svg, sync } from "./dom.js";
import { Effects } from "./effects.js";
import { arrangeTags, figuresOf, pawn } from "./pawn.js";

const MOST_ZOOM = 16;
const LEAST_MARGIN = 300;
const DENSE_NODES = 400;
const PICK_PIXELS = 28;

const charts = new Map();

export const forgetMaps = () => charts.clear();

// The map's chart if it has arrived. A failed request is made again by the next call.
function chartOf(map) {
  if (!charts.has(map)) {
    charts.set(map, null);
    get(`maps/${encodeURIComponent(map)}`).then(
      (markers) => charts.set(map, survey(markers)),
      () => charts.delete(map),
    );
  }
  return charts.get(map);
}

// The usual distance from a node to its nearest neighbour, from a sample.
function spacing(nodes) {
  const stride = Math.ceil(nodes.length / 50);
  const gaps = nodes.filter((_, index) => index % stride === 0).map(([x, y]) =>
    nodes.reduce((least, [u, v]) => Math.min(least, Math.hypot(u - x, v - y) || least), Infinity));
  return gaps.filter(Number.isFinite).sort((a, b) => a - b)[gaps.length >> 1] ?? LEAST_MARGIN;
}

// Each run of cells is a rectangle, a little larger so that no seam shows between two rows.
function outline(runs, { corner: [left, top], cell }) {
  const rectangle = ([column, row, length]) =>
    `M${left + column * cell} ${top + row * cell}h${length * cell}v${cell * 1.1}h${-length * cell}z`;
  return runs.map(rectangle).join("");
}

// With a floor plan, its floors and walls take the place of the blots around the markers.
function survey(map) {
  const chart = { ...surveyMarkers(map), note: map.lacks_geometry };
  const plan = map.floor_plan;
  if (!plan) return chart;
  const floors = plan.floors.map((runs, shade) => [`storey shade-${shade}`, outline(runs, plan)]);
  const margin = LEAST_MARGIN / 2;
  return {
    ...chart,
    box: [plan.corner[0] - margin, plan.corner[1] - margin, plan.columns * plan.cell + 2 * margin, plan.rows * plan.cell + 2 * margin],
    paths: { ...Object.fromEntries(floors), walls: outline(plan.walls, plan), ...chart.paths, floor: "" },
  };
}

function surveyMarkers({ starts, path_nodes: nodes, paths }) {
  const spawns = starts.map((start) => start.location);
  const points = [...spawns, ...nodes, ...paths.map(([from]) => from)];
  const extent = (axis) => points.reduce(
    ([low, high], point) => [Math.min(low, point[axis]), Math.max(high, point[axis])],
    [Infinity, -Infinity],
  );
  const [[left, right], [top, bottom]] = [extent(0), extent(1)];
  const span = Math.max(right - left, bottom - top, LEAST_MARGIN);
  const reach = Math.min(spacing(nodes), span / 4);
  const margin = Math.max(span * 0.06, reach * 1.1, LEAST_MARGIN);
  // Each marker is the cap of a tiny stroke, so it keeps its size on screen at any zoom.
  const dots = (list) => list.map(([x, y]) => `M${x} ${y}l1 1`).join("");
  return {
    box: [left - margin, top - margin, right - left + 2 * margin, bottom - top + 2 * margin],
    reach,
    isDense: nodes.length > DENSE_NODES,
    paths: {
      floor: dots(points),
      edges: paths.map(([[x, y], [u, v]]) => `M${x} ${y}L${u} ${v}`).join(""),
      nodes: dots(nodes),
      starts: dots(spawns),
      hollows: dots(spawns),
    },
  };
}

export class Plot {
  #frame;
  #ground = svg("svg", {});
  #pawns = make("div");
  #world = make("div", "world", this.#ground, this.#pawns);
  #note = make("p", "map-note");
  #chart = null;
  #zoom = 1;
  #reportedAt = 0;
  #gap = 150;
  #effects = null;
  #ownSeat = null;
  #target = null;

  constructor(frame, { hasEffects = false } = {}) {
    this.#frame = frame;
    if (hasEffects) {
      this.#effects = new Effects(this.#place);
      this.#ground.after(this.#effects.node);
      this.#world.append(this.#note);
    }
    frame.append(this.#world);
  }

  show(match) {
    const chart = chartOf(match.map);
    this.#world.hidden = !chart;
    if (!chart) return;
    if (chart !== this.#chart) this.#draw(chart);
    // A glide that outlasts the usual gap between reports never stops short.
    const now = performance.now();
    this.#gap += (Math.min(now - this.#reportedAt, 2000) - this.#gap) / 4;
    this.#reportedAt = now;
    this.#world.style.setProperty("--glide", `${Math.round(this.#gap * 1.3)}ms`);
    const figures = figuresOf(match).map((it) =>
      ({ ...it, isOwn: it.seat === this.#ownSeat, isTarget: it.fighter?.id === this.#target }));
    sync(this.#pawns, figures, (figure) => figure.key, () => pawn(this.#place));
    this.#effects?.show(match, chart.box);
    // A plot without effects is a thumbnail, which shows no names.
    if (this.#effects) this.#arrangeTags(figures);
  }

  // Takes a seat's id and a fighter's, or nulls. They show with the next report.
  highlight(ownSeat, target) {
    this.#ownSeat = ownSeat;
    this.#target = target;
  }

  // The id of the living fighter nearest to a point of the window, or null if none is near.
  fighterNear(x, y) {
    const living = this.#pawns.querySelectorAll('.pawn:not([data-state="absent"], [data-state="dead"])');
    const near = [...living].map((node) => {
      const at = node.getBoundingClientRect();
      return { id: Number(node.dataset.fighter), distance: Math.hypot(at.x - x, at.y - y) };
    }).filter((it) => it.distance <= PICK_PIXELS);
    return near.sort((a, b) => a.distance - b.distance)[0]?.id ?? null;
  }

  scrollToOwn() {
    const own = this.#pawns.querySelector(".own");
    if (own && this.#zoom > 1) this.#centre(own, "smooth");
  }

  // Goes from the whole map to the host's pawn or the first, and from there keeps the middle of
  // the view. Returns whether it can go further in and out.
  zoomBy(factor) {
    const frame = this.#frame;
    const x = (frame.scrollLeft + frame.clientWidth / 2) / frame.scrollWidth;
    const y = (frame.scrollTop + frame.clientHeight / 2) / frame.scrollHeight;
    const first = this.#zoom === 1 && (this.#pawns.querySelector(".own") ?? this.#pawns.firstChild);
    this.#zoom = Math.min(MOST_ZOOM, Math.max(1, this.#zoom * factor));
    this.#world.style.setProperty("--glide", "0s");
    this.#world.style.setProperty("--zoom", this.#zoom);
    frame.classList.toggle("zoomed", this.#zoom > 1);
    frame.scrollTo(
      x * frame.scrollWidth - frame.clientWidth / 2,
      y * frame.scrollHeight - frame.clientHeight / 2,
    );
    if (first) this.#centre(first, "instant");
    return [this.#zoom < MOST_ZOOM, this.#zoom > 1];
  }

  #draw(chart) {
    this.#chart = chart;
    const paths = Object.entries(chart.paths).map(([name, d]) => svg("path", { class: name, d }));
    paths.find((path) => path.matches(".floor")).setAttribute("stroke-width", chart.reach * 2);
    this.#note.textContent = chart.note ? "No walls are enforced on this map" : "";
    this.#note.title = chart.note ?? "";
    this.#ground.setAttribute("viewBox", chart.box.join(" "));
    this.#ground.replaceChildren(...paths);
    this.#world.style.setProperty("--aspect", chart.box[2] / chart.box[3]);
    this.#world.classList.toggle("dense", chart.isDense);
  }

  #centre(node, behavior) {
    const [at, view] = [node.getBoundingClientRect(), this.#frame.getBoundingClientRect()];
    const [left, top] = [at.x - view.x - view.width / 2, at.y - view.y - view.height / 2];
    this.#frame.scrollBy({ left, top, behavior });
  }

  #arrangeTags(figures) {
    const [world, frame] = [this.#world, this.#frame].map((node) => node.getBoundingClientRect());
    const pawns = figures.map(({ location }, index) => {
      const [across, down] = this.#sharesOf(location);
      return { node: this.#pawns.children[index], x: world.x + across * world.width, y: world.y + down * world.height };
    });
    const bounds = {
      left: Math.min(world.left, frame.left),
      right: Math.max(world.right, frame.right),
      top: Math.min(world.top, frame.top),
      bottom: Math.max(world.bottom, frame.bottom),
    };
    const buttons = [...this.#frame.parentNode.querySelectorAll(".zoom")];
    arrangeTags(pawns, bounds, buttons.map((node) => node.getBoundingClientRect()));
  }

  // How far across and down the chart a location is. What has left the chart is shown at its edge.
  #sharesOf([x, y]) {
    const [left, top, width, height] = this.#chart.box;
    return [(x - left) / width, (y - top) / height].map((share) => Math.min(0.99, Math.max(0.01, share)));
  }

  #place = (node, location) => {
    const [across, down] = this.#sharesOf(location).map((share) => (share * 100).toFixed(3));
    node.style.transform = `translate(${across}cqw, ${down}cqh)`;
  };
}
