// The Calibration tab: importing LeRobot's, measuring by hand, by touch, and the webcam's place.

import { ask } from "./answers.js";
import { command, gated } from "./commands.js";
import { bringIntoView, byId, onSubmit, openTab } from "./dom.js";
import { onState } from "./link.js";

/** Whether a click in the picture marks the fingertip. */
export const isMarking = () => byId("mark").ariaPressed === "true";

export function setUpCalibration() {
  onSubmit(byId("import-form"), ({ source }) =>
    gated("calibrate", { mode: "import", source: source.value.trim() }));
  onSubmit(byId("measure-form"), ({ seconds }) =>
    gated("calibrate", { mode: "manual", hold_seconds: seconds.valueAsNumber }));
  byId("touch").onclick = () => gated("calibrate", { mode: "touch" });
  byId("mark").onclick = () => {
    byId("mark").ariaPressed = String(!isMarking());
    if (!isMarking()) return;
    bringIntoView("picture");
    command("calibrate", { mode: "camera" });
  };
  byId("forget-last").onclick = () => command("calibrate", { mode: "camera", forget: "last" });
  byId("forget-all").onclick = async () => {
    const agreed = await ask("Forget every mark?", "The webcam's place must then be measured anew.", "Forget them");
    if (agreed) command("calibrate", { mode: "camera", forget: "all" });
  };
  byId("to-calibration").onclick = () => openTab("setup-tab");
  onState((now) => {
    byId("uncalibrated").hidden = !now?.ok || now.calibrated || !now.nodes.guard;
    byId("calibration-state").textContent = !now?.ok ? "No arm is answering."
      : now.calibrated ? "The arm is calibrated." : "The arm is not calibrated, so nothing may move.";
    if (!now) return;
    byId("gripper-tools").hidden = !now.servos.some(({ open_end: end }) => end);
    byId("calibration-locked").hidden = now.allow_calibration;
    byId("calibration-tools").disabled = !now.allow_calibration;
  });
}
