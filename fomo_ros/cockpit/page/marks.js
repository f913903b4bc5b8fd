// What is drawn over the twin: where a click in the picture lands, and a contact with its force.

import { byId } from "./dom.js";
import { onState, state, tab } from "./state.js";
import { drawn, onDrawn } from "./twin.js";
import { add, scale, unit } from "./twin/geometry.js";

const METRES_PER_NEWTON = 0.02;
const LONGEST = 0.2; // metres
const BARB = 10; // pixels

export function setUpMarks() {
  for (const draw of [drawTarget, drawContact]) {
    onDrawn(draw);
    onState(draw);
  }
}

function put(mark, point) {
  mark.toggleAttribute("hidden", !point);
  if (point) mark.setAttribute("transform", `translate(${drawn.view.project(point).slice(0, 2)})`);
}

const drawTarget = () => put(byId("target"), drawn && tab.aim?.point);

/** The arrow is the push of what the arm touches. */
function drawContact() {
  const [mark, contact] = [byId("contact"), drawn && !drawn.ghost && state?.contact];
  put(mark, contact && drawn.tip);
  if (!contact) return;
  const end = add(drawn.tip, scale(unit(contact.force), Math.min(contact.newtons * METRES_PER_NEWTON, LONGEST)));
  const [from, to] = [drawn.tip, end].map(drawn.view.project);
  const [x, y] = [to[0] - from[0], to[1] - from[1]];
  const barb = (turn) => [Math.cos, Math.sin].map((part) => -BARB * part(Math.atan2(y, x) + turn));
  mark.querySelector("path").setAttribute("d", `M0 0L${x} ${y}l${barb(0.5)}M${x} ${y}l${barb(-0.5)}`);
  mark.querySelector("text").textContent = `Contact: about ${contact.newtons.toFixed(1)} N`;
}
