// Reading from the cockpit and calling the tools, and showing how that ended.

import { askAboutGate, checkToken, credentials, gateOpened } from "./access.js";
import { answer, idle, whileUnchanged } from "./answers.js";
import { nextPress, watchForStop } from "./cancelling.js";
import { state } from "./link.js";
import { resultInWords } from "./wording.js";

export async function read(path) {
  const response = await fetch(path, { headers: credentials() });
  const body = await response.json();
  if (!response.ok) throw new Error(body.error);
  return body;
}

/** Call a tool and show its answer. Resolves to the result if that is a success, which `holds` can outdate. */
export const command = (tool, values, holds) => send(`api/tools/${tool}`, values, holds);

/** A command that the guard lets through only if the gate is open. */
export const gated = (tool, values, holds = idle) => command(tool, { ...values, i_know: gateOpened }, holds);

export const move = (actions, speed) => gated("move", { actions, speed });

/** `command`, for any route that answers as a tool does. */
export async function send(path, values, holds) {
  const stopped = watchForStop();
  answer("");
  const result = await post(path, values);
  const succeeded = result.status === "success";
  // What STOP itself says, above all if it failed, matters more than the end of a command before it.
  if (!(stopped() && document.querySelector("#answer:not([hidden])"))) report(result, holds);
  return succeeded ? result : null;
}

export function report(result, holds) {
  if (result.status === "success") answer(resultInWords(result), "good", whileUnchanged(holds));
  else if (result.code === "gate_closed") askAboutGate();
  else answer(resultInWords(result), "bad");
}

async function post(path, values) {
  const headers = { ...credentials(), "Content-Type": "application/json", "X-Fomo-Before": nextPress };
  // What was meant for the simulator on the screen must not reach a robot that took its place.
  if ((path.includes("/g1_") ? state?.g1 : state)?.simulated) headers["X-Fomo-Simulated"] = "1";
  try {
    const response = await fetch(path, { method: "POST", headers, body: JSON.stringify(values) });
    if (response.status === 401) checkToken();
    return await response.json();
  } catch {
    const text = "The cockpit did not answer. The command may have run, so it was not sent again.";
    return { status: "error", content: [{ text }] };
  }
}
