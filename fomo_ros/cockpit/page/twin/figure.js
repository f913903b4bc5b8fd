// One arm on one canvas.

import { moved } from "./geometry.js";
import { paint } from "./painter.js";
import { posesOf, readUrdf } from "./urdf.js";
import { viewOf } from "./view.js";

const GHOST = [79, 209, 197];
const STRUCK = [255, 60, 50];

export class Figure {
  model = null;
  #canvas;
  #onDrawn;
  #readings = {}; // a joint without a reading stays where it was last seen
  #stance;
  #due;

  constructor(canvas, onDrawn = () => {}) {
    [this.#canvas, this.#onDrawn] = [canvas, onDrawn];
    new ResizeObserver(() => this.repaint()).observe(canvas);
  }

  /** Take the answer of /api/model. */
  describe(described) {
    this.model = { ...described, ...readUrdf(described.urdf) };
    this.repaint();
  }

  /** Show the arm of a state, or a `ghost` of it in other servo degrees, with the links that are `struck`. */
  follow(state, ghost, struck = []) {
    if (!state?.urdf || !state.servos.length) return;
    const { zero, sign } = state.urdf;
    const radians = Object.fromEntries(state.servos.map(({ id, name, deg }, index) => {
      this.#readings[name] = deg ?? this.#readings[name] ?? zero[id];
      return [name, (((ghost?.[index] ?? this.#readings[name]) - zero[id]) * sign[id] * Math.PI) / 180];
    }));
    const stance = { radians, ghost: Boolean(ghost), struck };
    if (JSON.stringify(stance) === JSON.stringify(this.#stance)) return;
    this.#stance = stance;
    this.repaint();
  }

  repaint() {
    this.#due ??= requestAnimationFrame(() => {
      this.#due = null;
      if (this.model && this.#stance && this.#canvas.clientWidth) this.#draw();
    });
  }

  #draw() {
    const [{ radians, ghost, struck }, { model }, canvas] = [this.#stance, this, this.#canvas];
    const poses = posesOf(model, radians);
    const solids = model.links.flatMap(({ name, solids: own }) => own.map(({ faces, colour }) => ({
      faces: moved(poses.get(name), faces),
      colour: struck.includes(name) ? STRUCK : ghost ? GHOST : colour,
    })));
    const corners = solids.flatMap(({ faces }) => [faces[0], faces.at(-1)].flat());
    const view = viewOf(canvas.clientWidth, canvas.clientHeight, model.reach, corners);
    paint(canvas, view, solids, model);
    this.#onDrawn({ view, poses, tip: poses.get(model.tip)[3], ghost, struck });
  }
}
