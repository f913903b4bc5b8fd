// The live picture, which is shown only while it is live, and the recent photos.

import { command, read, request } from "./commands.js";
import { byId, make, show, update } from "./dom.js";
import { abandon, openSocket } from "./link.js";
import { change, onRevision, onState } from "./state.js";

const STALE_MS = 2000;
const GIVE_UP_MS = 5000; // on a socket that has brought nothing

const frame = byId("frame");
const photos = byId("photos");
let socket, heard;
let came = -Infinity;

export const isLive = (now) => Boolean(now?.watching) && performance.now() - came < STALE_MS;

export function setUpCamera() {
  byId("take-photo").onclick = () => command("photo", {});
  // The next frame is asked for once this one is shown, so a slow link skips frames and never lags.
  frame.onload = frame.onerror = () => requestAnimationFrame(askForFrame);
  photos.onwheel = (event) => {
    if (photos.scrollWidth > photos.clientWidth) event.preventDefault();
    photos.scrollLeft += event.deltaX + event.deltaY;
  };
  onState(draw);
  onRevision("photos", drawPhotos);
  setInterval(() => frame.hidden || performance.now() - came < STALE_MS || change(), STALE_MS / 4);
}

function draw(now) {
  if (socket && (!now?.watching || performance.now() - heard > GIVE_UP_MS)) socket = abandon(socket);
  if (now?.watching && !socket) watch();
  frame.hidden = !isLive(now);
  show(byId("no-frame"), frame.hidden && (now?.watching === false ? "The picture needs the token" : "No live picture"));
  update(photos.dataset, { empty: now?.revisions.photos ? "No photos yet." : "" });
}

function watch() {
  [socket, heard] = [openSocket("ws/camera"), performance.now()];
  socket.binaryType = "arraybuffer";
  socket.onopen = askForFrame;
  socket.onmessage = ({ data }) => {
    heard = came = performance.now();
    if (!data.byteLength) return askForFrame(); // the same picture again
    URL.revokeObjectURL(frame.src);
    frame.src = URL.createObjectURL(new Blob([data], { type: "image/jpeg" }));
  };
}

function askForFrame() {
  if (socket?.readyState === WebSocket.OPEN) socket.send("next");
}

async function drawPhotos() {
  const earlier = new Map([...photos.children].map((link) => [link.title, link]));
  const listed = await read("api/photos?limit=12");
  photos.replaceChildren(...await Promise.all(listed.map((photo) => earlier.get(photo.name) ?? thumbnail(photo))));
  for (const link of earlier.values()) if (!link.isConnected) URL.revokeObjectURL(link.href);
}

// Fetched, since an <img> could carry the token only in its address.
export async function thumbnail({ name, url }) {
  const href = URL.createObjectURL(await (await request(`.${url}`)).blob());
  return make("a", { href, target: "_blank", title: name }, make("img", { src: href, alt: name }));
}
