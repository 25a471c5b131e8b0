// The tree of topics, beside the one that is open.

import {button, fill, h, link, number} from "./elements.js";
import {finder} from "./finder.js";
import {profile, untagged} from "./profile.js";
import {get} from "./service.js";

const opened = new Map();  // Whether each parent is unfolded, which outlasts a change of topic.
const FEW = 12;  // With no more top-level topics than this, they start unfolded.
let scrolled = 0;

export async function topics({root, about, argument}) {
  const tree = h("ul.tree"), rest = h("span.count"), detail = h("section.detail");
  const current = isCurrent => (isCurrent ? "true" : null);
  const side = h("aside.panel", {onscroll: () => (scrolled = side.scrollTop)},
    finder("Find a topic", topic => (location.hash = link("topics", topic.topic))).element,
    h("div.node", h("span.fold"), h("a", {href: "#topics", "aria-current": current(!argument)}, h("i", "Untagged"), rest)),
    tree);

  async function grow(list, parent, offset = 0) {
    const page = await get("branch", {parent, offset}), end = offset + page.topics.length;
    fill(rest, number(page.untagged));
    list.append(...await Promise.all(page.topics.map(topic => node(topic, !parent && page.total <= FEW))));
    if (end < page.total) {
      const more = h("li", button(`${number(page.total - end)} more`, async () => {
        more.remove();
        await grow(list, parent, end);
        list.children[end].querySelector("a").focus();
      }, ".plain"));
      list.append(more);
    }
  }

  async function node(topic, startsOpen) {
    const below = h("ul");
    const fold = h("button.fold", {type: "button", "aria-label": `Topics below ${topic.title}`,
      "aria-expanded": false, onclick: () => unfold(fold.ariaExpanded !== "true")});
    async function unfold(isOpen) {
      opened.set(topic.topic, fold.ariaExpanded = isOpen);
      fill(below);
      if (isOpen) await grow(below, topic.topic);
    }
    if (topic.is_parent && (opened.get(topic.topic) ?? startsOpen)) await unfold(true);
    return h("li", h("div.node", topic.is_parent ? fold : h("span.fold"),
      h("a", {href: link("topics", topic.topic), "aria-current": current(topic.topic === argument)},
        h("bdi", topic.title), h("span.count", topic.documents === null ? "new" : number(topic.documents)))), below);
  }

  function reveal(parent) {
    opened.set(parent, true);
  }

  fill(root, side, detail);
  const view = {root: detail, about, reveal};
  await Promise.all([grow(tree, null), argument ? profile(view, argument) : untagged(view)]);
  side.scrollTop = scrolled;
}
