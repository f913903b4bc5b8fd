// The header's chips, the banners that say what is wrong, and what the arm is doing.

import { mayCommand } from "./access.js";
import { byId, make, show } from "./dom.js";
import { onState } from "./link.js";

export const NO_COCKPIT = "The cockpit does not answer, so STOP cannot reach the robot from here. "
  + "Is `fomo dash` running? This page keeps trying.";

export const warmthTone = (celsius, { warm, hot }) =>
  celsius >= hot ? "bad" : celsius >= warm ? "warn" : "";

/** A button that works only while a command could reach the arm. */
export const commandButton = (text, ariaLabel, look, onclick) =>
  make("button", { className: `command ${look}`, disabled: !mayCommand(), ariaLabel, onclick }, text);

export function setUpStatus() {
  onState((state) => {
    document.body.classList.toggle("offline", !state?.ok);
    for (const button of document.querySelectorAll(".command")) button.disabled = !mayCommand();
    if (!state) show(byId("problem"), NO_COCKPIT, "bad");
    else show(byId("problem"), state.error ?? state.warnings.join(" "), state.error ? "bad" : "warn");
    byId("other-page").hidden = !state?.g1;
    drawChips(state);
    drawActivity(state);
  });
}

function drawChips(state) {
  if (state?.robot) {
    const name = `${{ fomo: "Fomo", so101: "SO-101" }[state.robot] ?? state.robot} ${state.namespace}`.trim();
    show(byId("robot"), name);
    document.title = `${name} cockpit`;
  }
  const simulated = state?.simulated ?? null;
  if (simulated === null) show(byId("kind"), "Offline", "bad");
  else show(byId("kind"), simulated ? "Simulated" : "Real arm", simulated ? "accent" : "warn");
  if (!state?.ok) {
    for (const id of ["posture", "rail", "heat"]) show(byId(id), "");
    return;
  }
  const posture = state.calibrated ? (state.folded ? "Folded" : "Up") : "Not calibrated";
  show(byId("posture"), state.busy ? "Busy" : `${posture}, ${state.arm.torque ? "holding" : "limp"}`);
  const weak = state.voltage < state.limits.lift_voltage;
  show(byId("rail"), state.voltage && `Rail ${state.voltage.toFixed(1)} V`, weak ? "warn" : "");
  const warmest = Math.max(0, ...state.servos.map((servo) => servo.temperature_c));
  show(byId("heat"), warmest && `Servos ${Math.round(warmest)} °C`, warmthTone(warmest, state.limits));
}

function drawActivity(state) {
  byId("activity").hidden = !state?.busy;
  if (!state?.busy) return;
  const { done_s: done, total_s: total, hint } = state.progress;
  show(byId("activity-text"), hint ? `${state.busy}: ${hint}` : state.busy);
  show(byId("activity-detail"), state.detail, "accent");
  show(byId("time-left"), total > 0 && `${Math.ceil(Math.max(total - done, 0))} s left`);
  Object.assign(byId("progress"), { hidden: !total, value: total ? done / total : 0 });
}
