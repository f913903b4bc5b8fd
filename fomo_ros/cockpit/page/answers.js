// How the last command ended, and questions before a loss. Each is shown only for as long as it holds.

import { onCancel } from "./cancelling.js";
import { byId, setTone, show } from "./dom.js";
import { change, lapses, onState, tab } from "./state.js";

const CATCH_UP_MS = 600; // in which the state comes to show what an answer has told
const FADE_MS = 8000;
const READING_MS = 60; // for each letter
const SECOND_CLICK_MS = 500;

/** Show a text until `holds(state)` fails, or it is dismissed or replaced. Good news also fades. */
export function answer(text, tone, holds = whileUnchanged()) {
  const given = performance.now();
  const lifetime = tone === "good" ? FADE_MS + READING_MS * text.length : Infinity;
  const stands = (now, age = performance.now() - given) => age < CATCH_UP_MS || (age < lifetime && holds(now));
  change({ answer: text ? { text, tone, holds: stands } : null });
}

/** Holds while `aspect(state)` is as it was first seen. */
export function whileSame(aspect) {
  let first;
  return (now) => {
    const seen = JSON.stringify(aspect(now ?? {}) ?? null);
    first ??= seen;
    return seen === first;
  };
}

/** Holds until the robot does anything else, comes or goes; and only while `also` does. */
export function whileUnchanged(also = () => true) {
  const same = whileSame(({ ok, nodes, busy, command, epoch, locked, calibrated, arm, g1 }) =>
    [ok, nodes, busy, command, epoch, locked, calibrated, arm?.torque, g1?.ok, g1?.busy, g1?.locked]);
  return (now) => same(now) && also(now);
}

export const idle = (now) => Boolean(now) && !now.busy && !now.g1?.busy;

/** Resolves to whether the person agrees while `holds(state)`. It is not modal, which would make STOP inert. */
export function ask(title, text, agreement, holds = Boolean) {
  return new Promise((resolve) => {
    change({ question: { title, text, agreement, holds, resolve, asked: performance.now() } });
    setTimeout(change, SECOND_CLICK_MS);
  });
}

function settle(agreed) {
  tab.question?.resolve(agreed);
  change({ question: null });
}

let open = null; // the question on the screen

function drawQuestion() {
  const { question } = tab;
  byId("question").hidden = !question;
  if (question) {
    show(byId("question-title"), question.title);
    show(byId("question-text"), question.text);
    show(byId("question-yes"), question.agreement);
    byId("question-yes").disabled = performance.now() < question.asked + SECOND_CLICK_MS; // a double click is no answer
  }
  if (question === open) return;
  open?.resolve(false); // unless it has been answered
  open = question;
  if (question) byId("question-no").focus({ preventScroll: true });
}

function drawAnswer() {
  byId("answer").hidden = !tab.answer;
  show(byId("answer-text"), tab.answer?.text);
  setTone(byId("answer"), tab.answer?.tone);
}

byId("answer-close").onclick = () => answer("");
byId("question-yes").onclick = () => settle(true);
byId("question-no").onclick = () => settle(false);
onCancel(() => settle(false));
onState(drawAnswer);
onState(drawQuestion);
lapses("answer");
lapses("question");
