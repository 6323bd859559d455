// What each action does, and when the page asks the server again.

import { get, latestOnly, post, Refusal } from "./api.js";
import { decide, inTurn, undo } from "./decisions.js";
import { openDetail } from "./detail.js";
import { byId, images, toast } from "./dom.js";
import { change, changeAxis, classes, guessers, query, showClasses, showFilters } from "./filters.js";
import { chosen, columns, current, deselect, move, search, selectSeen, shown, toggle } from "./gallery.js";
import { listen } from "./keys.js";
import { pick } from "./picker.js";
import { openSpotCheck } from "./spot-check.js";
import { status, updateStatus } from "./status.js";

const POLL_MILLISECONDS = 1000;
const fetchCounts = latestOnly((asked) => get("search", { ...asked, like: null }));
const queueVersion = () => `${status.version} ${guessers(status) > 0 || status.varied}`;
let shownVersion = null;

async function refresh() {
  shownVersion = queueVersion();
  byId("fresh").hidden = true;
  showFilters(status);
  const asked = query;
  const counts = await inTurn(() => asked)
    .then(search)
    .catch((error) => {
      if (asked.like !== null) change({ like: null });
      throw error;
    });
  if (counts) showClasses(counts);
}

/** A new order is shown at once only if the user is not in the middle of the old one. */
function offerNewOrder() {
  showFilters(status);
  if (queueVersion() === shownVersion) return;
  if (shown.touched || document.querySelector("dialog[open]")) byId("fresh").hidden = false;
  else refresh();
}

async function recount() {
  const list = shown;
  const [found] = await Promise.all([fetchCounts(list.query), updateStatus()]);
  if (found && list === shown) showClasses(found.classes);
}

function accept() {
  if (chosen().some((card) => card.decision || card.guess))
    return decide((card) => card.decision || card.guess || null);
  return relabel();
}

function relabel() {
  const [cards, { axis }] = [chosen(), shown.query];
  if (cards.length) pick(`Label ${images(cards.length)}`, "class", classes, (name) => decide(() => name, cards, axis));
}

function newAxis() {
  pick("New axis, such as plane or organ", "axis", [], (name) => {
    const axis = name.toLowerCase();
    if (status.reserved_names.includes(axis)) toast(`An axis cannot be named “${axis}”.`, "bad");
    else changeAxis(axis);
  });
}

function like() {
  byId("detail").close();
  if (current()) change({ like: current().number, label: null });
}

async function train() {
  shown.touched = false;
  await updateStatus(await inTurn(() => post("train")));
}

listen({
  previous: ({ selecting }) => move(-1, selecting),
  next: ({ selecting }) => move(1, selecting),
  up: ({ selecting }) => move(-columns(), selecting),
  down: ({ selecting }) => move(columns(), selecting),
  give: ({ value }) => decide(() => value),
  numbered: ({ value }) => decide(() => classes[value - 1] ?? null),
  clear: () => decide((card) => (card.decision ? "" : null)),
  unlike: () => change({ like: null }),
  search: () => document.querySelector('[name="words"]').focus(),
  help: () => byId("help").showModal(),
  open: openDetail,
  spotCheck: openSpotCheck,
  accept,
  relabel,
  newAxis,
  like,
  train,
  undo,
  refresh,
  toggle,
  deselect,
  selectSeen,
});

document.addEventListener("query", refresh);
document.addEventListener("status", offerNewOrder);
document.addEventListener("decided", recount);
window.addEventListener("unhandledrejection", (event) => {
  toast(event.reason.message, "bad");
  if (event.reason instanceof Refusal) event.preventDefault();
});

const narrow = matchMedia("(max-width: 760px)");
narrow.onchange = () => (byId("filters").open = !narrow.matches);
narrow.onchange();

byId("gallery").focus();
for (;;) {
  await updateStatus();
  await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
}
