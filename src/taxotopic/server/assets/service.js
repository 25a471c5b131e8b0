// Calling the service, and saying what went wrong.

import {button, fill, h} from "./elements.js";

export class Refusal extends Error {
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

async function call(path, options = {}) {
  const token = sessionStorage.getItem("token");
  const headers = {"Content-Type": "application/json", ...(token && {Authorization: `Bearer ${token}`})};
  let response, body;
  try {
    response = await fetch(`page/${path}`, {...options, headers});
    body = await response.text();
  } catch {
    throw new Refusal(0, "The service does not answer, so this may not be saved. Earlier work is safe. " +
      "Start it again with the same command, then try again.");
  }
  if (response.ok) return JSON.parse(body);
  const isOurs = response.headers.get("Content-Type") === "application/problem+json";
  const fallback = `The service failed (${response.status}). Its terminal shows why.`;
  throw new Refusal(response.status, isOurs ? JSON.parse(body).detail : fallback);
}

export function get(path, query = {}) {
  return call(`${path}?${new URLSearchParams(Object.entries(query).filter(([, value]) => value != null))}`);
}

export const post = (path, body = {}) => call(path, {method: "POST", body: JSON.stringify(body)});

export function warn(message, ...buttons) {
  const alert = document.getElementById("alert");
  fill(alert, message ? h("div", h("p", message), buttons, button("Close", () => warn(null))) : null);
}

/** For a failure that has no better handler: the page shows it. */
export function showFailures() {
  addEventListener("unhandledrejection", event => {
    if (!(event.reason instanceof Refusal)) return;
    event.preventDefault();
    warn(event.reason.message);
  });
}

/** Wraps a request so that `show` gets only the reply to the newest one. */
export function newest(request, show) {
  let turn = 0;
  return async (...given) => {
    const own = ++turn, reply = await request(...given);
    if (own === turn) show(reply);
  };
}
