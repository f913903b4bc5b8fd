// Painting one picture of the twin: the floor, the shadow, the keep-out zones and the robot.

import { add, box, dot, moved, normal, scale, shifted, subtract, unit } from "./geometry.js";
import { Raster } from "./raster.js";

const ZONE = [255, 110, 100];
const CELL = 0.05; // metres
const SUN = unit([0.25, -0.2, 1]);
const MAX_SAMPLES = 700_000; // bounds the time of a picture, whatever the screen

const raster = new Raster();

/** `solids` are in the base's frame. `table` is the height of its top, or null. */
export function paint(canvas, view, solids, { table, boxes, reach }) {
  const density = Math.min(devicePixelRatio, 2);
  Object.assign(canvas, { width: view.width * density, height: view.height * density });
  const pen = canvas.getContext("2d");
  pen.scale(density, density);
  const floor = Math.max(table ?? 0, -reach);
  const zones = boxes.map((zone) => within(zone, reach)).filter(Boolean);

  paintFloor(pen, view, floor, reach, table !== null);
  paintShadow(pen, view, solids, floor);
  for (const { faces } of zones) {
    trace(pen, view, facing(view, faces));
    pen.fillStyle = `rgba(${ZONE}, 0.2)`;
    pen.strokeStyle = `rgba(${ZONE}, 0.6)`;
    pen.fill();
    pen.stroke();
  }
  paintSolids(pen, view, solids, zones);
  Object.assign(pen, { font: "12px system-ui, sans-serif", textAlign: "center", fillStyle: "#ffd0cc" });
  for (const { name, top } of zones) pen.fillText(name, ...view.project(top).slice(0, 2));
}

/** The part of a zone that is near enough to matter. A wall may be endless. */
function within({ name, low, high }, reach) {
  const [from, to] = [low.map((end) => Math.max(end ?? -reach, -reach)), high.map((end) => Math.min(end ?? reach, reach))];
  const [size, middle] = [subtract(to, from), scale(add(from, to), 0.5)];
  const faces = moved(shifted(middle), box(size));
  return Math.min(...size) > 0 && { name, faces, top: [middle[0], middle[1], to[2]] };
}

export const facing = (view, faces) => faces.filter((face) => dot(normal(face), subtract(view.eye, face[0])) > 0);

function trace(pen, view, outlines) {
  pen.beginPath();
  for (const outline of outlines) {
    outline.map(view.project).forEach(([x, y], index) => (index ? pen.lineTo(x, y) : pen.moveTo(x, y)));
    pen.closePath();
  }
}

function paintFloor(pen, view, z, radius, isTable) {
  const rim = Array.from({ length: 72 }, (_, step) => (step * Math.PI) / 36);
  trace(pen, view, [rim.map((angle) => [radius * Math.cos(angle), radius * Math.sin(angle), z])]);
  pen.fillStyle = isTable ? "#4a3f4560" : "#33415840";
  pen.strokeStyle = isTable ? `rgba(${ZONE}, 0.45)` : "#5a6c8860";
  pen.fill();
  pen.stroke();
  const cells = Math.min(Math.floor(radius / CELL), 40);
  for (let line = -cells; line <= cells; line++) {
    const [at, half] = [line * CELL, Math.sqrt(radius ** 2 - (line * CELL) ** 2)];
    trace(pen, view, [[[at, -half, z], [at, half, z]], [[-half, at, z], [half, at, z]]]);
    pen.strokeStyle = line % 4 ? "#6b7f9f28" : "#7d93b858";
    pen.stroke();
  }
}

function paintShadow(pen, view, solids, z) {
  const cast = (point) => subtract(point, scale(SUN, Math.max(point[2] - z, 0) / SUN[2]));
  const lit = solids.flatMap(({ faces }) => faces.filter((face) => dot(normal(face), SUN) > 0));
  trace(pen, view, lit.map((face) => face.map(cast)));
  pen.fillStyle = "#00000055";
  pen.fill();
}

/** Only the patch that the robot covers is rastered, finer than the screen to smooth its edges. */
function paintSolids(pen, view, solids, zones) {
  const lamp = unit(add(add(view.back, scale(view.right, -0.6)), scale(view.up, 0.9)));
  const faces = solids.flatMap(({ faces: all, colour }) => facing(view, all).map((face) => ({
    corners: face.map(view.project),
    colour: shaded(colour, normal(face), lamp),
  })));
  const corners = faces.flatMap((face) => face.corners);
  const [[left, right], [top, bottom]] = [view.width, view.height].map((size, axis) => [
    Math.max(Math.floor(corners.reduce((least, corner) => Math.min(least, corner[axis]), size)), 0),
    Math.min(Math.ceil(corners.reduce((most, corner) => Math.max(most, corner[axis]), 0)), size),
  ]);
  const [width, height] = [right - left, bottom - top];
  if (!(width > 0 && height > 0)) return;
  const fineness = Math.min(2, Math.sqrt(MAX_SAMPLES / (width * height)));
  const inPatch = ([x, y, nearness]) => [(x - left) * fineness, (y - top) * fineness, nearness];
  raster.clear(Math.ceil(width * fineness), Math.ceil(height * fineness));
  for (const face of faces) raster.fill(face.corners.map(inPatch), face.colour);
  for (const face of zones.flatMap((zone) => facing(view, zone.faces))) {
    raster.tint(face.map(view.project).map(inPatch), ZONE);
  }
  pen.drawImage(raster.picture(), left, top, width, height);
}

function shaded(colour, outward, lamp) {
  const light = 0.42 + 0.5 * Math.max(dot(outward, lamp), 0) + 0.14 * outward[2];
  return colour.map((part) => (part + 34 * (1 - part / 255)) * light); // black would show no shape
}
