// Jogging the tip by keys, buttons and the twin's handle, over a stream that lasts while a hand holds on.

import { gateOpened, mayCommand, token } from "./access.js";
import { answer } from "./answers.js";
import { onCancel } from "./cancelling.js";
import { report } from "./commands.js";
import { byId, make, show } from "./dom.js";
import { onState, openSocket, state } from "./link.js";
import { drawn, onDrawn, sketch } from "./twin.js";
import { add, AXES, scale } from "./twin/geometry.js";

const PERIOD_MS = 40;
const TAP_MS = 200; // the least that a press lasts, so that a click nudges
const ARROW = 46; // pixels
const DIRECTIONS = [
  { name: "Ahead", key: "W", along: [1, 0, 0] }, { name: "Back", key: "S", along: [-1, 0, 0] },
  { name: "Left", key: "A", along: [0, 1, 0] }, { name: "Right", key: "D", along: [0, -1, 0] },
  { name: "Up", key: "R", along: [0, 0, 1] }, { name: "Down", key: "F", along: [0, 0, -1] },
];

const pressed = new Map(); // a direction, by the key or the pointer that holds it
let dragged = null; // where the handle is, in metres
let socket = null;
let sending, began, tapping;

const usable = () => mayCommand() && state.ok && state.calibrated && !state.locked;

export function setUpJog() {
  byId("jog-buttons").append(...DIRECTIONS.map(button));
  for (const panel of [byId("jog-panel"), byId("twin")]) {
    panel.addEventListener("keydown", (event) => {
      const direction = DIRECTIONS.find(({ key }) => event.code === `Key${key}`);
      if (direction && !(event.repeat || event.ctrlKey || event.metaKey || event.altKey)) press(event.code, direction);
    });
  }
  for (const type of ["keyup", "pointerup", "pointercancel"]) {
    addEventListener(type, ({ code, pointerId }) => release(code ?? pointerId), true);
  }
  addEventListener("blur", end); // a key that is let go in another window is not heard
  document.addEventListener("visibilitychange", end);
  onCancel(end);
  setUpHandle();
  onState((now) => {
    const place = now?.ok ? now.tip.map((metres, axis) => `${"xyz"[axis]} ${(100 * metres).toFixed(1)}`) : [];
    byId("tip").textContent = place.length ? `${now.guard.look ? "camera" : "fingertip"} at ${place.join(", ")} cm` : "";
    byId("handle").classList.toggle("unusable", !usable() || (Boolean(now.busy) && !socket));
    show(byId("stream-limits"), now?.stream_limits.map(({ text }) => text).join(" "), "warn");
  });
}

function button(direction) {
  const { name, key, along } = direction;
  const element = make("button", { className: `command axis-${along.findIndex(Boolean)}`, ariaLabel: `Jog ${name}` },
    name, make("kbd", {}, key));
  element.onpointerdown = (event) => event.button === 0 && press(event.pointerId, direction);
  element.onkeydown = (event) => ["Space", "Enter"].includes(event.code) && !event.repeat && press(event.code, direction);
  element.oncontextmenu = () => false; // a long touch
  return element;
}

function press(input, { along }) {
  if (!usable()) return;
  if (tapping) pressed.clear();
  tapping = clearTimeout(tapping);
  pressed.set(input, along);
  began = performance.now();
  begin();
}

function release(input) {
  if (!pressed.has(input) || tapping) return;
  if (pressed.size > 1) pressed.delete(input);
  else tapping = setTimeout(end, began + TAP_MS - performance.now());
}

function begin() {
  if (socket) return;
  answer("");
  sketch(null);
  const query = new URLSearchParams({ token: token(), i_know: gateOpened, simulated: state.simulated });
  socket = openSocket(`ws/jog?${query}`);
  const send = () => socket.send(JSON.stringify(dragged ? { to: dragged } : { along: [...pressed.values()].reduce(add) }));
  socket.onopen = () => {
    send();
    sending = setInterval(send, PERIOD_MS);
  };
  // The cockpit says nothing but why the stream was refused, or has ended.
  socket.onmessage = ({ data }) => report(JSON.parse(data));
  socket.onclose = end;
}

function end() {
  clearInterval(sending);
  tapping = clearTimeout(tapping);
  pressed.clear();
  dragged = null;
  if (socket) socket.onopen = socket.onclose = null;
  socket?.close();
  socket = null;
  drawHandle();
}

function setUpHandle() {
  onDrawn(drawHandle);
  byId("handle").onmousedown = (event) => {
    event.preventDefault();
    byId("twin").focus(); // so that the keys go on working
  };
  for (const grip of byId("handle").querySelectorAll("[data-axis]")) {
    grip.onpointerdown = (down) => {
      if (down.button !== 0 || !usable()) return;
      const { view, tip } = drawn;
      grip.setPointerCapture(down.pointerId);
      dragged = tip;
      grip.onpointermove = ({ clientX, clientY }) => {
        if (!dragged) return;
        dragged = add(tip, dragOffset(view, tip, AXES[grip.dataset.axis], [clientX - down.clientX, clientY - down.clientY]));
        begin();
        drawHandle();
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

function drawHandle() {
  const handle = byId("handle");
  handle.toggleAttribute("hidden", !drawn || drawn.ghost);
  if (!drawn) return;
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
