// The twin: the arm as its servos read, or a pose that it is not in. It is painted only on change.

import { read } from "./commands.js";
import { byId, show } from "./dom.js";
import { onRevision, onState, state } from "./link.js";
import { moved } from "./twin/geometry.js";
import { paint } from "./twin/painter.js";
import { posesOf, readUrdf } from "./twin/urdf.js";
import { letOrbit, viewOf } from "./twin/view.js";

const GHOST = [79, 209, 197];
const STRUCK = [255, 60, 50];
const SKETCH_MS = 8000;
const PREVIEW = "This is a preview. The arm itself does not move.";

const canvas = byId("twin");
const listeners = [];
const readings = {}; // a joint without a reading stays where it was last seen
let model, sketched, sketchTimer, figure, due;

/** The last picture: its `view`, each link's pose, the `tip`, and whether it shows a `ghost`. */
export let drawn = null;

export const onDrawn = (listener) => listeners.push(listener);

/** Show a pose, in servo degrees, in place of the arm for a while. `links` are marked in red. */
export function sketch(degrees, caption, links = []) {
  sketched = degrees && { degrees, caption, links };
  clearTimeout(sketchTimer);
  if (degrees) sketchTimer = setTimeout(() => sketch(null), SKETCH_MS);
  follow();
}

export function setUpTwin() {
  letOrbit(canvas, repaint);
  new ResizeObserver(repaint).observe(canvas);
  onRevision("description", async () => {
    const described = await read("api/model");
    model = { ...described, ...readUrdf(described.urdf) };
    repaint();
  });
  onState((now) => {
    // The real arm, once it moves, matters more than any other.
    if (now?.preview || now?.servos.some(({ moving }) => moving)) sketched = null;
    for (const { name, deg } of now?.servos ?? []) readings[name] = deg ?? readings[name];
    follow();
  });
}

function follow() {
  const ghost = sketched ?? (state?.preview && { degrees: state.preview, caption: PREVIEW, links: [] });
  show(byId("ghost-caption"), ghost?.caption, ghost?.links.length ? "bad" : "accent");
  show(byId("no-twin"), !drawn && (state?.ok ? "Drawing the arm…" : "There is no arm to draw yet."));
  if (!state?.urdf || !state.servos.length) return;
  const { zero, sign } = state.urdf;
  const radians = Object.fromEntries(state.servos.map(({ id, name }, index) =>
    [name, (((ghost?.degrees[index] ?? readings[name] ?? zero[id]) - zero[id]) * sign[id] * Math.PI) / 180]));
  const wanted = { radians, ghost: Boolean(ghost), links: ghost?.links ?? [] };
  if (JSON.stringify(wanted) === JSON.stringify(figure)) return;
  figure = wanted;
  repaint();
}

function repaint() {
  due ??= requestAnimationFrame(() => {
    due = null;
    if (model && figure && canvas.clientWidth) draw();
  });
}

function draw() {
  const { radians, ghost, links: struck } = figure;
  const poses = posesOf(model, radians);
  const solids = model.links.flatMap(({ name, solids: own }) => own.map(({ faces, colour }) => ({
    faces: moved(poses.get(name), faces),
    colour: struck.includes(name) ? STRUCK : ghost ? GHOST : colour,
  })));
  const corners = solids.flatMap(({ faces }) => [faces[0], faces.at(-1)].flat());
  const view = viewOf(canvas.clientWidth, canvas.clientHeight, model.reach, corners);
  paint(canvas, view, solids, model);
  drawn = { view, poses, tip: poses.get(model.tip)[3], ghost, struck };
  byId("no-twin").hidden = true;
  for (const listener of listeners) listener(drawn);
}
