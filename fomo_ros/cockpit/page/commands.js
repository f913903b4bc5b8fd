// Reading from the cockpit and calling the tools, and showing how that ended.

import { askAboutGate, checkToken } from "./access.js";
import { answer, idle, whileSame, whileUnchanged } from "./answers.js";
import { watchForStop } from "./cancelling.js";
import { credentials } from "./link.js";
import { state, tab } from "./state.js";
import { resultInWords, toneOf } from "./wording.js";

// A refusal is told for as long as the state shows its cause.
const CAUSES = {
  busy: () => (now) => Boolean(now) && !idle(now),
  locked: () => (now) => now?.locked || now?.g1?.locked,
  unreachable: () => whileUnchanged((now) => !now?.nodes.bridge || !now.nodes.guard || !now.g1?.ok),
  no_arm: () => (now) => !now?.ok,
  damaged_file: () => whileUnchanged(whileSame(({ revisions }) => ({ ...revisions, log: 0, photos: 0 }))),
};

export async function request(path) {
  const response = await fetch(path, { headers: credentials() });
  if (!response.ok) throw new Error((await response.json()).error);
  return response;
}

export const read = async (path) => (await request(path)).json();

/**
 * Call a tool and show its answer. Resolves to the result if that is a success.
 * A success is not shown if `quiet`, or once `holds(state)` fails. `told` gets the result, good or bad.
 */
export const command = (tool, values, options) => send(`api/tools/${tool}`, values, options);

/** A command that the guard lets through only if the gate is open. */
export const gated = (tool, values, options) => command(tool, { ...values, i_know: tab.gateOpened }, { holds: idle, ...options });

export const move = (actions, speed) => gated("move", { actions, speed });

/** `command`, for any route that answers as a tool does. */
export async function send(path, values, { holds, quiet, told } = {}) {
  const stopped = watchForStop();
  answer("");
  const result = await post(path, values);
  const succeeded = result.status === "success";
  // What STOP itself says, above all if it failed, matters more than the end of a command before it.
  if (!(stopped() && tab.answer) && !(succeeded && quiet)) report(result, holds);
  told?.(result);
  return succeeded ? result : null;
}

export function report(result, holds) {
  if (result.code === "gate_closed") askAboutGate();
  else if (result.status === "success") answer(resultInWords(result), toneOf(result), whileUnchanged(holds));
  else answer(resultInWords(result), "bad", CAUSES[result.code]?.());
}

async function post(path, values) {
  const robot = path.includes("/g1_") ? state?.g1 : state;
  const headers = { ...credentials(), "Content-Type": "application/json" };
  // A command is for the robot on the screen: not after a stop that overtakes it, nor for a real one in its place.
  if (robot?.epoch) headers["X-Fomo-Stop-Count"] = robot.epoch;
  if (robot?.simulated) headers["X-Fomo-Simulated"] = "1";
  try {
    const response = await fetch(path, { method: "POST", headers, body: JSON.stringify(values) });
    if (response.status === 401) checkToken();
    return await response.json();
  } catch {
    const text = "The cockpit did not answer. The command may have run, so it was not sent again.";
    return { status: "error", content: [{ text }] };
  }
}
