// The Calibration tab: releasing the arm, importing, measuring by hand, by touch, and the webcam's place.

import { ask } from "./answers.js";
import { command, gated, read, send } from "./commands.js";
import { bringIntoView, byId, clockTime, onSubmit, openTab, show } from "./dom.js";
import { change, onRevision, onState, state, tab } from "./state.js";
import { resultInWords, toneOf } from "./wording.js";

export const gripperOf = (now) => now?.servos.find(({ open_end: end }) => end);

/** Keep a result in the tab, where it can be read at leisure. */
function told(result) {
  if (result.code === "gate_closed") return;
  change({ calibration: { text: `${clockTime(new Date())}: ${resultInWords(result)}`, tone: toneOf(result) } });
}

export async function mark(pixel) {
  const marked = await command("calibrate", { mode: "camera", pixel }, { told });
  if (marked?.camera_measured) change({ marking: false });
}

async function release() {
  const agreed = await ask("Hold the arm now. Release it?",
    "Every servo lets go at once, and an upright arm falls. Take its weight before you answer.",
    "I am holding it", (now) => now?.arm.torque);
  if (agreed) send("api/release", { holding: true }, { holds: (now) => !now?.arm.torque });
}

export function setUpCalibration() {
  const calibrate = (values) => gated("calibrate", values, { told });
  const forget = (which) => command("calibrate", { mode: "camera", forget: which }, { told });
  onSubmit(byId("import-form"), ({ source }) => calibrate({ mode: "import", source: source.value.trim() }));
  onSubmit(byId("measure-form"), ({ seconds }) => calibrate({ mode: "manual", hold_seconds: seconds.valueAsNumber }));
  byId("touch").onclick = () => calibrate({ mode: "touch" });
  byId("undo-calibration").onclick = async () =>
    (await ask("Bring the last calibration back?", "Doing so again returns to the present one.", "Bring it back")) && calibrate({ mode: "undo" });
  byId("release").onclick = release;
  byId("mark").onclick = () => {
    change({ marking: !tab.marking });
    if (tab.marking) bringIntoView("picture");
  };
  byId("forget-last").onclick = () => forget("last");
  byId("forget-all").onclick = async () =>
    (await ask("Forget every mark?", "The webcam's place must then be measured anew.", "Forget them")) && forget("all");
  byId("to-calibration").onclick = () => openTab("setup-tab");
  onRevision("webcam", async () => change({ webcam: state.guard.look ? null : await read("api/webcam") }));
  onState(draw);
}

function draw(now) {
  byId("uncalibrated").hidden = !now?.ok || now.calibrated || !now.nodes.guard || Boolean(now.busy);
  show(byId("calibration-state"), !now?.ok ? "No arm is answering."
    : now.calibrated ? "The arm is calibrated." : "The arm is not calibrated, so nothing may move.");
  show(byId("calibration-result"), tab.calibration?.text, tab.calibration?.tone);
  byId("release-tools").hidden = !now?.arm.torque;
  byId("mark").ariaPressed = String(tab.marking);
  show(byId("webcam-state"), now?.nodes.bridge && tab.webcam && resultInWords(tab.webcam), tab.webcam && toneOf(tab.webcam));
  if (!now) return;
  byId("gripper-tools").hidden = !gripperOf(now);
  byId("calibration-locked").hidden = now.allow_calibration;
}
