// The twin's camera. It orbits outside the robot's reach, and zooms by its lens.

import { clamp } from "../dom.js";
import { add, cross, dot, scale, subtract, unit } from "./geometry.js";

const FIRST = { azimuth: -0.85, elevation: 0.4, zoom: 1 };
const DISTANCE = 3.5; // reaches
const FRAMED = 0.56; // reaches from the middle to the nearer edge, while the arm needs no more
const MARGIN = 0.92; // of the picture that the arm may fill
const RADIANS_PER_PIXEL = 0.008;

const orbit = { ...FIRST };

/** Let a drag orbit, the wheel zoom, and a double click go back to the first view. */
export function letOrbit(canvas, changed) {
  let last;
  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    last = event;
  };
  canvas.onpointermove = (event) => {
    if (!canvas.hasPointerCapture(event.pointerId)) return;
    orbit.azimuth -= (event.clientX - last.clientX) * RADIANS_PER_PIXEL;
    orbit.elevation = clamp(orbit.elevation + (event.clientY - last.clientY) * RADIANS_PER_PIXEL, 0.02, 1.5);
    last = event;
    changed();
  };
  canvas.onwheel = (event) => {
    event.preventDefault();
    orbit.zoom = clamp(orbit.zoom * 0.999 ** event.deltaY, 0.4, 4);
    changed();
  };
  canvas.ondblclick = () => {
    Object.assign(orbit, FIRST);
    changed();
  };
}

/** A view of this size in CSS pixels. It widens until all `points` are in it, unless it is zoomed in. */
export function viewOf(width, height, reach, points) {
  const { azimuth, elevation, zoom } = orbit;
  const back = unit([Math.cos(azimuth), Math.sin(azimuth), Math.tan(elevation)]);
  const right = unit(cross([0, 0, 1], back));
  const up = cross(back, right);
  const eye = add(scale([0.18, 0, 0.24], reach), scale(back, DISTANCE * reach));

  function sighted(point) {
    const ray = subtract(point, eye);
    const nearness = -1 / dot(ray, back);
    return [dot(ray, right) * nearness, dot(ray, up) * nearness, nearness];
  }
  const fitting = (most, [x, y]) =>
    Math.min(most, (MARGIN * width) / 2 / Math.abs(x), (MARGIN * height) / 2 / Math.abs(y));
  const focal = zoom * points.map(sighted).reduce(fitting, ((Math.min(width, height) / 2) * DISTANCE) / FRAMED);

  /** [x, y, nearness] on the screen. */
  function project(point) {
    const [x, y, nearness] = sighted(point);
    return [width / 2 + focal * x, height / 2 - focal * y, nearness];
  }

  /** Where a place on the screen lies at the height `z`; null at the horizon and above. */
  function onLevel([x, y], z) {
    const ray = subtract(add(scale(right, (x - width / 2) / focal), scale(up, (height / 2 - y) / focal)), back);
    const distance = (z - eye[2]) / ray[2];
    return distance > 0 && distance < 2 * DISTANCE * reach ? add(eye, scale(ray, distance)) : null;
  }
  return { width, height, eye, back, right, up, project, onLevel, pixelsPerMetre: (point) => focal * sighted(point)[2] };
}
