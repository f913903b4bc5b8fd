// The editor of a motion's frames. Its draft is kept in the browser, so a reload loses nothing.

import { answer, ask } from "./answers.js";
import { command } from "./commands.js";
import { bringIntoView, byId, clamp, make, onSubmit, openTab, show, signed } from "./dom.js";
import { onState, state } from "./link.js";
import { mayTakeName, naming } from "./names.js";
import { sketch } from "./twin.js";

const EMPTY = { name: "", description: "", stay: false, frames: [], unsaved: false };

const form = byId("editor-tab");
let key; // of this robot's draft
let draft = EMPTY;
let earlier = [];

export function setUpEditor() {
  onState((now) => {
    const wanted = now?.robot && `fomo-draft ${now.robot} ${now.namespace}`;
    if (!wanted || wanted === key) return;
    key = wanted;
    load();
  });
  addEventListener("storage", (event) => event.key === key && load()); // another tab's change
  form.oninput = ({ target }) => target.name && keep({ ...draft, ...naming(form.elements), stay: form.stay.checked });
  byId("add-frame").onclick = addFrame;
  byId("undo-frame").onclick = () => {
    keep(earlier.pop());
    draw();
  };
  byId("clear-frames").onclick = async () => (await mayDiscard()) && change(EMPTY);
  byId("preview-frames").onclick = () => {
    bringIntoView("twin-panel");
    command("motion", { action: "run", frames: draft.frames, stay: draft.stay, dry_run: true });
  };
  onSubmit(form, save);
}

/** Open a saved or built-in motion. */
export async function edit(name) {
  const shown = await mayDiscard() && await command("motion", { action: "show", name });
  if (!shown) return;
  answer("");
  const { description, stay, frames } = shown.motion;
  change({ name, description, stay, frames, unsaved: false });
  openTab("editor-tab");
}

const mayDiscard = () => !draft.unsaved || !draft.frames.length
  || ask("The editor has frames that are not saved. Discard them?", "Undo, in the editor, brings them back.", "Discard");

async function save() {
  const saved = draft;
  const { name, description, stay, frames } = saved;
  if (!frames.length) return answer("Add a frame first.", "bad");
  if (!await mayTakeName("motion", name)) return;
  if (!await command("motion", { action: "save", name, description, stay, frames }) || draft !== saved) return;
  change(EMPTY);
  openTab("motions-tab");
}

function load() {
  draft = { ...EMPTY, ...JSON.parse(localStorage.getItem(key)) };
  earlier = [];
  draw();
}

function keep(changed) {
  draft = changed;
  localStorage.setItem(key, JSON.stringify(draft));
}

function change(changed, redraw = true) {
  earlier.push(draft);
  keep(changed);
  if (redraw) draw();
  byId("undo-frame").disabled = false;
}

function splice(index, count, frames, redraw) {
  const changed = [...draft.frames];
  changed.splice(index, count, ...frames);
  change({ ...draft, frames: changed, unsaved: true }, redraw);
}

function addFrame() {
  const most = state.limits.frames;
  if (draft.frames.length >= most) {
    return answer(`A motion has room for ${most} frames. Remove one, or save these and begin another.`, "bad");
  }
  withPresentPose((rel) => {
    splice(draft.frames.length, 0, [{ rel, speed: state.limits.frame_speed, hold_s: 0 }]);
    byId("frames").lastChild.scrollIntoView({ block: "nearest" });
  });
}

function withPresentPose(use) {
  if (!state?.ok || state.servos.some(({ deg, home }) => deg === null || home === null)) {
    return answer("A frame needs a calibrated arm whose servos all answer.", "bad");
  }
  use(Object.fromEntries(state.servos.map(({ name, deg, home, window: [low, high] }) =>
    [name, Math.trunc((clamp(deg, low, high) - home) * 10) / 10])));
}

function draw() {
  form.entry.value = draft.name;
  form.description.value = draft.description;
  form.stay.checked = draft.stay;
  byId("undo-frame").disabled = !earlier.length;
  byId("frames-head").hidden = !draft.frames.length;
  show(byId("frame-count"), `${draft.frames.length} frame${draft.frames.length === 1 ? "" : "s"}`);
  let before = {}; // joints that a frame leaves out stay
  byId("frames").replaceChildren(...draft.frames.map((frame, index) => {
    const row = frameRow(frame, index, before);
    before = { ...before, ...frame.rel };
    return row;
  }));
}

function frameRow(frame, index, before) {
  const number = index + 1;
  const changes = Object.entries(frame.rel).filter(([joint, degrees]) => Math.abs(degrees - (before[joint] ?? 0)) >= 1);
  const summary = changes.map(([joint, degrees]) => `${joint} ${signed(degrees)}`).join(", ") || (index ? "no change" : "home");
  const button = (text, label, onclick, disabled = false) =>
    make("button", { type: "button", className: "quiet", title: label, ariaLabel: label, onclick, disabled }, text);
  // The row is not drawn anew for a number, which would take the next click's button from under it.
  const field = (name, label, min, max) => make("input", {
    type: "number", step: "any", required: true, min, max, value: frame[name], ariaLabel: `${label} of frame ${number}`,
    oninput: ({ target }) => target.checkValidity() && splice(index, 1, [{ ...draft.frames[index], [name]: target.valueAsNumber }], false),
  });
  const swap = (first) => splice(first, 2, [draft.frames[first + 1], draft.frames[first]]);
  const look = () => {
    const rel = { ...before, ...frame.rel };
    bringIntoView("twin-panel");
    sketch(state.servos.map(({ name, home }) => home + (rel[name] ?? 0)), `Frame ${number}: ${summary}`);
  };
  return make("li", {},
    button(`${number}. ${summary}`, `Show frame ${number}`, look),
    field("speed", "Speed", 0.1, 1000),
    field("hold_s", "Hold", 0, state.limits.frame_hold_s),
    button("↑", `Move frame ${number} up`, () => swap(index - 1), index === 0),
    button("↓", `Move frame ${number} down`, () => swap(index), number === draft.frames.length),
    button("⟳", `Replace frame ${number} with where the arm is`, () =>
      withPresentPose((rel) => splice(index, 1, [{ ...draft.frames[index], rel }]))),
    button("✕", `Remove frame ${number}`, ({ detail }) => detail < 2 && splice(index, 1, [])));
}
