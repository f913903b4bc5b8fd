// A model's calls under `fomo mcp`: those that wait for a person's word, and those that have it.

import { send } from "./commands.js";
import { byId, keepRows, make, show } from "./dom.js";
import { button, hindrance } from "./needs.js";
import { onState } from "./state.js";

const READING_MS = 800; // a click that was meant for the last call must not allow the next

let listed, changed;

/** `preview(question)` shows its path, on a page that can. */
export function setUpApprovals(preview) {
  onState((now) => {
    const questions = now?.questions ?? [];
    const key = ({ id, allowed }) => `${id} ${allowed}`;
    if (listed !== String(questions.map(key))) [listed, changed] = [String(questions.map(key)), performance.now()];
    keepRows(byId("approvals"), questions, key, (question) => (question.allowed ? allowedRow(question) : waitingRow(question, preview)));
  });
}

const decide = (id, allow) => send("api/decision", { id, allow }, { quiet: true });

function waitingRow(question, preview) {
  const { id, call, forecast, standing, preview_deg: path } = question;
  const allow = make("button", { className: "primary", onclick: () => decide(id, true) }, standing ? "Allow this and all later calls" : "Allow");
  const previewed = preview && path.length > 0;
  if (previewed) queueMicrotask(() => preview(question));
  const element = make("div", { className: "approval warn" },
    make("p", {}, "A model asks: ", make("b", {}, call)),
    make("small", {}, forecast),
    make("div", { className: "row" },
      allow,
      button("token", "Decline", null, "", () => decide(id, false)),
      previewed && make("button", { onclick: () => preview(question) }, "Show again")));
  return { element, draw: () => (allow.disabled = Boolean(hindrance("token")) || performance.now() < changed + READING_MS) };
}

function allowedRow({ id, call, standing }) {
  const terms = make("small");
  const element = make("div", { className: "approval accent" },
    make("p", {}, standing ? "Allowed: " : "Allowed once, and not yet used: ", make("b", {}, call)),
    make("div", { className: "row" }, terms, button("token", "Withdraw", null, "", () => decide(id, false))));
  const draw = ({ seconds_left: left }) => show(terms,
    `Tell the model to call again. STOP takes it back${left === null ? "" : `, and it ends in ${Math.ceil(left / 60)} min`}.`);
  return { element, draw };
}
