// The live picture, aiming by a click on it, and the recent photos.

import { command, move, read, stopCount } from "./commands.js";
import { byId, make } from "./dom.js";
import { onRevision, onState, openSocket } from "./link.js";

const frame = byId("frame");
let socket;

export function setUpCamera() {
  byId("take-photo").onclick = () => command("photo", {});
  frame.onclick = (event) => frame.classList.contains("aims") && aim(event);
  // The next frame is asked for once this one is shown, so a slow link skips frames and never lags.
  frame.onload = frame.onerror = () => requestAnimationFrame(askForFrame);
  onState(draw);
  onRevision("photos", drawPhotos);
}

function draw(state) {
  if (!state) socket?.close();
  else if (!socket || socket.readyState === WebSocket.CLOSED) watch();
  const live = Boolean(state?.camera.ok && frame.src);
  const aims = live && Boolean(state.guard.look) && state.nicla.mounted !== false;
  frame.hidden = !live;
  frame.classList.toggle("aims", aims);
  byId("no-frame").hidden = live;
  byId("aim-hint").hidden = !aims;
  const { tof_mm: distance, mounted } = state?.nicla ?? {};
  const senses = [distance && `${Math.round(distance / 10)} cm ahead`, mounted === false && "off the head"];
  byId("senses").textContent = senses.filter(Boolean).join(", ");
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

// A pixel to aim at is one of the last photo, so the click takes a photo first.
async function aim({ offsetX, offsetY }) {
  const [across, down] = [offsetX / frame.clientWidth, offsetY / frame.clientHeight];
  const stops = stopCount();
  const photo = await command("photo", {});
  if (!photo || stopCount() !== stops) return;
  await move({ look_at: { pixel: [Math.floor(across * photo.width), Math.floor(down * photo.height)] } });
}

async function drawPhotos() {
  const photos = await read("api/photos?limit=12");
  byId("photos").replaceChildren(...photos.map(({ url, name }) =>
    make("a", { href: `.${url}`, target: "_blank", title: name }, make("img", { src: `.${url}`, alt: name }))));
}
