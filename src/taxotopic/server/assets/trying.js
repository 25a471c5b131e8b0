// Paste a text, and see its tags with their evidence.

import {fill, h, marked, percent} from "./elements.js";
import {newest, post, warn} from "./service.js";

const PAUSE = 150;  // Milliseconds without a key, after which the text is tagged.
let kept = "";

export function trying({root, about}) {
  let timer;
  const result = h("section.result", {"aria-live": "polite"});
  const box = h("textarea", {
    id: "text", rows: 7, dir: "auto", placeholder: "A headline, an abstract or a whole article",
    oninput: () => (clearTimeout(timer), timer = setTimeout(tag, PAUSE)),
  });
  const tag = newest(() => ((kept = box.value).trim() ? post("explain", {text: kept}) : null), show);

  function light(place) {
    for (const mark of result.querySelectorAll("mark")) {
      mark.classList.toggle("dim", place !== null && !mark.dataset.tags.split(" ").includes(`${place}`));
    }
  }

  function row(tag, place) {
    const on = () => light(place), off = () => light(null);
    return h("li", {tabindex: 0, onmouseenter: on, onfocus: on, onmouseleave: off, onblur: off},
      h("span.name", h("bdi", tag.path), h("bdi.above", tag.evidence)), h("span.score", percent(tag.score)));
  }

  function show(found) {
    warn(null);
    fill(result, found && [
      found.tags.length ? h("ul.tags", found.tags.map(row)) : h("p.untagged", "No topic fits this text."),
      found.others.length > 0 && h("p.minor", "Less likely: ",
        found.others.map(other => `${other.path} (${percent(other.score)})`).join(", ")),
      h("article.document", h("p.text", {dir: "auto", lang: about.language}, marked(found.pieces))),
    ]);
  }

  fill(root, h("h1", h("label", {for: "text"}, "Paste a text to see its tags")), box, result);
  box.value = kept;
  box.focus();
  tag();
}
