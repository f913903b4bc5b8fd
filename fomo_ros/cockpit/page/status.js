// The header's chips, the banners that say what is wrong, and what the arm is doing.

import { byId, show, update } from "./dom.js";
import { known, onState, tab } from "./state.js";

const NO_COCKPIT = "The cockpit does not answer, so STOP cannot reach the robot from here. "
  + "Is `fomo dash` running, and the network up? This page keeps trying.";
const LOADING_MS = 3000;

/** The banner, and its tone, while there is no state. */
export const noCockpit = () => (known || performance.now() > LOADING_MS ? [NO_COCKPIT, "bad"] : ["Connecting to the cockpit…"]);

export const warmthTone = (celsius, { warm, hot }) =>
  celsius >= hot ? "bad" : celsius >= warm ? "warn" : "";

export function setUpStatus() {
  onState((state) => {
    document.body.classList.toggle("offline", !state?.ok);
    for (const list of document.querySelectorAll("[data-revision]")) drawEmptiness(list, state);
    if (!state) show(byId("problem"), ...noCockpit());
    else show(byId("problem"), state.error ?? state.warnings.join(" "), state.error ? "bad" : "warn");
    byId("other-page").hidden = !state?.g1;
    drawChips(state);
    drawActivity(state);
  });
}

/** An empty list says that there is nothing only if that is known. */
function drawEmptiness(list, state) {
  const { revision, none } = list.dataset;
  const unknown = state?.watching === false ? "This needs the token." : "Not known until the arm's host answers.";
  update(list.dataset, { empty: state?.revisions[revision] ? none : unknown });
}

const nameOf = ({ robot, namespace }) =>
  [robot?.replace(/^so(?=\d+$)/, "SO-").replace(/^fomo$/, "Fomo") ?? "Arm", namespace.replace(/^\//, "")].filter(Boolean).join(" · ");

export function postureOf({ busy, calibrated, folded, arm }) {
  const posture = calibrated ? (folded ? "Folded" : "Up") : "Not calibrated";
  return busy ? "Busy" : `${posture}, ${arm.torque ? "holding" : "limp"}`;
}

function drawChips(state) {
  if (state) {
    show(byId("robot"), nameOf(state));
    update(document, { title: `${nameOf(state)} cockpit` });
  }
  const simulated = state?.simulated ?? null;
  if (simulated === null) show(byId("kind"), "Offline", "bad");
  else show(byId("kind"), simulated ? "Simulated" : "Real arm", simulated ? "accent" : "warn");
  if (!state?.ok) {
    for (const id of ["posture", "rail", "heat"]) show(byId(id), "");
    return;
  }
  show(byId("posture"), postureOf(state));
  show(byId("rail"), state.voltage && `Rail ${state.voltage.toFixed(1)} V`, state.weak_supply ? "warn" : "");
  const warmest = Math.max(0, ...state.servos.map((servo) => servo.temperature_c));
  show(byId("heat"), warmest && `Servos ${Math.round(warmest)} °C`, warmthTone(warmest, state.limits));
}

function drawActivity(state) {
  byId("activity").hidden = !state?.busy || (tab.jogging && state.busy === "jog");
  if (!state?.busy) return;
  const { done_s: done, total_s: total, hint } = state.progress;
  show(byId("activity-text"), hint ? `${state.busy}: ${hint}` : state.busy);
  show(byId("activity-detail"), state.detail, "accent");
  show(byId("time-left"), total > 0 && `${Math.ceil(Math.max(total - done, 0))} s left`);
  Object.assign(byId("progress"), { hidden: !total, value: total ? done / total : 0 });
}
