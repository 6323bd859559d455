// Building the page. Strings always become text nodes, never markup.

const TOAST_MILLISECONDS = { good: 2500, long: 9000, bad: 9000 };
let toastTimer;

export const byId = (id) => document.getElementById(id);
export const percent = (share) => `${Math.round(100 * share)}%`;
export const number = (count) => count.toLocaleString("en");
export const images = (count) => `${number(count)} ${count === 1 ? "image" : "images"}`;

/** `element("p.note", "Text", child)`. Children that are null, false or "" are left out. */
export function element(description, ...children) {
  const [tag, ...classes] = description.split(".");
  const made = document.createElement(tag);
  made.classList.add(...classes);
  made.append(...children.filter(Boolean));
  return made;
}

/** Sets lengths as shares of the parent: `placed(bar, { width: 0.4 })`. */
export function placed(target, shares) {
  for (const [name, share] of Object.entries(shares)) target.style[name] = `${100 * share}%`;
  return target;
}

/** The terms and values of a `dl`, without those that have no value. */
export function terms(pairs) {
  return pairs
    .filter(([, value]) => value)
    .flatMap(([name, value]) => [element("dt", name), element("dd", `${value}`)]);
}

export function toast(text, kind = "good") {
  const note = Object.assign(byId("toast"), { textContent: text, className: kind });
  note.togglePopover(false); // Opening it again lifts it above any dialog.
  note.togglePopover(true);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => note.togglePopover(false), TOAST_MILLISECONDS[kind]);
}
