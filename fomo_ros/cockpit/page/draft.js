// The motion in the editor. It is kept in the browser, so a reload loses nothing.

const EMPTY = { name: "", description: "", stay: false, frames: [], unsaved: false };

let key; // of this robot's draft
let undos = []; // for each change, what the keys that it changed were

export let draft = EMPTY;

export const mayUndo = () => undos.length > 0;

export function load(wanted = key) {
  key = wanted;
  draft = { ...EMPTY, ...JSON.parse(localStorage.getItem(key)) };
  undos = [];
}

/** A change that Undo passes over. */
export function keep(changes) {
  draft = { ...draft, ...changes };
  localStorage.setItem(key, JSON.stringify(draft));
}

export function alter(changes) {
  undos.push(Object.fromEntries(Object.keys(changes).map((name) => [name, draft[name]])));
  keep(changes);
}

export const undo = () => keep({ ...undos.pop(), unsaved: true });

export const replace = (motion) => alter({ ...EMPTY, ...motion });

/** The frames, each with the joints that it leaves where an earlier one put them. */
export function wholeFrames() {
  let before = {};
  return draft.frames.map((frame) => ({ ...frame, rel: (before = { ...before, ...frame.rel }) }));
}

/** Change the list of frames. Every other frame stays the place that it was. */
export function rearrange(rearranged) {
  const frames = wholeFrames();
  rearranged(frames);
  alter({ frames, unsaved: true });
}
