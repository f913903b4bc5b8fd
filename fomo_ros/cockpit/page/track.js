// The track of the G1's odometry, from above: x is up the screen, and y to the left.

import { byId } from "./dom.js";

const MAX_POINTS = 2000;
const APART = 0.01; // metres between the track's points
const MARGIN = 1;
const PIECES = 24; // of a walk that a model asks for

const points = [];
let drawn;

const onMap = ({ x, y }) => [-y, -x];
const put = (figure, pose) => figure.setAttribute("transform", `translate(${onMap(pose)}) rotate(${(-pose.yaw * 180) / Math.PI})`);

/** `travel` is that of a walk that a model asks for, which is drawn in dashes. */
export function drawTrack(pose, travel) {
  const wanted = JSON.stringify([pose, travel]);
  if (wanted === drawn) return;
  drawn = wanted;
  byId("walker").toggleAttribute("hidden", !pose);
  byId("proposed").toggleAttribute("hidden", !(pose && travel));
  if (!pose) return;
  put(byId("walker"), pose);
  const [here, last] = [onMap(pose), points.at(-1)];
  if (!last || Math.hypot(here[0] - last[0], here[1] - last[1]) >= APART) points.push(here);
  if (points.length > MAX_POINTS) points.shift();
  byId("track").setAttribute("points", points.join(" "));

  const way = travel ? walked(pose, travel) : [pose];
  byId("proposed").firstChild.setAttribute("points", way.map(onMap).join(" "));
  put(byId("proposed").lastChild, way.at(-1));

  const shown = [...points, ...way.map(onMap)];
  const [low, high] = [Math.min, Math.max].map((end) => [0, 1].map((axis) => end(...shown.map((point) => point[axis]))));
  const size = high.map((end, axis) => end - low[axis] + 2 * MARGIN);
  byId("map").setAttribute("viewBox", [...low.map((end) => end - MARGIN), ...size].join(" "));
}

function walked(start, travel) {
  const [ahead, left, turn] = travel.map((whole) => whole / PIECES);
  const way = [start];
  while (way.length <= PIECES) {
    const { x, y, yaw } = way.at(-1);
    const [cosine, sine] = [Math.cos(yaw + turn / 2), Math.sin(yaw + turn / 2)];
    way.push({ x: x + ahead * cosine - left * sine, y: y + ahead * sine + left * cosine, yaw: yaw + turn });
  }
  return way;
}
