// A stop cancels every input that is under way: a drag, a held key or button, a step still to come.

import { onState } from "./state.js";

const LAST_EVENTS_MS = 300; // in which a release still gives its click or change

const listeners = [];
const held = new Set(); // keys by their code, and pointers by their number
let cancelled = new Set();
let stops = 0;

/** Call `listener` at every stop, from here or elsewhere, and when the cockpit is lost. */
export const onCancel = (listener) => listeners.push(listener);

/** A function that says whether a stop has come since now. Work of two steps asks between them. */
export function watchForStop() {
  const before = stops;
  return () => stops !== before;
}

export function cancelInputs() {
  stops++;
  cancelled = new Set(held);
  for (const listener of listeners) listener();
}

const isStop = (event) => event.key === "Escape" || event.target.closest?.(".stops");

function listen(types, listener) {
  for (const type of types) addEventListener(type, (event) => isStop(event) || listener(event), true);
}

function swallow(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

listen(["pointerdown", "keydown"], (event) => {
  const input = event.code ?? event.pointerId;
  if (event.repeat) return cancelled.has(input) && swallow(event);
  cancelled = new Set([...cancelled].filter((each) => each !== input && held.has(each)));
  held.add(input);
});
listen(["keyup"], (event) => cancelled.has(event.code) && event.preventDefault()); // Space clicks here
listen(["click", "input", "change"], (event) => [...cancelled].some(Number.isInteger) && swallow(event));

// A pointer may be let go anywhere, also over STOP.
for (const type of ["pointerup", "pointercancel", "keyup"]) {
  addEventListener(type, ({ code, pointerId }) => {
    const [input, then] = [code ?? pointerId, cancelled];
    held.delete(input);
    setTimeout(() => then.delete(input), LAST_EVENTS_MS);
  }, true);
}

let epoch; // the driver's, which every stop changes
onState((now) => {
  if (epoch !== undefined && now?.epoch !== epoch) cancelInputs();
  epoch = now?.epoch;
});
