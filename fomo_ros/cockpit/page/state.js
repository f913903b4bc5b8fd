// The one state that the page is drawn from: the cockpit's latest word, and what this tab has chosen.

const listeners = [];

/** The cockpit's latest word; null while it does not answer. */
export let state = null;

/** The last that it said, for what stays true in its absence: names and limits. */
export let known = null;

export const tab = {
  hasToken: false, // or needs none
  gateOpened: false,
  answer: null, // how the last command ended
  question: null,
  ghost: null, // a pose or a path that the twin shows in place of the arm
  jogging: false,
  webcam: null, // how well its place is measured
  marking: false, // a click in the picture marks the fingertip
  aim: null, // a click in the picture that waits to be confirmed
  calibration: null, // how the last one ended
  zone: null, // the box that is being drawn or moved
  incident: null, // the one that is open
  health: null,
};

/** Call `draw` with the state whenever that, or anything in `tab`, has changed. */
export const onState = (draw) => listeners.push(draw);

let due = false;

export function change(values) {
  Object.assign(tab, values);
  if (!due) queueMicrotask(drawAll);
  due = true;
}

export function publish(now) {
  [state, known] = [now, now ?? known];
  drawAll();
}

/** Keep `tab[key]` only for as long as its own `holds(state)` is true. */
export function lapses(key) {
  onState((now) => tab[key] && !tab[key].holds(now) && change({ [key]: null }));
}

/** Call `refresh` whenever one of the robot's stored things changes, whoever changed it. */
export function onRevision(key, refresh, robot = (now) => now) {
  let seen;
  onState(async (now) => {
    const revision = robot(now)?.revisions[key];
    if (revision === seen) return;
    seen = revision;
    if (revision !== undefined) await refresh().catch(() => (seen = undefined));
  });
}

function drawAll() {
  due = false;
  for (const draw of listeners) {
    try {
      draw(state);
    } catch (failure) {
      reportError(failure); // the other panels must not be left showing the past
    }
  }
}
