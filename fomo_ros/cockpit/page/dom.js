// Making and filling elements. Strings only ever become text nodes, never markup.

import { change } from "./state.js";

export const byId = (id) => document.getElementById(id);

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

const shown = new WeakMap();
const rowsOf = new WeakMap();

/** A message as nodes, with what it quotes in backticks set as code. */
export const withCode = (text) =>
  text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? make("code", {}, part) : part));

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

/** Set only the properties that differ. Even an equal one would have the page laid out again. */
export function update(element, properties) {
  for (const [name, value] of Object.entries(properties)) if (element[name] !== String(value)) element[name] = value;
}

export function setTone(element, tone) {
  for (const each of ["good", "warn", "bad", "accent"]) element.classList.toggle(each, each === tone);
}

/**
 * Give each item a row in `list`. `makeRow(item)` returns its `element`, and a `draw(item)` for every state.
 * A row that stays is left where it is, with its focus and any finger on it.
 */
export function keepRows(list, items, keyOf, makeRow) {
  const earlier = rowsOf.get(list) ?? new Map();
  const rows = new Map(items.map((item) => [keyOf(item), earlier.get(keyOf(item)) ?? makeRow(item)]));
  rowsOf.set(list, rows);
  if (String([...rows.keys()]) !== String([...earlier.keys()])) list.replaceChildren(...[...rows.values()].map(({ element }) => element));
  for (const item of items) rows.get(keyOf(item)).draw(item);
}

export const clockTime = new Intl.DateTimeFormat("en-GB", { timeStyle: "medium" }).format;

export const signed = (degrees) => `${Math.round(degrees) > 0 ? "+" : ""}${Math.round(degrees)}°`;

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export function onSubmit(form, handle) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    handle(form.elements, event.submitter);
  });
}

export function setUpTabs() {
  for (const tab of document.querySelectorAll("[role=tab]")) {
    tab.onclick = () => openTab(tab.getAttribute("aria-controls"));
  }
}

export function openTab(id) {
  for (const tab of byId(id).parentElement.querySelectorAll("[role=tab]")) {
    const panel = byId(tab.getAttribute("aria-controls"));
    tab.setAttribute("aria-selected", panel.id === id);
    panel.hidden = panel.id !== id;
  }
  bringIntoView(id);
  change(); // a hidden tab is not drawn
}

/** On a phone most panels are out of sight. */
export const bringIntoView = (id) => byId(id).scrollIntoView({ block: "nearest" });
