// A model's call that waits for a person's word, under `fomo mcp --ask`.

import { hasToken } from "./access.js";
import { send } from "./commands.js";
import { make } from "./dom.js";
import { onState } from "./link.js";

const READING_MS = 800; // a click that was meant for the last call must not allow the next

export function setUpApprovals() {
  const [call, allow, decline] = [make("code"), make("button", { className: "primary" }, "Allow"), make("button", {}, "Decline")];
  const banner = make("div", { id: "approval", className: "banner warn", role: "alert", hidden: true },
    make("span", {}, "A model asks to run ", call), allow, decline);
  document.querySelector("main").before(banner);
  let shown, since;
  allow.onclick = () => send("api/decision", { id: shown, allow: true });
  decline.onclick = () => send("api/decision", { id: shown, allow: false });
  onState((now) => {
    const question = now?.questions.find(({ allowed }) => !allowed);
    if (question?.id !== shown) [shown, since, call.textContent] = [question?.id, performance.now(), question?.call];
    banner.hidden = !question;
    allow.disabled = !hasToken || performance.now() < since + READING_MS;
    decline.disabled = !hasToken;
  });
}
