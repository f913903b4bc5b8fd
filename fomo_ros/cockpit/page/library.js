// Poses and motions: previewing, running, saving, recording, deleting and restoring them.

import { ask, whileSame } from "./answers.js";
import { command, gated, read } from "./commands.js";
import { bringIntoView, byId, make, onSubmit } from "./dom.js";
import { edit } from "./editor.js";
import { mayTakeName, naming } from "./names.js";
import { button } from "./needs.js";
import { onRevision, onState, state } from "./state.js";
import { inPageWords } from "./wording.js";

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
  onState((now) => now && (byId("record-form").seconds.max = now.limits.record_s));
}

async function drawEntries(kind) {
  const list = byId(`${kind}s`);
  try {
    const { entries, restorable } = await read(`api/library/${kind}s`);
    const rows = (builtin) => entries.filter((entry) => entry.builtin === builtin).map((entry) => entryRow(kind, entry));
    const formerRow = (name) => make("li", { className: "former" },
      about(name, entries.some((entry) => entry.name === name && !entry.builtin) ? "its other version" : "deleted"),
      rowButton("host", "Restore", name, "", () => command(kind, { action: "restore", name })));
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
  const barred = why && (state?.calibrated || why.startsWith("Damaged")); // or else a banner says why
  return make("li", {},
    about(name, description),
    !builtin && rowButton("host", "Delete", name, "quiet", () => remove(kind, name)),
    kind === "motion" && rowButton("host", "Edit", name, "quiet", () => edit(name)),
    rowButton("arm", "Preview", name, "", preview),
    rowButton("motion", verb, name, barred ? "" : "primary", () => gated(kind, { action, name })),
    barred && make("p", { className: "why warn" }, inPageWords(why)));
}

const about = (name, text) => make("div", {}, make("b", {}, name), make("p", {}, text));

const rowButton = (need, text, name, look, onclick) => button(need, text, `${text} ${name}`, look, onclick);

async function remove(kind, name) {
  const listIsSame = whileSame(({ revisions }) => revisions?.[`${kind}s`]);
  const agreed = await ask(`Delete the ${kind} ${name}?`, "Restore, in the list, brings it back.", "Delete", listIsSame);
  if (agreed) command(kind, { action: "delete", name });
}
