// From keys and buttons to actions.

import { byId } from "./dom.js";

const KEYS = {
  arrowleft: "previous",
  arrowright: "next",
  arrowup: "up",
  arrowdown: "down",
  " ": "toggle",
  escape: "deselect",
  enter: "accept",
  l: "relabel",
  delete: "clear",
  backspace: "clear",
  u: "undo",
  o: "open",
  m: "like",
  "/": "search",
  r: "refresh",
  s: "spotCheck",
  t: "train",
  "?": "help",
};
const WITH_CONTROL = { a: "selectSeen", z: "undo" };
const IN_DETAIL = ["previous", "next", "accept", "relabel", "numbered", "clear", "undo", "like"];

export function listen(actions) {
  document.addEventListener("keydown", (event) => {
    if (event.target.name === "words" && ["Enter", "ArrowDown"].includes(event.key)) {
      event.preventDefault();
      return byId("gallery").focus({ preventScroll: true });
    }
    const name = actionOf(event);
    const dialogs = [...document.querySelectorAll("dialog[open]")];
    if (!name || (dialogs.length && !(dialogs.every(({ id }) => id === "detail") && IN_DETAIL.includes(name)))) return;
    event.preventDefault();
    // A key that is held down moves, but decides nothing.
    if (event.repeat && !event.key.startsWith("Arrow")) return;
    actions[name]({ selecting: event.shiftKey && !dialogs.length, value: event.key });
  });

  document.addEventListener("click", ({ target }) => {
    const button = target.closest("button");
    if (button?.matches(".close")) button.closest("dialog").close();
    if (!button?.dataset.action) return;
    (button.closest("dialog") ?? byId("gallery")).focus({ preventScroll: true }); // Or Enter would press it again.
    actions[button.dataset.action]({ value: button.value });
  });
}

function actionOf({ key, target, altKey, ctrlKey, metaKey }) {
  const pressesButton = target.matches("button, summary") && ["Enter", " "].includes(key);
  if (altKey || pressesButton || target.matches("input, select")) return null;
  if (ctrlKey || metaKey) return WITH_CONTROL[key.toLowerCase()];
  return /^[1-9]$/.test(key) ? "numbered" : KEYS[key.toLowerCase()];
}
