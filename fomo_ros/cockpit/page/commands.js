// Calling the tools, with the token and the person's word on the gate.

import { answer, byId, onSubmit, show, unlabelled } from "./dom.js";
import { onState, state } from "./link.js";

const TOKEN_KEY = "fomo-token";

let gateOpened = false;
let stops = 0;

/** How often STOP was pressed here. A command of two steps compares it between them. */
export const stopCount = () => stops;
window.addEventListener("fomo-stop", () => stops++);

export async function read(path) {
  const response = await fetch(path, { headers: credentials() });
  const body = await response.json();
  if (!response.ok) throw new Error(body.error);
  return body;
}

/** Call a tool and show its answer. Resolves to the result if it is a success. */
export async function command(tool, values) {
  const stopsBefore = stops;
  answer("");
  const result = await post(tool, values);
  const succeeded = result.status === "success";
  // STOP's own answer says more than that of the command which it ended.
  const stoppedHere = result.code === "stopped" && stops !== stopsBefore;
  if (result.code === "gate_closed") byId("gate-question").hidden = false;
  else if (!stoppedHere) answer(wording(result), succeeded ? "good" : "bad");
  return succeeded ? result : null;
}

/** A preview's answer is kept short, since it lies over the twin. The log has all of it. */
function wording({ verdict, duration_s: seconds, margin_deg: margin, margin_joint: joint, warnings, content }) {
  if (verdict !== "ok" || !joint) return unlabelled(content[0].text);
  const nearest = `${joint} comes within ${Math.round(margin)}° of its limit`;
  return [`Allowed. It takes ${seconds.toFixed(1)} s, and ${nearest}.`, ...warnings].join(" ");
}

/** A command that the guard lets through only if the gate is open. */
export const gated = (tool, values) => command(tool, { ...values, i_know: gateOpened });

export const move = (action, speed) => gated("move", { actions: [action], speed });

async function post(tool, values) {
  const headers = { ...credentials(), "Content-Type": "application/json" };
  // What was meant for the simulator on the screen must not reach an arm that took its place.
  if (state?.simulated) headers["X-Fomo-Simulated"] = "1";
  try {
    const body = JSON.stringify(values);
    const response = await fetch(`api/tools/${tool}`, { method: "POST", headers, body });
    if (response.status === 401) byId("token-form").hidden = false;
    return await response.json();
  } catch {
    const text = "The cockpit did not answer. The command may have run, so it was not sent again.";
    return { status: "error", content: [{ text }] };
  }
}

function credentials() {
  const token = localStorage.getItem(TOKEN_KEY);
  return token ? { Authorization: `Bearer ${token}` } : {};
}

async function checkToken() {
  const { ok } = await read("api/auth/me").catch(() => ({ ok: false }));
  byId("token-form").hidden = ok;
  return ok;
}

export function setUpToken() {
  const linked = new URLSearchParams(location.search).get("token");
  if (linked) {
    localStorage.setItem(TOKEN_KEY, linked);
    history.replaceState(null, "", location.pathname);
  }
  onSubmit(byId("token-form"), async () => {
    localStorage.setItem(TOKEN_KEY, byId("token").value.trim());
    const accepted = await checkToken();
    answer(accepted ? "" : "That is not the token.", "bad");
  });
  let connected = false;
  onState((now) => {
    if (now && !connected) checkToken();
    connected = Boolean(now);
  });
}

export function setUpGate() {
  const [chip, question] = [byId("gate"), byId("gate-question")];
  const draw = () => {
    chip.disabled = Boolean(state?.gate);
    if (!state?.nodes.guard) show(chip, "");
    else if (state.gate) show(chip, "Gate open", "good");
    else if (gateOpened) show(chip, "Gate open here · close it", "good");
    else show(chip, "Gate closed · open it…", "warn");
  };
  const settle = (opened) => {
    gateOpened = opened;
    question.hidden = true;
    draw();
  };
  chip.onclick = () => (gateOpened ? settle(false) : (question.hidden = !question.hidden));
  byId("gate-no").onclick = () => settle(false);
  byId("gate-yes").onclick = () => {
    answer("");
    settle(true);
  };
  // The person's word was about the arm that was there. Whichever guard comes next asks again.
  let guard;
  onState((now) => {
    if (now?.nodes.guard && now.guard.instance !== guard) {
      guard = now.guard.instance;
      settle(false);
    }
    draw();
  });
}
