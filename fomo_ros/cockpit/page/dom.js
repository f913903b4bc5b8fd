// Making and filling elements. Strings only ever become text nodes, never markup.

export const byId = (id) => document.getElementById(id);

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

const shown = new WeakMap();

/** A message as nodes, with the commands that it quotes in backticks set as code. */
export const withCode = (text) =>
  text.split(/`(fomo [^`]+)`/).map((part, index) => (index % 2 ? make("code", {}, part) : part));

/** Set an element's text and its tone (good, warn, bad or accent); without text it is hidden. */
export function show(element, text, tone = "") {
  element.hidden = !text;
  // An unchanged text is left alone, so that it can be selected and is not announced again.
  if (text && shown.get(element) !== text) {
    shown.set(element, text);
    element.replaceChildren(make("span", {}, ...withCode(text)));
  }
  setTone(element, tone);
}

export function setTone(element, tone) {
  for (const each of ["good", "warn", "bad", "accent"]) element.classList.toggle(each, each === tone);
}

let fading;

/** Show how the last command ended. A failure stays until it is dismissed or replaced. */
export function answer(text, tone) {
  byId("answer").hidden = !text;
  show(byId("answer-text"), text);
  setTone(byId("answer"), tone);
  clearTimeout(fading);
  if (tone === "good") fading = setTimeout(() => answer(""), 8000);
}

/** A result's text, without the label that the header already shows. */
export const unlabelled = (text) => text.replace(/^\[simulated\] /, "");

export const signed = (degrees) => `${Math.round(degrees) > 0 ? "+" : ""}${Math.round(degrees)}°`;

export function onSubmit(form, handle) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    handle(form.elements, event.submitter);
  });
}
