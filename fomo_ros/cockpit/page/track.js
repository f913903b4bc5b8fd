// The track of the G1's odometry, from above: x is up the screen, and y to the left.

import { byId } from "./dom.js";

const MAX_POINTS = 2000;
const APART = 0.01; // metres between the track's points
const MARGIN = 1;

const points = [];

export function drawTrack(pose) {
  byId("walker").toggleAttribute("hidden", !pose);
  if (!pose) return;
  const here = [-pose.y, -pose.x];
  byId("walker").setAttribute("transform", `translate(${here}) rotate(${(-pose.yaw * 180) / Math.PI})`);
  const last = points.at(-1);
  if (last && Math.hypot(here[0] - last[0], here[1] - last[1]) < APART) return;
  points.push(here);
  if (points.length > MAX_POINTS) points.shift();
  byId("track").setAttribute("points", points.join(" "));
  const [low, high] = [Math.min, Math.max].map((end) => [0, 1].map((axis) => end(...points.map((point) => point[axis]))));
  const size = high.map((end, axis) => end - low[axis] + 2 * MARGIN);
  byId("map").setAttribute("viewBox", [...low.map((end) => end - MARGIN), ...size].join(" "));
}
