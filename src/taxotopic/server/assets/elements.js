// Building the page. Strings only ever become text nodes, so a document or a title cannot become markup.

/** `h("p.minor", {title: "…"}, children)`. Null and false children are left out. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  if (children[0]?.constructor === Object) {
    for (const [name, value] of Object.entries(children.shift())) {
      if (name.startsWith("on")) element[name] = value;
      else if (name === "style") Object.assign(element.style, value);
      else if (value != null) element.setAttribute(name, value);
    }
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(child => child != null && child !== false));
  return element;
}

export const button = (label, onclick, classes = "") => h(`button${classes}`, {type: "button", onclick}, label);
export const number = value => value.toLocaleString("en");
export const counted = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const percent = (share, digits = 0) => `${(100 * share).toFixed(digits)}%`;
export const link = (view, argument) => `#${view}/${encodeURIComponent(argument)}`;

/** A text with its evidence marked. Each mark knows the numbers of its tags. */
export function marked(pieces) {
  return pieces.map(([text, tags]) => (tags.length ? h("mark", {"data-tags": tags.join(" ")}, text) : text));
}

/** A topic's title, with the topics above it. */
export function named({title, above}) {
  return h("span.name", h("bdi", title), above ? h("bdi.above", above) : null);
}

/** A value and its interval on a track from 0 to `most`. */
export function interval({share, low, high}, most = 1) {
  const at = value => `${100 * Math.min(value / most, 1)}%`;
  return h("span.track", h("span.range", {style: {left: at(low), width: at(Math.min(high, most) - low)}}),
    h("span.point", {style: {left: at(share)}}));
}

/** With several topics a document, few are wholly right, so tags and topics are counted instead. */
export function accuracy(rates, isMulti) {
  const labels = isMulti ? {precision: "of the tags are right", recall: "of your topics are found"} : {exact: "are tagged right"};
  return Object.entries(labels).filter(([name]) => rates[name]).map(([name, label]) => {
    const {right, total, interval: [low, high]} = rates[name], share = right / total;
    return h("div.accuracy", h("p", h("b.large", percent(share)), ` ${label}`), interval({share, low, high}),
      h("p.minor", `${number(right)} of ${number(total)}. 95% interval: ${percent(low)} to ${percent(high)}.`));
  });
}

/** An answer that is older than a topic cannot name it, so the sample would deny the topic its share. */
export function outdated(answers) {
  return answers > 0 && h("p.warning", `A new topic could change ${counted(answers, "answer")} for measuring. ` +
    "Its share and the accuracy are withheld until you ", h("a", {href: "#measure"}, "answer again"), ", without skipping.");
}

export function table(heads, rows) {
  return h("table", h("thead", h("tr", heads.map(head => h("th", {scope: "col"}, head)))),
    h("tbody", rows.map(cells => h("tr", cells.map(cell => h("td", cell))))));
}
