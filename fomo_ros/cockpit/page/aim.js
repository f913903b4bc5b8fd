// A click in the picture. It aims a head or marks a fingertip; a pick or a place is shown first.

import { whileUnchanged } from "./answers.js";
import { gripperOf, mark } from "./calibration.js";
import { isLive } from "./camera.js";
import { onCancel, watchForStop } from "./cancelling.js";
import { command, move, read } from "./commands.js";
import { byId, show } from "./dom.js";
import { hindrance } from "./needs.js";
import { change, lapses, onState, state, tab } from "./state.js";
import { placeInWords } from "./wording.js";

const HINTS = {
  look_at: "Click a spot to aim at it",
  pick: "Click a thing to pick it",
  place: "Click a spot to place it",
  mark: "Click the fingertip to mark it",
};

const frame = byId("frame");
let clicked = null; // the place of the click that is being worked on

export function setUpAim() {
  frame.onclick = ({ offsetX, offsetY }) => aimAt([offsetX / frame.clientWidth, offsetY / frame.clientHeight]);
  byId("aim-go").onclick = confirm;
  byId("aim-cancel").onclick = () => change({ aim: null });
  onCancel(() => change({ aim: null }));
  lapses("aim");
  onState(draw);
}

/** What a click does now, if anything. */
function actionOf(now) {
  if (!isLive(now)) return null;
  if (tab.marking) return hindrance("refining") ? null : "mark";
  if (hindrance("motion")) return null;
  if (now.guard.look) return now.nicla.mounted === false ? null : "look_at";
  const gripper = (tab.webcam?.camera_measured || now.simulated) && gripperOf(now);
  return gripper && (gripper.grasping ? "place" : "pick");
}

// A pixel is one of the last photo, so the click takes a photo first.
async function aimAt(at) {
  const [action, stopped] = [actionOf(state), watchForStop()];
  if (!action || clicked) return;
  clicked = at;
  change({ aim: null });
  const photo = await command("photo", {}, { quiet: true });
  if (photo && !stopped()) {
    const pixel = [Math.floor(at[0] * photo.width), Math.floor(at[1] * photo.height)];
    const actions = [{ [action]: { pixel } }];
    if (action === "mark") await mark(pixel);
    else if (action === "look_at") await move(actions);
    else await rehearse(pixel, { at, action, actions, photo: photo.path }, stopped);
  }
  clicked = null;
  change();
}

async function rehearse(pixel, aim, stopped) {
  const located = await command("photo", { pixels: [pixel] }, { quiet: true });
  const allowed = located && await command("move", { actions: aim.actions, dry_run: true }, { quiet: true });
  const holds = whileUnchanged(() => !tab.marking);
  if (allowed && !stopped()) change({ aim: { ...aim, point: located.points[0], holds } });
}

async function confirm() {
  const [{ at, actions, photo }, stopped] = [tab.aim, watchForStop()];
  change({ aim: null });
  const [last] = await read("api/photos?limit=1").catch(() => []);
  if (stopped()) return;
  if (last && photo.endsWith(last.name)) move(actions);
  else aimAt(at); // somebody has taken another photo, of which the pixel would be
}

function draw(now) {
  const [action, { aim, webcam }] = [actionOf(now), tab];
  const at = isLive(now) && (aim?.at ?? clicked);
  frame.classList.toggle("aims", Boolean(action));
  show(byId("aim-hint"), !aim && HINTS[action]);
  byId("aim-mark").hidden = !at;
  if (at) Object.assign(byId("aim-mark").style, { left: `${100 * at[0]}%`, top: `${100 * at[1]}%` });
  byId("aim").hidden = !aim;
  show(byId("aim-place"), aim && placeInWords(aim.point));
  show(byId("aim-go"), aim && (aim.action === "pick" ? "Pick here" : "Place here"));
  show(byId("senses"), ...now?.guard.look ? [sensed(now.nicla)] : measured(now, webcam));
}

const sensed = ({ tof_mm: distance, mounted }) =>
  [distance && `${Math.round(distance / 10)} cm ahead`, mounted === false && "off the head"].filter(Boolean).join(", ");

function measured(now, webcam) {
  if (!webcam || !gripperOf(now)) return [""];
  if (webcam.camera_measured) return ["its place is measured", "good"];
  return now.simulated ? ["simulated, not measured"] : ["not measured: see Calibration", "warn"];
}
