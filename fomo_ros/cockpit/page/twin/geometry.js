// Vectors, poses and convex solids. A pose is the images of x, y and z, and then of the origin.

const SIDES = 18; // of a cylinder

export const add = (a, b) => [a[0] + b[0], a[1] + b[1], a[2] + b[2]];
export const scale = (a, factor) => [a[0] * factor, a[1] * factor, a[2] * factor];
export const subtract = (a, b) => add(a, scale(b, -1));
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
export const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
export const length = (a) => Math.hypot(...a);
export const unit = (a) => scale(a, 1 / (length(a) || 1));

export const AXES = [[1, 0, 0], [0, 1, 0], [0, 0, 1]];
export const shifted = (origin) => [...AXES, origin];

export const rotate = ([x, y, z], [a, b, c]) =>
  [x[0] * a + y[0] * b + z[0] * c, x[1] * a + y[1] * b + z[1] * c, x[2] * a + y[2] * b + z[2] * c];
export const place = (pose, point) => add(rotate(pose, point), pose[3]);
export const compose = (outer, [x, y, z, origin]) =>
  [rotate(outer, x), rotate(outer, y), rotate(outer, z), place(outer, origin)];

/** A turn about a unit axis, by Rodrigues' formula. */
export function turned(axis, radians) {
  const [sine, cosine] = [Math.sin(radians), Math.cos(radians)];
  const image = (v) => add(add(scale(v, cosine), scale(cross(axis, v), sine)), scale(axis, dot(axis, v) * (1 - cosine)));
  return [...AXES.map(image), [0, 0, 0]];
}

// A solid is a list of faces, each with its corners anticlockwise as seen from outside.

export const box = ([x, y, z]) =>
  lathe([[x, y], [-x, y], [-x, -y], [x, -y]], [[0.5, -z / 2], [0.5, z / 2]]);

export const cylinder = (radius, height) => lathe(CIRCLE, [[radius, -height / 2], [radius, height / 2]]);

export const sphere = (radius) =>
  lathe(CIRCLE, [-80, -55, -28, 0, 28, 55, 80].map((degrees) =>
    [Math.cos, Math.sin].map((part) => radius * part((degrees * Math.PI) / 180))));

export const moved = (pose, solid) => solid.map((face) => face.map((corner) => place(pose, corner)));

export const normal = ([a, b, c]) => unit(cross(subtract(b, a), subtract(c, b)));

const CIRCLE = Array.from({ length: SIDES }, (_, side) =>
  [Math.cos, Math.sin].map((part) => part((2 * Math.PI * side) / SIDES)));

/** An outline, repeated at each [size, height] from the bottom up, and closed at both ends. */
function lathe(outline, levels) {
  const rings = levels.map(([size, z]) => outline.map(([x, y]) => [x * size, y * size, z]));
  const walls = rings.slice(1).flatMap((upper, level) => upper.map((_, corner) => {
    const [lower, next] = [rings[level], (corner + 1) % upper.length];
    return [lower[corner], lower[next], upper[next], upper[corner]];
  }));
  return [[...rings[0]].reverse(), ...walls, rings.at(-1)];
}
