// Refitting: start it, wait, see what changed, then keep the new model or go back.

import {accuracy, button, counted, fill, h, number, outdated, table} from "./elements.js";
import {get, post, warn} from "./service.js";

const POLL = 500;  // Milliseconds.
let timer, listener = null;

/** Follows a refit from any view, so that its tab can show when it is ready. */
export async function followRefit() {
  const status = await get("refit"), isRunning = "seconds" in status;
  document.body.dataset.refit = isRunning ? "running" : status.offer || status.failure ? "ready" : "";
  listener?.(status, isRunning);
  clearTimeout(timer);
  if (isRunning) timer = setTimeout(followRefit, POLL);
}

export function refitting({root, about, signal}) {
  const clock = h("span");
  let isWaiting = false;

  function show(status, isRunning) {
    fill(clock, `${status.seconds} s`);
    if (!(isRunning && isWaiting)) {
      fill(root, isRunning ? waiting() : status.offer ? changes(status.offer) : ready(status));
      root.querySelector("h1").focus({preventScroll: true});
    }
    isWaiting = isRunning;
  }

  function act(label, action, body, classes) {
    return button(label, async event => {
      event.target.disabled = true;
      warn(null);
      await post(`refit/${action}`, body).finally(followRefit);
    }, classes);
  }

  const title = text => h("h1", {tabindex: -1}, text);

  function waiting() {
    return [title("Refitting"), h("div.panel", h("progress", {"aria-label": "Refitting"}),
      h("p", clock, ". The present model serves meanwhile, and you can go on answering. " +
        "Answers from now on wait for the next refit."),
      h("div.actions", act("Cancel", "cancel")))];
  }

  function ready(status) {
    const names = status.edited_titles.join(", ") + (status.edited > status.edited_titles.length ? ", …" : "");
    const start = act("Refit now", "start", {}, ".primary");
    start.disabled = status.obstacle !== null;
    return [
      title("Refit the model"),
      [status.failure, status.obstacle].map(message => message && h("p.warning", message)),
      h("div.panel",
        h("p", h("b.large", number(status.answers)), ` answer${status.answers === 1 ? "" : "s"} for teaching, ` +
          `${number(status.new_answers)} of them new to the model`),
        h("p", h("b.large", number(status.edited)), ` edited topic${status.edited === 1 ? "" : "s"}`, names ? `: ${names}` : null),
        h("p.minor", "You will see what changed before the new model takes over. Answers for measuring are never used."),
        h("div.actions", start)),
      status.number > 0 && h("div.panel", h("h2", `Refit ${status.number} is serving`),
        h("p.minor", "Other commands take it as MODEL: ", h("code", status.folder)),
        h("div.actions", act("Go back to the model before it", "back", {number: status.number}))),
    ];
  }

  function changes(offer) {
    const [before, after] = offer.accuracies, paths = tags => h("bdi", tags.join("; ") || "no topic");
    const signed = (sign, value) => (value ? `${sign}${number(value)}` : "");
    return [
      title(`Refit ${offer.number} is ready`),
      offer.warnings.map(message => h("p.warning", message)),
      h("div.panel",
        after ? h("div.pair", h("div", h("h3", "Now"), accuracy(before, about.multi)),
          h("div", h("h3", "After the refit"), accuracy(after, about.multi)))
          : outdated(offer.outdated) || h("p.minor", "To see which model is right more often, ", h("a", {href: "#measure"}, "answer some of the sample"),
            ". The new one will wait."),
        h("p", `${number(offer.changed)} of ${counted(about.review.documents, "document")} would be tagged differently.`),
        h("div.actions", act("Keep the new model", "decide", {number: offer.number, keep: true}, ".primary"),
          act("Discard it", "decide", {number: offer.number, keep: false}))),
      offer.documents.length > 0 && [h("h2", "Some documents that changed without being told to"),
        h("ol.documents", offer.documents.map(found => h("li", h("p", {dir: "auto"}, found.text),
          h("p.minor", paths(found.before), " → ", h("b", paths(found.after))))))],
      offer.topics.length > 0 && [h("h2", "The topics that changed most"),
        table(["Topic", "Now", "After", "Gained", "Lost"], offer.topics.map(row =>
          [h("bdi", row.title), number(row.before), number(row.after), signed("+", row.gained), signed("−", row.lost)]))],
    ];
  }

  listener = show;
  signal.onabort = () => (listener = null);
  followRefit();
}
