// Choosing a name from a list, or typing a new one.

import { byId, element } from "./dom.js";

const dialog = byId("picker");
const input = byId("picker-text");

/** Calls `take` with the name, unless the user backs out. `noun` says what a new name would be. */
export function pick(title, noun, names, take) {
  let options = [];
  let current = 0;

  function finish(option) {
    dialog.close();
    take(option.name);
  }

  function show() {
    const items = options.map((option, position) => {
      const item = element("li.name", option.text);
      return Object.assign(item, {
        role: "option",
        ariaSelected: `${position === current}`,
        onclick: () => finish(option),
      });
    });
    byId("picker-options").replaceChildren(...items);
    items[current]?.scrollIntoView({ block: "nearest" });
  }

  input.oninput = () => {
    options = matches(input.value.trim().replace(/\s+/g, " "), noun, names);
    current = 0;
    show();
  };
  input.onkeydown = (event) => {
    if (event.isComposing) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) current = Math.max(0, Math.min(current + step, options.length - 1));
    else if (event.key !== "Enter") return;
    event.preventDefault();
    event.stopPropagation();
    if (step) show();
    else if (options[current]) finish(options[current]);
  };
  byId("picker-title").textContent = title;
  Object.assign(input, {
    value: "",
    placeholder: names.length ? `Find or add a ${noun}` : `Name the ${noun}`,
  }).oninput();
  dialog.showModal();
}

/** The name that is exactly the text, then those that start with it, then a new one, then those that hold it. */
function matches(text, noun, names) {
  const wanted = text.toLowerCase();
  const rank = (name) => (name === wanted ? 0 : name.startsWith(wanted) ? 1 : name.includes(wanted) ? 3 : null);
  const options = names.map((name) => ({ name, text: name, rank: rank(name.toLowerCase()) }));
  if (text && !options.some((option) => option.rank === 0))
    options.push({ name: text, text: `New ${noun}: ${text}`, rank: 2 });
  return options.filter((option) => option.rank !== null).sort((a, b) => a.rank - b.rank);
}
