// The look pad: the head's window as a rectangle, with home in the middle.

import { move } from "./commands.js";
import { byId, signed } from "./dom.js";
import { onState, state } from "./link.js";

const SPEED = 55; // °/s
const KEY_STEP = 5; // degrees
// Pan + is left, and tilt + is up.
const KEYS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

const [pad, target] = [byId("pad"), byId("pad-target")];
let looking = false;

export function setUpLook() {
  byId("look-ahead").onclick = () => look(0, 0);
  pad.onclick = (event) => {
    const box = pad.getBoundingClientRect();
    const [left, up] = [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
    if (state?.guard.look) look((1 - 2 * left) * reach("pan"), (1 - 2 * up) * reach("tilt"));
  };
  pad.onkeydown = (event) => {
    if (!(event.key in KEYS) || !state?.guard.look) return;
    event.preventDefault();
    const [left, up] = KEYS[event.key];
    look(offset("pan") + left * KEY_STEP, offset("tilt") + up * KEY_STEP);
  };
  onState((now) => {
    if (!now?.ok) return;
    byId("look-panel").hidden = !now.guard.look;
    if (!now.guard.look) return;
    place(byId("pad-head"), offset("pan"), offset("tilt"));
    byId("look-angles").textContent = `pan ${signed(offset("pan"))}, tilt ${signed(offset("tilt"))}`;
  });
}

async function look(pan, tilt) {
  if (looking) return;
  looking = true;
  target.hidden = false;
  place(target, pan, tilt);
  await move({ look: { pan: Math.round(pan), tilt: Math.round(tilt) } }, SPEED);
  target.hidden = true;
  looking = false;
}

const reach = (joint) => Math.max(...state.guard.look[joint].map(Math.abs));

function offset(joint) {
  const { deg, home } = state.servos.find((servo) => servo.name === joint);
  return (deg ?? home) - home;
}

function place(mark, pan, tilt) {
  mark.style.left = `${50 - (50 * pan) / reach("pan")}%`;
  mark.style.top = `${50 - (50 * tilt) / reach("tilt")}%`;
}
