// Which controls can be used now. Each names a need in `data-needs`, and is disabled while that is unmet.

import { make } from "./dom.js";
import { onState, state, tab } from "./state.js";

const TOKEN = [
  [(now) => now, "The cockpit does not answer"],
  [() => tab.hasToken, "Enter the token first"],
];
const HOST = [...TOKEN, [(now) => now.nodes.bridge, "The arm's host does not answer"]];
const SERVOS = [...HOST, [(now) => now.ok && now.nodes.guard, "The arm does not answer"]];
const CALIBRATED = [(now) => now.calibrated, "The arm is not calibrated"];
const UNLOCKED = [(now) => !now.locked, "The arm is locked"];
const IDLE = [(now) => !now.busy, "The arm is busy"];
const ALLOWED = [(now) => now.allow_calibration, "This cockpit may not change the arm's limits"];

const NEEDS = {
  token: TOKEN,
  driver: [...TOKEN, [(now) => now.ok, "The arm does not answer"]],
  host: HOST,
  limits: [...HOST, ALLOWED],
  arm: [...SERVOS, CALIBRATED],
  steering: [...SERVOS, CALIBRATED, UNLOCKED], // input that follows, or is, the running command
  motion: [...SERVOS, CALIBRATED, UNLOCKED, IDLE],
  calibrating: [...SERVOS, ALLOWED, IDLE],
  refining: [...SERVOS, ALLOWED, CALIBRATED, IDLE],
};

/** Why a need is not met; empty if it is. */
export const hindrance = (need) => NEEDS[need].find(([met]) => !met(state))?.[1] ?? "";

export function needing(need, control) {
  control.dataset.needs = need;
  drawControl(control);
  return control;
}

export const button = (need, text, ariaLabel, className, onclick) =>
  needing(need, make("button", { type: "button", className, ariaLabel, onclick }, text));

function drawControl(control) {
  const why = hindrance(control.dataset.needs);
  if (control.disabled === Boolean(why) && control.title === why) return;
  Object.assign(control, { disabled: Boolean(why), title: why });
}

export function setUpNeeds() {
  onState(() => document.querySelectorAll("[data-needs]").forEach(drawControl));
  // The second click of a double click would undo a Restore, or hit the row that has moved up.
  addEventListener("click", (event) => {
    if (event.detail < 2 || !event.target.closest("[data-needs]:not(.repeats)")) return;
    event.preventDefault();
    event.stopPropagation();
  }, true);
}
