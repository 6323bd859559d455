// One image, large, with all that is known of it. It follows the gallery's cursor.

import { get, latestOnly } from "./api.js";
import { verdict } from "./cards.js";
import { byId, element, percent, placed, terms } from "./dom.js";
import { current, deselect, shown } from "./gallery.js";
import { largePicture } from "./pictures.js";

const dialog = byId("detail");
const fetchRecord = latestOnly((card, { axis, answers }) => get(`records/${card.number}`, { axis, answers }));
let staged;

export function openDetail() {
  if (!current()) return;
  dialog.showModal();
  dialog.focus();
  deselect(); // Keys now mean the one image that can be seen.
}

/** A record's image, as large as fits, with these panels' boxes. */
export function framed(number, { size }, panels = []) {
  if (!size) return "No image";
  const [width, height] = size;
  const boxes = panels.map(({ box: [left, top, right, bottom], letter, kind }) => {
    const box = element("div.box", (letter || kind) && element("span", [letter, kind].filter(Boolean).join(" · ")));
    return placed(box, {
      left: left / width,
      top: top / height,
      width: (right - left) / width,
      height: (bottom - top) / height,
    });
  });
  const frame = element("div.frame", largePicture(number), ...boxes);
  frame.style.setProperty("--ratio", width / height);
  return frame;
}

async function show() {
  const card = current();
  if (!dialog.open || !card) return dialog.close();
  if (staged !== card) {
    // Never the image before, while keys already act on this one.
    for (const id of ["detail-stage", "detail-facts"]) byId(id).replaceChildren();
    staged = null;
  }
  byId("detail-title").textContent = card.figure ?? card.id.split(/[\\/]/).pop();
  const record = await fetchRecord(card, shown.query);
  if (!record) return;
  if (staged !== card) byId("detail-stage").replaceChildren(framed(card.number, record, record.panels ?? []));
  staged = card;
  byId("detail-facts").replaceChildren(element(card.decision ? "div.decided" : "div", verdict(card)), ...facts(record));
}

function facts(record) {
  const entries = (values) => Object.entries(values ?? {});
  const list = (pairs) => terms(pairs).length && element("dl", ...terms(pairs));
  const panel = ({ letter, kind, confidence }, n) => [letter ?? `${n + 1}`, kind && `${kind}, ${percent(confidence)}`];
  const chances = entries(record.probabilities)
    .sort((a, b) => b[1] - a[1])
    .map(chance);
  const sections = {
    Note: record.message && element("p", record.message),
    Probabilities: chances.length && element("div", ...chances),
    "Each cue alone": list(entries(record.cues)),
    Panels: list((record.panels ?? []).map(panel)),
    Caption: record.caption && element("p", record.caption),
    Decisions: list(entries(record.decisions)),
    About: list([
      ["Stated", record.header && `${record.header}${record.suspect ? " (suspect)" : ""}`],
      ["In the results", record.label],
      ["Contains", record.contains?.join(", ")],
      ["Article", record.article],
      ["DOI", record.doi],
      ["Retracted", record.retracted && "Yes"],
      ["Licence", record.licence],
      ["Page", record.page],
      ["Series", record.series],
      ["Model", record.model],
      ["Id", record.id],
    ]),
  };
  return entries(sections).flatMap(([heading, body]) => (body ? [element("h3", heading), body] : []));
}

function chance([label, share]) {
  const name = Object.assign(element("span.name", label), { title: label });
  const bar = element("span.bar", placed(element("i"), { width: share }));
  return element("div.chance", name, bar, element("span.count", percent(share)));
}

byId("gallery").addEventListener("cursor", show);
byId("gallery").addEventListener("dblclick", (event) => event.target.closest(".card") && openDetail());
document.addEventListener("decided", show);
