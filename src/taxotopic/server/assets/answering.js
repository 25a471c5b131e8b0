// One document at a time. The page moves on only when the service says that the answer is on disk.

import {button, counted, fill, h, marked, named, percent} from "./elements.js";
import {figuresPanel, teachingPanel} from "./figures.js";
import {finder} from "./finder.js";
import {get, post, warn} from "./service.js";

const MOST_UNDOS = 200;

export async function answering({root, about, argument, signal}, purpose) {
  const isBlind = purpose === "measuring", path = `queues/${purpose}`;
  // Each tab undoes only its own answers, also after a reload.
  const memory = `${about.review.folder} ${purpose}`, done = JSON.parse(sessionStorage.getItem(memory) ?? "[]");
  let card = null, chosen = new Set(), isBusy = false;

  const article = h("article.document", {tabindex: 0, "aria-label": "The document", "aria-live": "polite"});
  const choices = h("ol.choices"), actions = h("div.actions"), last = h("p.last", {role: "status"});
  const search = finder("Type to find another topic", pick, rest);
  const form = h("div", choices, search.element, actions);
  // The second half of a double click would answer the next document.
  const onlyOnce = event => event.detail > 1 && event.stopPropagation();
  (about.multi ? actions : form).addEventListener("click", onlyOnce, {capture: true});
  const side = isBlind ? figuresPanel(about) : teachingPanel(about);
  fill(root, h("section.desk", h("h1.unseen", isBlind ? "Measure" : "Teach"), article, form, last), side.element);

  function rest() {
    article.focus({preventScroll: true});
  }

  function show(queue) {
    card = queue.card;
    form.hidden = !card;
    search.clear();
    if (card) {
      chosen = new Set(card.choices.filter(choice => choice.is_tag));
      const earlier = card.saved ? ` · answered before: ${card.saved}` : "";
      fill(article, h("p.minor", h("bdi.id", card.id), earlier),
        h("p.text", {dir: "auto", lang: about.language}, marked(card.pieces)));
      article.scrollTop = 0;
      drawChoices();
    } else {
      fill(article, h("h2", "Nothing is left in this queue"),
        h("p", isBlind ? "You have seen the whole sample." : h("a", {href: "#refit"}, "Refit to learn from it.")));
    }
    const answer = done.at(-1);
    fill(last, answer && [h("span", answer.saved ? "Saved " : "Skipped ", h("bdi", answer.id),
      answer.saved ? [": ", h("b", answer.saved)] : null), keyed("←", "Undo", undo)]);
    side.show(queue, () => send("unskip"));
    if (article.getBoundingClientRect().top < 0) scrollTo(0, 0);
    rest();
  }

  function keyed(key, label, onclick, classes) {
    return button([h("kbd", {"aria-hidden": true}, key), label], onclick, classes);
  }

  function drawChoices() {
    fill(choices, card.choices.map((choice, place) => h("li", h("button", {
      type: "button", "aria-pressed": about.multi ? chosen.has(choice) : null,
      "data-chosen": chosen.has(choice), onclick: () => pick(choice),
    }, h("kbd", {"aria-hidden": true}, place < 9 ? `${place + 1}` : "·"), named(choice),
    choice.score == null ? null : h("span.score", percent(choice.score))))));
    const titles = [...chosen].map(choice => choice.title).join(", ");
    const label = about.multi ? `Save ${counted(chosen.size, "topic")}` : `Accept ${titles}`;
    const accept = keyed("Enter", chosen.size ? label : isBlind ? "Save" : "Accept: no topic", confirm, ".primary");
    accept.disabled = isBlind && !chosen.size;
    fill(actions, isBlind && !about.multi ? null : accept, about.multi && chosen.size > 1 && keyed("-", "Untick all", untick),
      keyed("0", "No topic", () => save([])), keyed("→", "Skip", () => save(null)));
  }

  function pick(topic) {
    if (!about.multi) return save([topic]);
    let choice = card.choices.find(each => each.topic === topic.topic);
    if (!choice) card.choices.push(choice = topic);
    if (choice !== topic || !chosen.delete(choice)) chosen.add(choice);  // Typing a name never removes it.
    drawChoices();
    rest();
  }

  function untick() {
    chosen.clear();
    drawChoices();
    rest();
  }

  function confirm() {
    if (chosen.size || !isBlind) save([...chosen]);
  }

  function save(topics) {
    const {id, saved: earlier} = card, body = {id, topics: topics?.map(choice => choice.topic), seen: earlier};
    send("answer", body, ({saved}) => done.push({id, saved, earlier}));
  }

  function undo() {
    const answer = done.at(-1), forget = () => done.pop();
    if (answer) send("undo", {id: answer.id, seen: answer.saved, earlier: answer.earlier}, forget, forget);
  }

  /** Keys that come while it waits are dropped: they would answer a document that nobody has seen. */
  async function send(action, body = {}, succeeded = () => {}, overtaken = () => {}) {
    if (isBusy) return;
    root.ariaBusy = isBusy = true;
    try {
      const queue = await post(`${path}/${action}`, body);
      succeeded(queue);
      if (signal.aborted) return;
      warn(null);
      show(queue);
      if (argument && action === "answer") history.back();  // To the list that this document was opened from.
    } catch (error) {
      if (error.status !== 409) {
        return warn(error.message, button("Try again", () => send(action, body, succeeded, overtaken)));
      }
      overtaken();
      show(await get(path));
      const open = async () => (warn(null), show(await get(path, {id: body.id})));
      warn(`${body.id}: ${error.message}`, button("Open it again", open));
    } finally {
      root.ariaBusy = isBusy = false;
      sessionStorage.setItem(memory, JSON.stringify(done.slice(-MOST_UNDOS)));
    }
  }

  function onKey(event) {
    const {key, target} = event, hasCommand = event.ctrlKey || event.metaKey;
    if (target.matches("input") || (event.altKey && !event.getModifierState("AltGraph"))) return;
    if (target.matches("button, a") && ["Enter", " "].includes(key)) return;
    if (event.shiftKey && key.startsWith("Arrow")) return;  // That selects text.
    const choice = /^[1-9]$/.test(key) && card?.choices[key - 1];
    const commands = card && {
      Enter: confirm, 0: () => save([]), ArrowRight: () => save(null), "/": () => search.input.focus(),
      "-": about.multi && untick,
    };
    const command = hasCommand ? key === "z" && undo
      : key === "ArrowLeft" ? undo : choice ? () => pick(choice) : commands?.[key];
    if (command) {
      event.preventDefault();
      if (!event.repeat && !isBusy) command();
    } else if (card && !hasCommand && /^(\p{L}|Dead|Process)$/u.test(key)) {
      search.input.focus();  // The letter then lands there.
    }
  }

  addEventListener("keydown", onKey, {signal});
  show(await get(path, {id: argument}));
}
