// The header's chips, the banner that says what is wrong, and what the arm is doing.

import { byId, show } from "./dom.js";
import { onState } from "./link.js";

const NO_COCKPIT = "The cockpit does not answer, so STOP cannot reach the arm from here. "
  + "Is `fomo dash` running? This page keeps trying.";

export const warmthTone = (celsius, { warm, hot }) =>
  celsius >= hot ? "bad" : celsius >= warm ? "warn" : "";

export function setUpStatus() {
  onState((state) => {
    document.body.classList.toggle("offline", !state?.ok);
    for (const button of document.querySelectorAll(".command")) button.disabled = !state?.nodes.bridge;
    if (!state) show(byId("problem"), NO_COCKPIT, "bad");
    else show(byId("problem"), state.error ?? state.warnings.join(" "), state.error ? "bad" : "warn");
    drawChips(state);
    drawActivity(state);
  });
}

function drawChips(state) {
  if (state?.robot) {
    const name = `${state.robot === "fomo" ? "Fomo" : state.robot} ${state.namespace}`.trim();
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
  byId("activity").hidden = !state?.busy && !state?.previewing;
  byId("progress").hidden = !state?.busy;
  if (state?.busy) {
    const { done_s: done, total_s: total, hint } = state.progress;
    show(byId("activity-text"), hint ? `${state.busy}: ${hint}` : state.busy);
    byId("progress").value = total ? done / total : 0;
  } else if (state?.previewing) {
    show(byId("activity-text"), "This is a preview. The arm itself does not move.");
  }
}
