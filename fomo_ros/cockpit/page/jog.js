// Jogging the tip by keys and buttons, over a stream that lasts while a hand holds on.

import { answer } from "./answers.js";
import { onCancel } from "./cancelling.js";
import { report } from "./commands.js";
import { byId, make, show } from "./dom.js";
import { openSocket } from "./link.js";
import { hindrance, needing } from "./needs.js";
import { change, onState, state, tab } from "./state.js";
import { add } from "./twin/geometry.js";
import { inPageWords } from "./wording.js";

const PERIOD_MS = 40;
const TAP_MS = 200; // the least that a press lasts, so that a click nudges
const STILL = [0, 0, 0];
const DIRECTIONS = [
  { name: "Ahead", key: "W", along: [1, 0, 0] }, { name: "Back", key: "S", along: [-1, 0, 0] },
  { name: "Left", key: "A", along: [0, 1, 0] }, { name: "Right", key: "D", along: [0, -1, 0] },
  { name: "Up", key: "R", along: [0, 0, 1] }, { name: "Down", key: "F", along: [0, 0, -1] },
  { name: "Tilt up", key: "T", pitch: 1 }, { name: "Tilt down", key: "G", pitch: -1 },
].map((direction) => ({ along: STILL, pitch: 0, ...direction }));
// While the focus is in one of these, a letter is not meant for the arm. The style sheet dims the keys then.
const KEYS_OFF = "#library-panel, form";

const pressed = new Map(); // a direction, by the key or the pointer that holds it
let socket = null;
let sending, began, tapping;

/** Where the twin's handle is, in metres, while it is dragged. */
export let dragged = null;

export function setUpJog() {
  byId("jog-buttons").append(...DIRECTIONS.map(button));
  addEventListener("keydown", (event) => {
    const direction = DIRECTIONS.find(({ key }) => event.code === `Key${key}`);
    const meant = !(event.repeat || event.ctrlKey || event.metaKey || event.altKey || event.target.closest?.(KEYS_OFF));
    if (direction && meant && !tab.question) press(event.code, direction);
  });
  for (const type of ["keyup", "pointerup", "pointercancel"]) {
    addEventListener(type, ({ code, pointerId }) => release(code ?? pointerId), true);
  }
  addEventListener("blur", end); // a key that is let go in another window is not heard
  document.addEventListener("visibilitychange", end);
  onCancel(end);
  onState((now) => {
    const place = now?.ok ? now.tip.map((metres, axis) => `${"xyz"[axis]} ${(100 * metres).toFixed(1)}`) : [];
    const why = now && hindrance("steering");
    show(byId("tip"), why || (place.length && `${now.guard.look ? "camera" : "fingertip"} at ${place.join(", ")} cm`), why ? "warn" : "");
    show(byId("stream-limits"), [...new Set(now?.stream_limits.map(({ text }) => inPageWords(text)))].join(" "), "warn");
  });
}

function button(direction) {
  const { name, key, along } = direction;
  const element = make("button", { className: `axis-${along.findIndex(Boolean)}`, ariaLabel: `Jog ${name}` }, name, make("kbd", {}, key));
  element.onpointerdown = (event) => event.button === 0 && press(event.pointerId, direction);
  element.onkeydown = (event) => ["Space", "Enter"].includes(event.code) && !event.repeat && press(event.code, direction);
  element.oncontextmenu = () => false; // a long touch
  return needing("steering", element);
}

function press(input, direction) {
  if (hindrance("steering")) return;
  if (tapping) pressed.clear();
  tapping = clearTimeout(tapping);
  pressed.set(input, direction);
  began = performance.now();
  begin();
}

function release(input) {
  if (!pressed.has(input) || tapping) return;
  if (pressed.size > 1) pressed.delete(input);
  else tapping = setTimeout(end, began + TAP_MS - performance.now());
}

export function dragTo(point) {
  dragged = point;
  begin();
  change();
}

function wanted() {
  if (dragged) return { to: dragged };
  const held = [...pressed.values()];
  return { along: held.map(({ along }) => along).reduce(add, STILL), pitch: Math.sign(held.reduce((sum, { pitch }) => sum + pitch, 0)) };
}

function begin() {
  if (socket) return;
  answer("");
  change({ jogging: true });
  socket = openSocket("ws/jog", { i_know: tab.gateOpened, simulated: state.simulated, stop_count: state.epoch });
  const send = () => socket.send(JSON.stringify(wanted()));
  socket.onopen = () => {
    send();
    sending = setInterval(send, PERIOD_MS);
  };
  // The cockpit says nothing but why the stream was refused, or has ended. A stop has said that itself.
  socket.onmessage = ({ data }) => {
    const result = JSON.parse(data);
    if (!(result.code === "stopped" && tab.answer)) report(result);
  };
  socket.onclose = end;
}

export function end() {
  clearInterval(sending);
  tapping = clearTimeout(tapping);
  pressed.clear();
  if (socket) socket.onopen = socket.onclose = null;
  socket?.close();
  [socket, dragged] = [null, null];
  change({ jogging: false });
}
