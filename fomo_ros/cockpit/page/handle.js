// The handle on the twin's tip. Dragging it jogs the tip along an axis, or across the view.

import { watchForStop } from "./cancelling.js";
import { byId } from "./dom.js";
import { dragged, dragTo, end } from "./jog.js";
import { hindrance } from "./needs.js";
import { onState, tab } from "./state.js";
import { drawn, onDrawn } from "./twin.js";
import { add, AXES, scale } from "./twin/geometry.js";

const ARROW = 46; // pixels
const TREMOR = 6; // pixels that a finger may slip without dragging

const handle = byId("handle");
let placed;

export function setUpHandle() {
  onDrawn(draw);
  onState(draw);
  for (const grip of handle.querySelectorAll("[data-axis]")) {
    grip.onpointerdown = (down) => {
      if (down.button !== 0 || hindrance("steering")) return;
      const [{ view, tip }, stopped] = [drawn, watchForStop()];
      let began = false;
      grip.setPointerCapture(down.pointerId);
      grip.onpointermove = ({ clientX, clientY }) => {
        const slid = [clientX - down.clientX, clientY - down.clientY];
        if (stopped() || (began ? !dragged : Math.hypot(...slid) < TREMOR)) return;
        began = true;
        dragTo(add(tip, dragOffset(view, tip, AXES[grip.dataset.axis], slid)));
      };
    };
    grip.onlostpointercapture = () => {
      grip.onpointermove = null;
      end();
    };
  }
}

/** Metres for a drag in pixels: along an axis, or without one across the view. */
function dragOffset(view, from, axis, [right, down]) {
  const perMetre = view.pixelsPerMetre(from);
  if (!axis) return scale(add(scale(view.right, right), scale(view.up, -down)), 1 / perMetre);
  const [x, y] = onScreen(view, from, axis);
  // An axis that points at the eye would make metres of a pixel.
  return scale(axis, (right * x + down * y) / Math.max(x * x + y * y, 0.15) / perMetre);
}

/** A unit vector as the screen shows it: of length 1 if it lies across the view. */
function onScreen(view, from, axis) {
  const [start, finish] = [from, add(from, scale(axis, 1 / view.pixelsPerMetre(from)))].map(view.project);
  return [finish[0] - start[0], finish[1] - start[1]];
}

function draw() {
  handle.toggleAttribute("hidden", !drawn || drawn.ghost || Boolean(tab.zone));
  handle.classList.toggle("unusable", Boolean(hindrance(tab.jogging ? "steering" : "motion")));
  if (!drawn || (placed?.drawn === drawn && placed.dragged === dragged)) return;
  placed = { drawn, dragged };
  const at = dragged ?? drawn.tip;
  const [left, top] = drawn.view.project(at);
  Object.assign(handle.style, { left: `${left}px`, top: `${top}px` });
  AXES.forEach((axis, index) => {
    const [x, y] = onScreen(drawn.view, at, axis).map((part) => part * ARROW);
    const arrow = handle.querySelector(`.axis-${index}`);
    arrow.querySelector("path").setAttribute("d", `M0 0L${x} ${y}`);
    arrow.querySelector("g").setAttribute("transform", `translate(${x} ${y})`);
  });
}
