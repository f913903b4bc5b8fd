// A robot read from its URDF: the solids of each link, and where the joints' angles put them.

import { AXES, box, compose, cross, cylinder, length, moved, scale, shifted, sphere, turned, unit } from "./geometry.js";

const GREY = [170, 178, 190];
const ROD = 0.011; // metres: the radius of the rod that stands for a link which has only meshes

/** `links` has parents before children. No point of the robot is further than `reach` from its base. */
export function readUrdf(text) {
  const robot = new DOMParser().parseFromString(text, "application/xml").documentElement;
  const named = (tag, name) => children(robot, tag).find((each) => each.getAttribute("name") === name);
  const linkOf = (joint, end) => joint.querySelector(end).getAttribute("link");

  function colour(part) {
    const own = part.querySelector("material");
    const given = own?.querySelector("color") ?? named("material", own?.getAttribute("name"))?.querySelector("color");
    return given ? scale(numbers(given, "rgba"), 255) : GREY;
  }

  function* under(name, parent, joint, distance) {
    const joints = children(robot, "joint").filter((each) => linkOf(each, "parent") === name);
    const [visuals, collisions] = ["visual", "collision"].map((tag) => children(named("link", name), tag));
    const drawn = (parts) => parts.map((part) => ({ faces: solid(part), colour: colour(part) }));
    const rods = () => joints.map((each) => ({ faces: rod(origin(each)[3]), colour: GREY }));
    const solids = visuals.every(solid) ? drawn(visuals) : collisions.some(solid) ? drawn(collisions.filter(solid)) : rods();
    yield {
      name,
      parent,
      solids,
      joint: joint?.getAttribute("name"),
      origin: origin(joint),
      axis: unit(numbers(joint?.querySelector("axis"), "xyz", "1 0 0")),
      reach: distance + Math.max(0, ...solids.flatMap(({ faces }) => faces.flat().map(length))),
    };
    for (const each of joints) yield* under(linkOf(each, "child"), name, each, distance + length(origin(each)[3]));
  }

  const links = [...under("base_link", null, null, 0)];
  return { links, reach: Math.max(0.05, ...links.filter(({ solids }) => solids.length).map(({ reach }) => reach)) };
}

/** Each link's pose by its name, for radians by joint name. */
export function posesOf({ links }, radians) {
  const poses = new Map();
  for (const { name, parent, joint, origin: at, axis } of links) {
    const local = compose(at, turned(axis, radians[joint] ?? 0));
    poses.set(name, parent ? compose(poses.get(parent), local) : local);
  }
  return poses;
}

const children = (element, tag) => [...element.children].filter((child) => child.tagName === tag);

const numbers = (element, key, otherwise = "0 0 0") =>
  (element?.getAttribute(key) ?? otherwise).trim().split(/\s+/).map(Number);

function origin(owner) {
  const given = owner && children(owner, "origin")[0];
  const turns = numbers(given, "rpy").map((radians, axis) => turned(AXES[axis], radians));
  return turns.reduceRight(compose, shifted(numbers(given, "xyz")));
}

function solid(part) {
  const shape = part.querySelector("geometry > *");
  const [[radius], [height]] = [numbers(shape, "radius"), numbers(shape, "length")];
  const make = { box: () => box(numbers(shape, "size")), cylinder: () => cylinder(radius, height), sphere: () => sphere(radius) };
  return Object.hasOwn(make, shape?.tagName) ? moved(origin(part), make[shape.tagName]()) : null;
}

function rod(end) {
  const along = unit(end);
  const across = unit(cross(along, AXES[Math.abs(along[0]) < 0.9 ? 0 : 1]));
  return moved([across, cross(along, across), along, scale(end, 0.5)], cylinder(ROD, length(end)));
}
