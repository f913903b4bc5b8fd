// The page's line to the cockpit: its token, the state as it streams in, and sockets that mend themselves.

import { publish } from "./state.js";

const TOKEN_KEY = "fomo-token";
const RETRY_MS = 1000;
const SILENCE_MS = 2000; // the state comes at least five times a second

let socket;
let silence;

/** No other can be the token, and no header could carry it. */
export const couldBeToken = (text) => /^[ -~]+$/.test(text ?? "");

export const token = () => [localStorage.getItem(TOKEN_KEY)].find(couldBeToken) ?? "";
export const keepToken = (text) => localStorage.setItem(TOKEN_KEY, text);
export const credentials = (bearer = token()) => (bearer ? { Authorization: `Bearer ${bearer}` } : {});

export function openSocket(path, query = {}) {
  const url = new URL(`${path}?${new URLSearchParams({ ...query, token: token() })}`, location.href);
  return new WebSocket(url.href.replace(/^http/, "ws"));
}

/** On a dead network a socket takes a minute to close, and nothing may wait for that. */
export function abandon(lost) {
  if (!lost) return;
  lost.onopen = lost.onclose = lost.onmessage = null;
  lost.close();
}

export function sendBySocket(text) {
  if (socket?.readyState === WebSocket.OPEN) socket.send(text);
}

export function connect() {
  abandon(socket);
  socket = openSocket("ws");
  socket.onclose = reconnect;
  socket.onmessage = ({ data }) => {
    expectMore();
    publish(JSON.parse(data));
  };
  expectMore();
}

// A phone that leaves the network closes nothing, so silence counts as the end too.
function expectMore() {
  clearTimeout(silence);
  // In two steps: if it was the page that stalled, the messages that waited come in between.
  silence = setTimeout(() => (silence = setTimeout(reconnect, RETRY_MS)), SILENCE_MS);
}

function reconnect() {
  clearTimeout(silence);
  abandon(socket);
  silence = setTimeout(connect, RETRY_MS);
  publish(null);
}
