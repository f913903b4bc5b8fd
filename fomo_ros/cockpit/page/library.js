// Poses and motions: previewing, running, saving, recording, deleting and restoring them.

import { ask } from "./answers.js";
import { command, gated, read } from "./commands.js";
import { bringIntoView, byId, make, onSubmit } from "./dom.js";
import { edit } from "./editor.js";
import { onRevision, state } from "./link.js";
import { mayTakeName, naming } from "./names.js";
import { commandButton } from "./status.js";

const KINDS = { pose: { action: "goto", verb: "Go" }, motion: { action: "run", verb: "Run" } };

export function setUpLibrary() {
  for (const kind of Object.keys(KINDS)) onRevision(`${kind}s`, () => drawEntries(kind));
  onSubmit(byId("pose-form"), async (fields) => {
    const named = naming(fields);
    if (!await mayTakeName("pose", named.name)) return;
    if (await command("pose", { action: "save", ...named })) byId("pose-form").reset();
  });
  // Enter in a field would press Record, which lets the arm go limp.
  byId("record-form").onkeydown = (event) => event.key !== "Enter" || event.target.tagName !== "INPUT";
  onSubmit(byId("record-form"), async (fields) => {
    const values = { action: "record", seconds: fields.seconds.valueAsNumber, ...naming(fields) };
    if (!await mayTakeName("motion", values.name)) return;
    if (await gated("motion", values)) byId("record-form").reset();
  });
}

async function drawEntries(kind) {
  const list = byId(`${kind}s`);
  try {
    const { entries, restorable } = await read(`api/library/${kind}s`);
    const rows = (builtin) => entries.filter((entry) => entry.builtin === builtin).map((entry) => entryRow(kind, entry));
    const formerRow = (name) => make("li", { className: "former" },
      about(name, entries.some((entry) => entry.name === name && !entry.builtin) ? "its other version" : "deleted"),
      button("Restore", name, "", () => command(kind, { action: "restore", name })));
    // What a person saved comes first, and what they lost last is within sight.
    const [latest, ...earlier] = restorable.map(formerRow);
    list.replaceChildren(...[latest, ...rows(false), ...rows(true), ...earlier].filter(Boolean));
  } catch (failure) {
    list.replaceChildren(make("li", { className: "bad" }, make("p", {}, failure.message)));
    if (failure instanceof TypeError) throw failure; // no answer at all: it is asked again
  }
}

function entryRow(kind, { name, description, builtin, why }) {
  const { action, verb } = KINDS[kind];
  const preview = () => {
    bringIntoView("twin-panel");
    command(kind, { action, name, dry_run: true });
  };
  return make("li", {},
    about(name, why ? whyInWords(why) : description, why ? "warn" : ""),
    !builtin && button("Delete", name, "quiet", () => remove(kind, name)),
    kind === "motion" && button("Edit", name, "quiet", () => edit(name)),
    button("Preview", name, "", preview),
    button(verb, name, "primary", () => gated(kind, { action, name })));
}

const whyInWords = (why) => (state?.calibrated || why.startsWith("Damaged") ? why : "The arm is not calibrated.");

const about = (name, text, className = "") =>
  make("div", {}, make("b", {}, name), make("p", { className, title: text }, text));

const button = (text, name, look, onclick) => commandButton(text, `${text} ${name}`, look, onclick);

async function remove(kind, name) {
  const agreed = await ask(`Delete the ${kind} ${name}?`, "Restore, in the list, brings it back.", "Delete");
  if (agreed) command(kind, { action: "delete", name });
}
