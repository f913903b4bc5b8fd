// What this tab may do: its token, and the person's word on the gate.

import { answer, ask } from "./answers.js";
import { byId, onSubmit, show } from "./dom.js";
import { connect, couldBeToken, credentials, keepToken, token } from "./link.js";
import { change, onState, tab } from "./state.js";

const gateIsOpen = (now) => Boolean(now?.gate) || tab.gateOpened;

/** Whether the cockpit takes a token; null if it does not answer. */
async function accepts(bearer) {
  const asked = fetch("api/auth/me", { headers: credentials(bearer) }).then((response) => response.json());
  return (await asked.catch(() => ({ ok: null }))).ok;
}

let refused = false;

export async function checkToken() {
  const hasToken = await accepts(token());
  if (hasToken === null) return setTimeout(checkToken, 1000);
  refused = !hasToken;
  change({ hasToken, gateOpened: tab.gateOpened && hasToken });
}

export function setUpToken() {
  const linked = new URLSearchParams(location.search).get("token");
  if (couldBeToken(linked)) keepToken(linked);
  if (linked) history.replaceState(null, "", location.pathname);
  onSubmit(byId("token-form"), async () => {
    const typed = byId("token").value.trim();
    if (!(couldBeToken(typed) && await accepts(typed))) return answer("That is not the token.", "bad", () => !tab.hasToken);
    keepToken(typed);
    connect();
    checkToken();
  });
  let connected = false;
  onState((now) => {
    if (now && !connected) checkToken();
    connected = Boolean(now);
    byId("token-form").hidden = !(now && refused);
    show(byId("token-text"), now?.watching
      ? "You can watch and stop. To command, enter the cockpit's token."
      : "You can see the arm's state, and stop it. For anything more, enter the cockpit's token.");
  });
}

export async function askAboutGate() {
  const agreed = await ask(
    "The gate is closed. Let this page move the arm?",
    "Check that the arm is fixed down and has room, and that no hand or cable is in its way. "
      + "The gate opens for this tab alone, and closes when you reload it.",
    "Open the gate",
    (now) => now?.nodes.guard && tab.hasToken && !gateIsOpen(now));
  if (!agreed) return;
  change({ gateOpened: true });
  answer("The gate is open for this tab. Nothing has moved yet.", "good", (now) => !now?.busy && gateIsOpen(now));
}

export function setUpGate() {
  const chip = byId("gate");
  chip.onclick = () => (tab.gateOpened ? change({ gateOpened: false }) : askAboutGate());
  // The person's word was about the arm that was there. Whichever guard comes next asks again.
  let guard;
  onState((now) => {
    if (now?.nodes.guard && now.guard.instance !== guard) {
      guard = now.guard.instance;
      change({ gateOpened: false });
    }
    chip.disabled = Boolean(now?.gate) || !tab.hasToken;
    if (!now?.nodes.guard) show(chip, "");
    else if (now.gate) show(chip, "Gate open", "good");
    else if (tab.gateOpened) show(chip, "Gate open here · close it", "good");
    else show(chip, tab.hasToken ? "Gate closed · open it…" : "Gate closed", "warn");
  });
}
