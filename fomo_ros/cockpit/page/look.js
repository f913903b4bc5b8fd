// The look pad: the head's window as a rectangle, with home in the middle.

import { byId, clamp, show, signed } from "./dom.js";
import { hindrance } from "./needs.js";
import { onState, state } from "./state.js";
import { steer, targetOf } from "./steering.js";

const SPEED = 55; // °/s
const KEY_STEP = 5; // degrees
// Pan + is left, and tilt + is up.
const KEYS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

const [pad, target] = [byId("pad"), byId("pad-target")];

export function setUpLook() {
  const usable = () => !hindrance("steering") && state.guard.look;
  byId("look-ahead").onclick = () => look(0, 0);
  pad.onclick = (event) => {
    const box = pad.getBoundingClientRect();
    const [left, up] = [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
    if (usable()) look((1 - 2 * left) * reach("pan"), (1 - 2 * up) * reach("tilt"));
  };
  pad.onkeydown = (event) => {
    if (!(event.key in KEYS) || !usable()) return;
    event.preventDefault();
    const [left, up] = KEYS[event.key];
    // A held key repeats faster than the head turns, and must not leave it far to go when let go.
    const from = event.repeat ? measured : wanted;
    look(from("pan") + left * KEY_STEP, from("tilt") + up * KEY_STEP);
  };
  onState((now) => {
    show(byId("look-angles"), now?.ok && now.guard.look && `pan ${signed(measured("pan"))}, tilt ${signed(measured("tilt"))}`);
    pad.classList.toggle("unusable", !usable());
    if (!now?.ok) return;
    byId("look-panel").hidden = !now.guard.look;
    if (!now.guard.look) return;
    place(byId("pad-head"), measured);
    place(target, wanted);
    target.hidden = (targetOf("pan") ?? targetOf("tilt")) === undefined;
  });
}

function look(pan, tilt) {
  const degrees = (joint, offset) => {
    const { home, window: [low, high] } = servo(joint);
    return clamp(Math.round(10 * (home + Math.round(offset))) / 10, Math.ceil(low), Math.floor(high));
  };
  steer({ pan: degrees("pan", pan), tilt: degrees("tilt", tilt) }, SPEED);
}

const servo = (joint) => state.servos.find(({ name }) => name === joint);
const reach = (joint) => Math.max(...state.guard.look[joint].map(Math.abs));

// Both in degrees from home.
const measured = (joint) => (servo(joint).deg ?? servo(joint).home) - servo(joint).home;
const wanted = (joint) => (targetOf(joint) === undefined ? measured(joint) : targetOf(joint) - servo(joint).home);

function place(mark, offset) {
  mark.style.left = `${50 - (50 * offset("pan")) / reach("pan")}%`;
  mark.style.top = `${50 - (50 * offset("tilt")) / reach("tilt")}%`;
}
