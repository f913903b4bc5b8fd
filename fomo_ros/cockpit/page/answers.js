// How the last command ended, shown for as long as it is true. And questions, asked before a loss.

import { onCancel } from "./cancelling.js";
import { byId, setTone, show } from "./dom.js";
import { onState } from "./link.js";

const CATCH_UP_MS = 600; // in which the state comes to show what an answer has told
const FADE_MS = 8000;
const SECOND_CLICK_MS = 500;

let current = null;
let fading;

/** Show a text until `holds(state)` fails, or it is dismissed or replaced. Good news also fades. */
export function answer(text, tone, holds = whileUnchanged()) {
  current = text ? { holds, from: performance.now() + CATCH_UP_MS } : null;
  byId("answer").hidden = !text;
  show(byId("answer-text"), text);
  setTone(byId("answer"), tone);
  clearTimeout(fading);
  if (tone === "good") fading = setTimeout(() => answer(""), FADE_MS);
}

/** Holds until the robot does anything else, comes or goes; and only while `also` does. */
export function whileUnchanged(also = () => true) {
  let first;
  return (now) => {
    const { ok, nodes, busy, command, epoch, locked, calibrated, arm, g1 } = now ?? {};
    const situation = JSON.stringify([ok, nodes, busy, command, epoch, locked, calibrated, arm?.torque, g1?.busy]);
    first ??= situation;
    return situation === first && also(now);
  };
}

export const idle = (now) => Boolean(now) && !now.busy && !now.g1?.busy;

byId("answer-close").onclick = () => answer("");
onState((now) => current && performance.now() > current.from && !current.holds(now) && answer(""));

let settle = () => {};

/** Resolves to whether the person agrees. It is not modal, which would make STOP inert. */
export function ask(title, text, agreement) {
  settle(false);
  const [question, yes, no] = ["question", "question-yes", "question-no"].map(byId);
  show(byId("question-title"), title);
  show(byId("question-text"), text);
  Object.assign(yes, { textContent: agreement, disabled: true });
  const arming = setTimeout(() => (yes.disabled = false), SECOND_CLICK_MS); // a double click is no answer
  question.hidden = false;
  no.focus({ preventScroll: true });
  return new Promise((resolve) => {
    settle = (agreed) => {
      clearTimeout(arming);
      question.hidden = true;
      resolve(agreed);
    };
    yes.onclick = () => settle(true);
    no.onclick = () => settle(false);
  });
}

onCancel(() => settle(false));
