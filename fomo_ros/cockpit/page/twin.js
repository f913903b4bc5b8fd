// The twin: the arm as its servos read, or a pose that it is not in. It is painted only on change.

import { read } from "./commands.js";
import { byId, show } from "./dom.js";
import { change, lapses, onRevision, onState, state, tab } from "./state.js";
import { Figure } from "./twin/figure.js";
import { letOrbit } from "./twin/view.js";

const LINGER_MS = 1500; // for which the end of a path stays
const SKETCH_MS = 8000;
const FRAME_MS = 50;
const PREVIEW = "This is a preview. The arm itself does not move.";

const listeners = [];

/** The last picture: its `view`, each link's pose, the `tip`, and whether it shows a `ghost`. */
export let drawn = null;

export const figure = new Figure(byId("twin"), (picture) => {
  drawn = picture;
  byId("no-twin").hidden = true;
  for (const listener of listeners) listener(drawn);
});

export const onDrawn = (listener) => listeners.push(listener);

/** Show a pose, in servo degrees, in place of the arm for a while. `links` are marked in red. */
export const sketch = (degrees, caption, links = []) => haunt(() => degrees, SKETCH_MS, caption, links);

/** Show a path of such poses, evenly over `seconds`. `onShare` hears how much of it has been shown. */
export function play(rows, seconds, caption, onShare) {
  const began = performance.now();
  const share = () => Math.min((performance.now() - began) / 1000 / seconds, 1) || 0;
  function pose() {
    const place = share() * (rows.length - 1);
    const [from, to] = [rows[Math.floor(place)], rows[Math.ceil(place)]];
    return from.map((degrees, joint) => (degrees === null ? null : degrees + (place % 1) * ((to[joint] ?? degrees) - degrees)));
  }
  const ghost = haunt(pose, 1000 * seconds + LINGER_MS, caption, []);
  const playing = setInterval(() => {
    if (tab.ghost !== ghost) return clearInterval(playing);
    onShare?.(share());
    follow();
  }, FRAME_MS);
}

function haunt(pose, lifetime, caption, links) {
  const until = performance.now() + lifetime;
  // The real arm, once it moves, matters more than any other.
  const holds = (now) => performance.now() < until && !now?.servos.some(({ moving }) => moving) && !tab.jogging;
  change({ ghost: { pose, caption, links, holds } });
  return tab.ghost;
}

export function setUpTwin() {
  letOrbit(byId("twin"), () => figure.repaint());
  onRevision("description", async () => figure.describe(await read("api/model")));
  let previewed = false;
  onState((now) => {
    if (now?.preview && !previewed) change({ ghost: null }); // the newer of the two is shown
    previewed = Boolean(now?.preview);
  });
  lapses("ghost");
  onState(follow);
}

function follow() {
  const ghost = tab.ghost ?? (state?.preview && { pose: () => state.preview, caption: PREVIEW, links: [] });
  show(byId("ghost-caption"), ghost?.caption, ghost?.links.length ? "bad" : "accent");
  const lacking = state?.watching === false ? "The twin needs the token." : "There is no arm to draw yet.";
  show(byId("no-twin"), !drawn && (state?.ok && state.watching ? "Drawing the arm…" : lacking));
  figure.follow(state, ghost?.pose(), ghost?.links);
}
