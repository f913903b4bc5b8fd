// The live picture, the recent photos, and a click in the picture: to aim, pick, place or mark.

import { mayCommand, token } from "./access.js";
import { isMarking } from "./calibration.js";
import { watchForStop } from "./cancelling.js";
import { command, move, read } from "./commands.js";
import { byId, make, show } from "./dom.js";
import { onRevision, onState, openSocket } from "./link.js";

const HINTS = {
  look_at: "Click a spot to aim at it",
  pick: "Click a thing to pick it",
  place: "Click a spot to place it",
  mark: "Click the fingertip to mark it",
};

const frame = byId("frame");
let socket;
let action = null; // what a click does now
let clicked = false;

export function setUpCamera() {
  byId("take-photo").onclick = () => command("photo", {});
  frame.onclick = act;
  // The next frame is asked for once this one is shown, so a slow link skips frames and never lags.
  frame.onload = frame.onerror = () => requestAnimationFrame(askForFrame);
  onState(draw);
  onRevision("photos", drawPhotos);
}

function draw(state) {
  if (!state?.watching) socket?.close();
  else if (!socket || socket.readyState === WebSocket.CLOSED) watch();
  const live = Boolean(state?.camera.ok && frame.src);
  action = live && mayCommand() && state.ok && state.calibrated && !state.busy ? actionOf(state) : null;
  frame.hidden = !live;
  frame.classList.toggle("aims", Boolean(action));
  byId("no-frame").hidden = live;
  show(byId("aim-hint"), HINTS[action]);
  const { tof_mm: distance, mounted } = (state?.guard.look && state.nicla) || {};
  const senses = [distance && `${Math.round(distance / 10)} cm ahead`, mounted === false && "off the head"];
  byId("senses").textContent = senses.filter(Boolean).join(", ");
}

function actionOf({ guard, nicla, servos }) {
  if (isMarking()) return "mark";
  if (guard.look) return nicla.mounted === false ? null : "look_at";
  const gripper = servos.find(({ open_end: end }) => end);
  return gripper && (gripper.grasping ? "place" : "pick");
}

function watch() {
  socket = openSocket("ws/camera");
  socket.onopen = askForFrame;
  socket.onmessage = ({ data }) => {
    URL.revokeObjectURL(frame.src);
    frame.src = URL.createObjectURL(new Blob([data], { type: "image/jpeg" }));
  };
}

function askForFrame() {
  if (socket.readyState === WebSocket.OPEN) socket.send("next");
}

// A pixel is one of the last photo, so the click takes a photo first.
async function act({ offsetX, offsetY }) {
  if (!action || clicked) return;
  const [chosen, stopped] = [action, watchForStop()];
  const [across, down] = [offsetX / frame.clientWidth, offsetY / frame.clientHeight];
  clicked = true;
  const photo = await command("photo", {});
  if (photo && !stopped()) {
    const pixel = [Math.floor(across * photo.width), Math.floor(down * photo.height)];
    await (chosen === "mark" ? command("calibrate", { mode: "camera", pixel }) : move([{ [chosen]: { pixel } }]));
  }
  clicked = false;
}

async function drawPhotos() {
  const photos = await read("api/photos?limit=12");
  byId("photos").replaceChildren(...photos.map(({ url, name }) =>
    make("a", { href: `.${url}?token=${encodeURIComponent(token())}`, target: "_blank", title: name }, make("img", { src: `.${url}?token=${encodeURIComponent(token())}`, alt: name }))));
}
