// One image in the gallery.

import { element, percent } from "./dom.js";
import { thumbnail } from "./pictures.js";

const SURE = 0.7;

export function makeCard(card) {
  const node = element(
    "div.card",
    element("div.thumbnail", thumbnail(card.number)),
    element("span.select", "✓"),
    card.suspect && element("span.flag", "Suspect"),
    verdict(card),
    element("p.note", card.header ? `Stated: ${card.header}` : card.caption || card.id.split(/[\\/]/).pop()),
  );
  node.classList.toggle("decided", Boolean(card.decision));
  return Object.assign(node, { id: `card-${card.number}`, role: "option", title: card.id, ariaSelected: "false" });
}

export function showDecision(card) {
  card.node.querySelector(".verdict").replaceWith(verdict(card));
  card.node.classList.toggle("decided", Boolean(card.decision));
}

export function verdict({ decision, guess, confidence }) {
  if (decision) return element("p.verdict", element("span.name", decision), element("span.count", "✓ Decided"));
  if (!guess) return element("p.verdict", element("span.name.quiet", "No label"));
  const share = element(confidence < SURE ? "span.count.unsure" : "span.count", percent(confidence));
  return element("p.verdict", element("span.name", guess), share);
}
