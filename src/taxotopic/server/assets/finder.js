// A box that finds a topic as one types. It follows ARIA's pattern for a combobox.

import {fill, h, named} from "./elements.js";
import {get, newest} from "./service.js";

/** Calls `pick(topic)` for a choice, and `leave()` on Escape. Returns the element and its input. */
export function finder(placeholder, pick, leave = () => {}) {
  let found = [], active = 0, pending = null;
  const list = h("ul.found", {id: "found", role: "listbox", "aria-label": "Topics found"});
  const input = h("input", {
    type: "text", role: "combobox", placeholder, "aria-label": placeholder, "aria-controls": "found",
    "aria-autocomplete": "list", "aria-expanded": false, autocomplete: "off", spellcheck: false,
    maxlength: 200, oninput: () => (pending = search(input.value)), onkeydown,
  });
  const search = newest(query => (query.trim() ? get("find", {query}) : []), topics => {
    [found, active] = [topics, 0];
    draw();
  });

  function draw() {
    fill(list, found.map((topic, place) => h("li", {
      id: `found-${place}`, role: "option", "aria-selected": place === active, onclick: () => choose(topic),
    }, named(topic))), !found.length && input.value.trim() ? h("li.minor", "No topic has these words.") : null);
    input.setAttribute("aria-expanded", found.length > 0);
    input.setAttribute("aria-activedescendant", found.length ? `found-${active}` : "");
    if (found.length) list.children[active].scrollIntoView({block: "nearest"});
  }

  function clear() {
    input.value = "";
    found = [];
    pending = search("");
  }

  function choose(topic) {
    clear();
    pick(topic);
  }

  async function onkeydown(event) {
    const step = {ArrowDown: 1, ArrowUp: -1}[event.key];
    if (event.isComposing || !(step || ["Enter", "Escape"].includes(event.key))) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.key === "Escape" || (event.key === "Enter" && !input.value)) {
      clear();
      return leave();
    }
    await pending;  // A quick typist means the results for all that was typed.
    if (!found.length) return;
    if (!step) return choose(found[active]);
    active = (active + step + found.length) % found.length;
    draw();
  }

  return {element: h("div.finder", input, list), input, clear};
}
