// What this tab may do: its token, and the person's word on the gate.

import { answer, ask } from "./answers.js";
import { byId, onSubmit, show } from "./dom.js";
import { onState, state } from "./link.js";

const TOKEN_KEY = "fomo-token";

export let hasToken = false; // or needs none
export let gateOpened = false;

export const token = () => localStorage.getItem(TOKEN_KEY) ?? "";
export const credentials = () => (token() ? { Authorization: `Bearer ${token()}` } : {});

/** Whether a command from this tab could reach the arm. */
export const mayCommand = () => hasToken && Boolean(state?.nodes.bridge);

export async function checkToken() {
  const asked = fetch("api/auth/me", { headers: credentials() }).then((response) => response.json());
  ({ ok: hasToken } = await asked.catch(() => ({ ok: false })));
  gateOpened &&= hasToken;
  byId("token-form").hidden = hasToken;
}

export function setUpToken() {
  const linked = new URLSearchParams(location.search).get("token");
  if (linked) {
    localStorage.setItem(TOKEN_KEY, linked);
    history.replaceState(null, "", location.pathname);
  }
  onSubmit(byId("token-form"), async () => {
    localStorage.setItem(TOKEN_KEY, byId("token").value.trim());
    await checkToken();
    if (hasToken) location.reload();
    else answer("That is not the token.", "bad");
  });
  let connected = false;
  onState((now) => {
    if (now && !connected) checkToken();
    connected = Boolean(now);
  });
}

export async function askAboutGate() {
  const agreed = await ask(
    "The gate is closed. Let this page move the arm?",
    "Check that the arm is fixed down and has room, and that no hand or cable is in its way. "
      + "The gate opens for this tab alone, and closes when you reload it.",
    "Open the gate");
  gateOpened = agreed && hasToken;
  drawGate();
}

function drawGate() {
  const chip = byId("gate");
  chip.disabled = Boolean(state?.gate) || !hasToken;
  if (!state?.nodes.guard) show(chip, "");
  else if (state.gate) show(chip, "Gate open", "good");
  else if (gateOpened) show(chip, "Gate open here · close it", "good");
  else show(chip, hasToken ? "Gate closed · open it…" : "Gate closed", "warn");
}

export function setUpGate() {
  byId("gate").onclick = () => {
    if (!gateOpened) return askAboutGate();
    gateOpened = false;
    drawGate();
  };
  // The person's word was about the arm that was there. Whichever guard comes next asks again.
  let guard;
  onState((now) => {
    if (now?.nodes.guard && now.guard.instance !== guard) {
      guard = now.guard.instance;
      gateOpened = false;
    }
    drawGate();
  });
}
