// Sending decisions, one after the other. The cursor moves at once; a card changes only when its decision is on disk.

import { post, Refusal } from "./api.js";
import { showDecision } from "./cards.js";
import { images, toast } from "./dom.js";
import { chosen, move, passOver, shown } from "./gallery.js";

let sending = Promise.resolve();

/** Runs `send` after all that was asked for before it. */
export function inTurn(send) {
  const sent = sending.then(send);
  sending = sent.catch(() => {});
  return sent;
}

/** Gives each card the label that `labelOf` finds for it: "" clears its decision, and null leaves it alone. */
export async function decide(labelOf, cards = chosen(), axis = shown.query.axis) {
  const pairs = cards.map((card) => [card.number, labelOf(card)]).filter(([, label]) => label !== null);
  if (!pairs.length) return;
  passOver(cards);
  for (const { node } of cards) node.classList.add("saving");
  try {
    apply(await inTurn(() => post("decisions", { axis, labels: Object.fromEntries(pairs) })));
    if (pairs.length > 1) toast(`Saved ${images(pairs.length)}.`);
  } catch (error) {
    throw new Refusal(`Not saved. ${error.message}`);
  } finally {
    for (const { node } of cards) node.classList.remove("saving");
  }
}

export async function undo() {
  const change = await inTurn(() => post("undo"));
  const [first] = apply(change);
  if (first) move(first.position - shown.cursor);
  toast(`Undone for ${images(Object.keys(change.labels).length)}.`);
}

function apply({ axis, labels }) {
  const cards = shown.cards.filter((card) => axis === shown.query.axis && card.number in labels);
  for (const card of cards) showDecision(Object.assign(card, { decision: labels[card.number] }));
  document.dispatchEvent(new Event("decided"));
  return cards;
}

window.addEventListener("beforeunload", (event) => document.querySelector(".saving") && event.preventDefault());
