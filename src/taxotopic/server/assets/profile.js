// One topic's words and documents, or the themes of the untagged ones, with the forms that edit the taxonomy.

import {button, counted, fill, h, link, marked, number, outdated, percent} from "./elements.js";
import {get, newest, post, warn} from "./service.js";

let isSurestFirst = true;

function submitting(action) {
  return async event => {
    event.preventDefault();
    await action();
    warn(null);
  };
}

function heading(root, title) {
  const element = h("h1", {tabindex: -1}, h("bdi", title));
  queueMicrotask(() => root.isConnected && element.focus({preventScroll: true}));
  return element;
}

function newTopic({reveal}, summary, parent = null, words = []) {
  const title = h("input", {required: "", maxlength: 1000, value: words[0]?.replace(/^./u, first => first.toUpperCase())});
  const synonyms = h("input", {value: words.slice(1).join(", ")});
  const add = async () => {
    const made = await post("add-topic", {title: title.value, words: synonyms.value, parent});
    reveal(parent);
    location.hash = link("topics", made.topic);
  };
  return h("details", {ontoggle: event => event.target.open && title.select()}, h("summary", summary),
    h("form.row", {onsubmit: submitting(add)}, h("label", "Title", title),
      h("label", "Synonyms, if any", synonyms), h("button.primary", "Add the topic")));
}

export async function profile(view, topic) {
  const found = await get("topic", {topic}), lists = h("div.lists"), note = h("p.note", {role: "status"});

  async function edit(action, change, place) {
    draw(await post(action, {topic, ...change}));
    fill(note, "Saved in taxonomy.csv. It takes effect when you ", h("a", {href: "#refit"}, "refit"), ".");
    lists.querySelectorAll("input")[place].focus();
  }

  function wordList(words, label, hint, place) {
    const input = h("input", {required: "", "aria-label": hint, placeholder: hint});
    const add = () => edit("add-words", {words: input.value, is_excluded: place === 1}, place);
    const chip = word => h("li", h("bdi", word),
      h("button", {type: "button", "aria-label": `Remove ${word}`, onclick: () => edit("remove-word", {word}, place)}, "×"));
    return h("form", {onsubmit: submitting(add)}, h("h3", label), h("ul.chips", words.map(chip)),
      h("div.row", input, h("button", "Add")));
  }

  function draw({synonyms, exclusions}) {
    fill(lists, wordList(synonyms, "Synonyms", "Add a synonym", 0),
      wordList(exclusions, "Excluded words", "Exclude a word", 1));
  }

  async function remove() {
    await post("remove-topic", {topic});
    location.hash = "#topics";
  }

  draw(found);
  if (found.is_new) fill(note, "Answers can name this topic now. It gets documents when you ", h("a", {href: "#refit"}, "refit"), ".");
  fill(view.root,
    found.above ? h("p.minor", h("bdi", found.above)) : null, heading(view.root, found.title),
    found.definition ? h("p", found.definition) : null,
    found.words.length > 0 && h("p.minor", `The model's words for it: ${found.words.join(", ")}`),
    found.warning && h("p.warning", found.warning),
    h("div.panel", lists, note, newTopic(view, "Add a topic below this one", topic),
      found.is_added && button("Remove this topic", remove, ".plain")),
    outdated(found.outdated),
    !found.is_new && documents(view, topic));
}

export async function untagged(view) {
  const themes = await get("themes");
  const theme = ({words, documents: size, typical}) => h("li.panel",
    h("h3", words.slice(0, 6).join(", ")), h("p.minor", `About ${counted(size, "document")}`),
    h("ul.typical", typical.slice(0, 2).map(line => h("li", {dir: "auto"}, line))),
    newTopic(view, "Make it a topic", null, words.slice(0, 4)));
  fill(view.root, heading(view.root, "Untagged"),
    h("p.minor", themes.length ? "The themes of the documents that got no topic. Each may be a topic that you lack."
      : "Too few documents are untagged to show themes."),
    newTopic(view, "Add a topic at the top level"), h("ul.themes", themes.map(theme)), documents(view, null));
}

function documents({about}, topic) {
  const title = h("h2"), hidden = h("p.minor.note"), list = h("ol.documents"), more = button("Show more", () => load(list.children.length));
  const order = h("select", {"aria-label": "Order", onchange: () => ((isSurestFirst = !order.selectedIndex), load(0))},
    h("option", "Surest first"), h("option", "Least sure first"));
  const row = found => h("li",
    h("p", {dir: "auto", lang: about.language}, marked(found.pieces)),
    h("p.minor", h("bdi", found.id), found.tags.map(tag => [" · ", h("bdi", tag.title), ` ${percent(tag.score)}`]),
      found.saved ? [" · your answer: ", h("b", found.saved)] : null, " · ",
      found.may_teach ? h("a", {href: link("teach", found.id)}, "Change its tags") : "kept for measuring"));
  const load = newest(async offset => [offset, await get("documents", {topic, surest: isSurestFirst, offset})], ([offset, page]) => {
    fill(title, counted(page.total + page.hidden, "document"));
    fill(hidden, page.hidden > 0 && ["Not shown: ", number(page.hidden), " in the ", h("a", {href: "#measure"}, "sample for measuring"),
      ", whose tags could lead you."]);
    fill(list, [...list.children].slice(0, offset), page.documents.map(row));
    more.hidden = list.children.length >= page.total;
  });
  order.selectedIndex = isSurestFirst ? 0 : 1;
  more.hidden = true;
  load(0);
  return [h("div.row.spread", title, topic !== null && order), hidden, list, more];
}
