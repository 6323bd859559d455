// Judging a random sample of the current filter. Only a whole round gives a figure: stopping when it looks good,
// or skipping hard images, would flatter it.

import { get, Refusal } from "./api.js";
import { framed } from "./detail.js";
import { byId, images, number, percent, placed } from "./dom.js";
import { shown } from "./gallery.js";

const ROUND = 30;
const dialog = byId("spot");
let check;

export async function openSpotCheck() {
  const { query } = shown;
  const { numbers } = await get("search", query);
  if (!numbers.length) throw new Refusal("No image passes these filters, so there is nothing to check.");
  check = { query, order: shuffled(numbers), verdicts: [], goal: 0, asking: false };
  dialog.showModal();
  await anotherRound();
}

function shuffled(numbers) {
  return numbers
    .map((n) => [Math.random(), n])
    .sort((a, b) => a[0] - b[0])
    .map(([, n]) => n);
}

function anotherRound() {
  check.goal = Math.min(check.goal + ROUND, check.order.length);
  return step();
}

async function step() {
  const finished = check.verdicts.length === check.goal;
  check.asking = false;
  byId("spot-stage").replaceChildren();
  await (finished ? conclude(check) : ask(check));
  byId("spot-asking").hidden = finished;
  byId("spot-result").hidden = !finished;
  dialog.focus();
}

async function ask(asked) {
  const { query, order, verdicts, goal } = asked;
  const n = order[verdicts.length];
  const [[card], record] = await Promise.all([get("cards", { ...query, n }), get(`records/${n}`, query)]);
  if (asked !== check) return;
  byId("spot-stage").replaceChildren(framed(n, record));
  byId("spot-caption").textContent = card.caption ?? "";
  byId("spot-question").textContent = question(card, query);
  byId("spot-progress").textContent = `${verdicts.length + 1} of ${goal}`;
  byId("spot-back").disabled = !verdicts.length;
  check.asking = true;
}

/** What the filter claims of this image; or, if it claims nothing, what the model does. */
function question(card, { label, kind, suspect }) {
  const said = card.decision || card.guess;
  const claims = [
    said && (label || !(kind || suspect)) && `is this “${said}”`,
    kind && `does it contain “${kind}”`,
    suspect && `is the stated “${card.header}” wrong`,
  ];
  const text = claims.filter(Boolean).join(", and ") || "is this what you are looking for";
  return `${text[0].toUpperCase()}${text.slice(1)}?`;
}

async function conclude({ order, verdicts }) {
  const [right, judged] = [verdicts.filter(Boolean).length, verdicts.length];
  const whole = judged === order.length;
  const [low, high] = whole ? [right / judged, right / judged] : await get("interval", { right, judged });
  byId("spot-precision").textContent = `Precision ${percent(right / judged)}`;
  byId("spot-interval").textContent = whole
    ? `${number(right)} of ${number(judged)} were right. You judged the whole filter, so this is exact.`
    : `${number(right)} of ${number(judged)} were right. For the ${images(order.length)} in this filter, ` +
      `the 95% interval is ${percent(low)} to ${percent(high)}.`;
  placed(byId("spot-range"), { left: low, width: high - low });
  placed(byId("spot-mark"), { left: right / judged });
  byId("spot-more").hidden = whole;
}

function judge(verdict) {
  if (!check.asking) return;
  if (verdict === null) check.verdicts.pop();
  else check.verdicts.push(verdict);
  step();
}

byId("spot-yes").onclick = () => judge(true);
byId("spot-no").onclick = () => judge(false);
byId("spot-back").onclick = () => judge(null);
byId("spot-more").onclick = anotherRound;
dialog.addEventListener("keydown", (event) => {
  const verdict = { y: true, n: false, backspace: null }[event.key.toLowerCase()];
  if (verdict !== undefined && !event.repeat) judge(verdict);
});
