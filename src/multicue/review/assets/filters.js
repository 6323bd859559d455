// The query, and the controls that set it. It is kept in the history, so that it survives a reload.

import { byId, element, number, percent } from "./dom.js";

const TYPING_MILLISECONDS = 150;
const KEYED_CLASSES = 9;

const DEFAULTS = {
  axis: null,
  answers: "newest",
  show: "undecided",
  order: "queue",
  label: null,
  kind: null,
  min_confidence: 0,
  max_confidence: 1,
  suspect: false,
  words: "",
  like: null,
};

export let query = { ...DEFAULTS, ...history.state };
/** The names of the current axis's classes, in the order of their keys. */
export let classes = [];

const control = (name) => document.querySelector(`[name="${name}"]`);

export function change(values) {
  query = { ...query, ...values };
  history.replaceState({ ...query, like: null }, "");
  document.dispatchEvent(new Event("query"));
}

/** Classes and confidences mean something else on another axis. */
export function changeAxis(axis) {
  change({ axis, label: null, min_confidence: 0, max_confidence: 1 });
}

/** How many have guesses on the current axis: the results file, and the model trained here. */
export function guessers(status) {
  return [status.answered_axes, status.predicted_axes].filter((axes) => axes.includes(query.axis)).length;
}

export function showFilters(status) {
  query.axis ??= status.axes[0];
  fill(
    "axis",
    [...new Set([...status.axes, query.axis])].map((axis) => [axis, axis]),
  );
  fill("kind", [
    ["Anything", ""],
    ...Object.entries(status.kinds).map(([kind, n]) => [`${kind} (${number(n)})`, kind]),
  ]);
  for (const name of ["axis", "kind", "answers", "show", "order"]) control(name).value = query[name] ?? "";
  for (const name of ["words", "min_confidence", "max_confidence"]) {
    if (control(name) !== document.activeElement) control(name).value = query[name];
  }
  control("suspect").checked = query.suspect;
  control("order").hidden = query.like !== null;
  byId("answers-section").hidden = guessers(status) < 2;
  byId("welcome").hidden = guessers(status) > 0;
  byId("kinds-section").hidden = !Object.keys(status.kinds).length;
  byId("suspects-section").hidden = !status.suspects;
  byId("suspects").textContent = number(status.suspects);
  byId("like").hidden = query.like === null;
  byId("confidence").textContent = `${percent(query.min_confidence)} to ${percent(query.max_confidence)}`;
}

export function showClasses(counts) {
  classes = counts.map(({ name }) => name).filter(Boolean);
  const all = { name: null, count: counts.reduce((sum, { count }) => sum + count, 0) };
  byId("classes").replaceChildren(...[all, ...counts].map(classRow));
}

function classRow({ name, count, decided }, position) {
  const filter = element(
    "button.filter",
    element("span.name", name === null ? "All" : name || "No label"),
    decided && element("span.count.decided", `✓ ${number(decided)}`),
    element("span.count", number(count)),
  );
  filter.title = name ?? "";
  filter.onclick = () => {
    change({ label: name });
    byId("gallery").focus({ preventScroll: true });
  };
  const key = name && position <= KEYED_CLASSES && element("button", element("kbd", `${position}`));
  if (key) Object.assign(key, { title: `Label as ${name}`, value: name }).dataset.action = "give";
  return element(name === query.label ? "li.current" : "li", key, filter);
}

/** Only on a change, or a list that the user has open would close. */
function fill(name, options) {
  const select = control(name);
  if (`${[...select.options].map(({ text, value }) => [text, value])}` === `${options}`) return;
  select.replaceChildren(...options.map(([text, value]) => new Option(text, value)));
}

let typing;
for (const input of document.querySelectorAll('input[name]:not([type="checkbox"])')) {
  input.addEventListener("input", () => {
    clearTimeout(typing);
    query = { ...query, [input.name]: input.type === "range" ? input.valueAsNumber : input.value };
    typing = setTimeout(change, TYPING_MILLISECONDS);
  });
}
for (const input of document.querySelectorAll('select[name], input[type="checkbox"]')) {
  input.addEventListener("change", () => {
    if (input.name === "axis") changeAxis(input.value);
    else change({ [input.name]: input.checked ?? (input.value || null) });
    byId("gallery").focus({ preventScroll: true });
  });
}
for (const slider of document.querySelectorAll('input[type="range"]')) {
  slider.addEventListener("pointerup", () => byId("gallery").focus({ preventScroll: true }));
}
