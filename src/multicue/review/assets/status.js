// What the server is doing, and what it has on disk.

import { get, latestOnly } from "./api.js";
import { byId, number, terms, toast } from "./dom.js";

const fetchStatus = latestOnly((given) => given ?? get("status"));

export let status = null;

/** A status that is `given` overtakes any poll still on its way, which would be out of date. */
export async function updateStatus(given) {
  try {
    const now = await fetchStatus(given);
    if (now) showStatus(now);
  } catch (error) {
    showProblem(error.message);
  }
}

function showStatus(now) {
  if (status?.training && !now.training && !now.problem)
    toast(`Trained. The model is saved as ${now.model_path}`, "long");
  status = now;
  document.title = `${now.title} · multicue review`;
  byId("title").textContent = now.title;
  const describing =
    now.described < now.total && !now.problem && `describing, ${Math.floor((100 * now.described) / now.total)}%`;
  byId("progress").textContent = [`${number(now.decided)} of ${number(now.total)} decided`, describing]
    .filter(Boolean)
    .join(" · ");
  byId("undo").disabled = !now.can_undo;
  byId("train").disabled = now.training;
  byId("train").textContent = now.training
    ? "Training…"
    : now.model_path || now.answered_axes.length
      ? "Train again"
      : "Train";
  const files = [
    ["Decisions", now.decisions_path],
    ["Model", now.model_path],
    ["Not shown", now.left_out && `${number(now.left_out)} skipped or unreadable`],
  ];
  // Only on a change, or a path could not be selected and copied.
  if (byId("files").dataset.shown !== `${files}`) byId("files").replaceChildren(...terms(files));
  byId("files").dataset.shown = `${files}`;
  showProblem(now.problem);
  document.dispatchEvent(new Event("status"));
}

function showProblem(text) {
  Object.assign(byId("problem"), { textContent: text ?? "", hidden: !text });
}
