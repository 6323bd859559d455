// Asking the server. Addresses are relative, so each carries the token of the page's own.

const GONE = "The server does not answer. Start multicue review again, and open the address that it prints.";

/** Something to tell the user, as opposed to a fault in the page. */
export class Refusal extends Error {}

async function ask(address, options) {
  const response = await fetch(`api/${address}`, options).catch(() => null);
  if (!response || response.status === 403) throw new Refusal(GONE);
  if (response.ok) return response.json();
  const { detail } = await response.json().catch(() => ({}));
  throw new Refusal(typeof detail === "string" ? detail : "The server failed. Its terminal says why.");
}

/** A list repeats its parameter, and null leaves it out. */
export function get(path, parameters = {}) {
  const pairs = Object.entries(parameters).flatMap(([name, value]) => [value ?? []].flat().map((one) => [name, one]));
  return ask(`${path}?${new URLSearchParams(pairs)}`);
}

export function post(path, body = {}) {
  return ask(path, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });
}

/** Wraps `load` so that an answer that a later call has overtaken becomes null. */
export function latestOnly(load) {
  let calls = 0;
  return async (...values) => {
    const call = ++calls;
    const answer = await load(...values);
    return call === calls ? answer : null;
  };
}
