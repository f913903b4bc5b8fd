// The name under which a pose or a motion is saved.

import { ask } from "./answers.js";
import { watchForStop } from "./cancelling.js";
import { read } from "./commands.js";

export const naming = (fields) => ({ name: fields.entry.value.trim(), description: fields.description?.value ?? "" });

/** Whether the name is free, or the person agrees to replace what has it. */
export async function mayTakeName(kind, name) {
  const stopped = watchForStop();
  const { entries } = await read(`api/library/${kind}s`).catch(() => ({ entries: [] })); // the save will say why
  const taken = entries.find((entry) => entry.name === name);
  if (stopped() || !taken) return !stopped();
  const wayBack = taken.builtin
    ? "It is built in, and comes back when you delete yours."
    : "Restore, in the list, brings the earlier one back.";
  return ask(`There is already a ${kind} called ${name}. Replace it?`, wayBack, "Replace");
}
