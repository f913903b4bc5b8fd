// The page's line to the cockpit: the state as it streams in, and sockets that mend themselves.

const RETRY_MS = 1000;
const SILENCE_MS = 3000; // the state comes at least five times a second

const listeners = [];
let socket;
let silence;

/** The latest state; null while the cockpit does not answer. */
export let state = null;

export function onState(listener) {
  listeners.push(listener);
}

/** Call `refresh` whenever one of the robot's stored things changes, whoever changed it. */
export function onRevision(key, refresh) {
  let seen;
  onState(async (now) => {
    const revision = now?.revisions[key];
    if (revision === seen) return;
    seen = revision;
    if (revision !== undefined) await refresh().catch(() => (seen = undefined));
  });
}

export function openSocket(path) {
  const url = new URL(path, location.href);
  url.searchParams.set("token", localStorage.getItem("fomo-token") ?? "");
  return new WebSocket(url.href.replace(/^http/, "ws"));
}

export function sendBySocket(text) {
  if (socket?.readyState === WebSocket.OPEN) socket.send(text);
}

export function connect() {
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
  socket.onclose = socket.onmessage = null;
  socket.close();
  setTimeout(connect, RETRY_MS);
  publish(null);
}

function publish(now) {
  state = now;
  for (const listener of listeners) {
    try {
      listener(now);
    } catch (failure) {
      reportError(failure); // the other panels must not be left showing the past
    }
  }
}
