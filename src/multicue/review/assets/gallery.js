// The grid, its cursor and its selection. The list stays as it was found until the next search, so that no
// image moves while keys are being pressed.

import { get, latestOnly } from "./api.js";
import { makeCard } from "./cards.js";
import { byId, images } from "./dom.js";
import { forgetThumbnails } from "./pictures.js";

const PAGE = 60;
const grid = byId("gallery");

/** `query` is the one that was answered, and `cards` are the first of its `numbers`. */
export let shown = { query: null, numbers: [], cards: [], cursor: 0, selected: new Set(), touched: false };

const fetchCards = ({ axis, answers }, n) => (n.length ? get("cards", { axis, answers, n }) : []);

const find = latestOnly(async (query) => {
  const found = await get("search", query);
  return { ...found, first: await fetchCards(query, found.numbers.slice(0, PAGE)) };
});

/** Returns the classes with their counts, or nothing if a later search has overtaken this one. */
export async function search(query) {
  grid.ariaBusy = "true";
  const found = await find(query).catch((error) => {
    grid.ariaBusy = "false";
    throw error;
  });
  if (!found) return null;
  shown = { query, numbers: found.numbers, cards: [], cursor: 0, selected: new Set(), touched: false };
  forgetThumbnails();
  grid.replaceChildren();
  append(found.first);
  byId("scroller").scrollTop = 0;
  byId("found").textContent = images(found.numbers.length);
  byId("empty").hidden = found.numbers.length > 0;
  grid.ariaBusy = "false";
  mark();
  return found.classes;
}

export const current = () => shown.cards[shown.cursor];

/** The cards that an action is about: the selection, or else the one under the cursor. */
export const chosen = () => (shown.selected.size ? [...shown.selected] : [current()].filter(Boolean));

export const columns = () => getComputedStyle(grid).gridTemplateColumns.split(" ").length;

export function move(steps, selecting = false) {
  const target = Math.max(0, Math.min(shown.cursor + steps, shown.cards.length - 1));
  if (selecting) {
    const passed = shown.cards.slice(Math.min(target, shown.cursor), Math.max(target, shown.cursor) + 1);
    for (const card of passed) shown.selected.add(card);
  }
  Object.assign(shown, { cursor: target, touched: true });
  current()?.node.scrollIntoView({ block: "nearest" });
  mark();
}

export function toggle() {
  if (current() && !shown.selected.delete(current())) shown.selected.add(current());
  move(0);
}

/** Never past the screen, so that nobody accepts what they have not seen. */
export function selectSeen() {
  const { bottom } = byId("scroller").getBoundingClientRect();
  const isSeen = ({ node }) => node.firstChild.getBoundingClientRect().bottom <= bottom;
  Object.assign(shown, { selected: new Set(shown.cards.filter(isSeen)), touched: true });
  mark();
}

export function deselect() {
  shown.selected.clear();
  mark();
}

/** On to the card after the last of these. */
export function passOver(cards) {
  shown.selected.clear();
  move(Math.max(...cards.map((card) => card.position)) + 1 - shown.cursor);
}

function append(cards) {
  for (const card of cards) {
    shown.cards.push(Object.assign(card, { node: makeCard(card), position: shown.cards.length }));
    grid.append(card.node);
  }
  // Observing anew reports the end even if it has never left the screen.
  nearEnd.disconnect();
  if (shown.cards.length < shown.numbers.length) nearEnd.observe(byId("more"));
}

function mark() {
  for (const card of shown.cards) {
    card.node.classList.toggle("cursor", card === current());
    card.node.ariaSelected = `${shown.selected.has(card)}`;
  }
  grid.setAttribute("aria-activedescendant", current()?.node.id ?? "");
  byId("chosen").textContent = shown.selected.size ? `${images(shown.selected.size)} selected` : "";
  grid.dispatchEvent(new Event("cursor"));
}

const nearEnd = new IntersectionObserver(
  async (entries) => {
    if (!entries.at(-1).isIntersecting) return;
    nearEnd.disconnect();
    const list = shown;
    const cards = await fetchCards(list.query, list.numbers.slice(list.cards.length, list.cards.length + PAGE));
    if (list === shown) append(cards);
  },
  { root: byId("scroller"), rootMargin: "1200px" },
);

grid.addEventListener("click", (event) => {
  const position = shown.cards.findIndex((card) => card.node.contains(event.target));
  if (position < 0) return;
  const adding = event.ctrlKey || event.metaKey || event.target.matches(".select");
  if (!adding && !event.shiftKey) shown.selected.clear();
  move(position - shown.cursor, event.shiftKey);
  if (adding) toggle();
});
