// The editor of a motion's frames.

import { answer, ask } from "./answers.js";
import { command } from "./commands.js";
import { bringIntoView, byId, clamp, make, onSubmit, openTab, show, signed } from "./dom.js";
import { alter, draft, keep, load, mayUndo, rearrange, replace, undo, wholeFrames } from "./draft.js";
import { mayTakeName, naming } from "./names.js";
import { needing } from "./needs.js";
import { change, known, onState, state } from "./state.js";
import { sketch } from "./twin.js";

const form = byId("editor-tab");
let key, drawn, typingIn;

export function setUpEditor() {
  onState(() => {
    const wanted = known?.robot && `fomo-draft ${known.robot} ${known.namespace}`;
    if (wanted && wanted !== key) load((key = wanted));
    form.inert = !key; // whose draft it would be is not known yet
    byId("undo-frame").disabled = !mayUndo();
    if (key && draft !== drawn) draw();
  });
  addEventListener("storage", (event) => event.key === key && edited(load)()); // another tab's change
  form.oninput = ({ target }) => target.name && typed(keep, { ...naming(form.elements), stay: form.stay.checked });
  form.addEventListener("focusout", () => (typingIn = null));
  byId("add-frame").onclick = edited(addFrame);
  byId("undo-frame").onclick = edited(undo);
  byId("clear-frames").onclick = edited(async () => (await mayDiscard()) && replace({}));
  byId("preview-frames").onclick = preview;
  onSubmit(form, edited(save));
}

/** Open a saved or built-in motion. */
export async function edit(name) {
  const shown = await mayDiscard() && await command("motion", { action: "show", name }, { quiet: true });
  if (!shown) return;
  const { description, stay, frames } = shown.motion;
  edited(replace, { name, description, stay, frames })();
  openTab("editor-tab");
}

/** A handler that changes the draft, and has it drawn. */
const edited = (work, ...values) => async () => {
  await work(...values);
  change();
};

// What is typed is on the screen already. Drawing it would take the field from under the cursor.
function typed(work, changes) {
  work(changes);
  drawn = draft;
  change();
}

const mayDiscard = () => !draft.unsaved || !draft.frames.length
  || ask("The editor has frames that are not saved. Discard them?", "Undo, in the editor, brings them back.", "Discard", () => true);

function framesAreReady() {
  if (!draft.frames.length) return answer("Add a frame first.", "bad", () => !draft.frames.length);
  return [...byId("frames").querySelectorAll("input")].every((field) => field.reportValidity());
}

function preview() {
  if (!framesAreReady()) return;
  bringIntoView("twin-panel");
  command("motion", { action: "run", frames: draft.frames, stay: draft.stay, dry_run: true });
}

async function save() {
  const saved = draft;
  const { name, stay, frames } = saved;
  const description = saved.description || " "; // an empty one would keep the earlier
  if (!framesAreReady() || !await mayTakeName("motion", name)) return;
  if (!await command("motion", { action: "save", name, description, stay, frames }) || draft !== saved) return;
  replace({});
  openTab("motions-tab");
}

function addFrame() {
  const { frames: most, frame_speed: speed } = state.limits;
  if (draft.frames.length >= most) {
    return answer(`A motion has room for ${most} frames. Remove one, or save these and begin another.`, "bad",
      () => draft.frames.length >= most);
  }
  withPresentPose((rel) => rearrange((frames) => frames.push({ rel, speed, hold_s: 0 })));
  requestAnimationFrame(() => byId("frames").lastChild?.scrollIntoView({ block: "nearest" }));
}

function withPresentPose(use) {
  if (state.servos.some(({ deg }) => deg === null)) return answer("A frame needs every servo to answer.", "bad");
  use(Object.fromEntries(state.servos.map(({ name, deg, home, window: [low, high] }) =>
    [name, Math.trunc((clamp(deg, low, high) - home) * 10) / 10])));
}

function draw() {
  drawn = draft;
  form.entry.value = draft.name;
  form.description.value = draft.description;
  form.stay.checked = draft.stay;
  byId("frames-head").hidden = !draft.frames.length;
  show(byId("frame-count"), `${draft.frames.length} frame${draft.frames.length === 1 ? "" : "s"}`);
  byId("frames").replaceChildren(...wholeFrames().map((frame, index, frames) => frameRow(frame, index, frames[index - 1]?.rel ?? {})));
}

function frameRow(frame, index, before) {
  const number = index + 1;
  const changes = Object.entries(frame.rel).filter(([joint, degrees]) => Math.abs(degrees - (before[joint] ?? 0)) >= 1);
  const summary = changes.map(([joint, degrees]) => `${joint} ${signed(degrees)}`).join(", ") || (index ? "no change" : "home");
  const button = (text, label, onclick, disabled = false) =>
    make("button", { type: "button", className: "quiet", ariaLabel: label, onclick, disabled }, text);
  const field = (name, label, min, max) => make("input", {
    type: "number", step: "any", required: true, min, max, value: frame[name] ?? "", ariaLabel: `${label} of frame ${number}`,
    oninput: ({ target }) => typeNumber(target, index, name),
  });
  const swap = (first) => edited(rearrange, (frames) => frames.splice(first, 2, frames[first + 1], frames[first]));
  const retake = edited(withPresentPose, (rel) => rearrange((frames) => (frames[index].rel = rel)));
  const remove = edited(rearrange, (frames) => frames.splice(index, 1));
  const look = () => {
    bringIntoView("twin-panel");
    sketch(state.servos.map(({ name, home }) => home + (frame.rel[name] ?? 0)), `Frame ${number}: ${summary}`);
  };
  return make("li", {},
    button(`${number}. ${summary}`, `Show frame ${number}`, () => state?.calibrated && look()),
    field("speed", "Speed", 0.1, 1000),
    field("hold_s", "Hold", 0, known.limits.frame_hold_s),
    button("↑", `Move frame ${number} up`, swap(index - 1), index === 0),
    button("↓", `Move frame ${number} down`, swap(index), number === draft.frames.length),
    needing("arm", button("⟳", `Replace frame ${number} with where the arm is`, retake)),
    button("✕", `Remove frame ${number}`, ({ detail }) => detail < 2 && remove()));
}

/** The draft holds what the field shows, also if that is out of range: Preview and Save then say so. */
function typeNumber(field, index, name) {
  const frames = draft.frames.with(index, { ...draft.frames[index], [name]: field.value ? field.valueAsNumber : null });
  typed(typingIn === field ? keep : alter, { frames, unsaved: true }); // one Undo for the whole number
  typingIn = field;
}
