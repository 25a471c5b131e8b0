// Building the page. Users' text only ever enters it as text nodes.

const byId = (id) => document.getElementById(id);
const isShown = (part) => part || part === 0;

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element[name] = value;
    else if (value !== null) element.setAttribute(name, value);
  }
  element.append(...children.flat(2).filter(isShown));
  return element;
}

const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const refill = (element, ...children) => element.replaceChildren(...children.flat(2).filter(isShown));

const wholeNumbers = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const count = (number) => wholeNumbers.format(number);
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const capitalised = (text) => text[0].toUpperCase() + text.slice(1);

function percent(share) {
  if (share > 0 && share < 0.0001) return "<0.01%";
  return `${(100 * share).toFixed(share >= 0.0995 || share === 0 ? 0 : share >= 0.000995 ? 1 : 2)}%`;
}

const chips = (words, kind = "") =>
  html("ul", { class: `chips ${kind}` }, words.map((word) => html("li", { dir: "auto" }, word)));

const range = (low, high) => `${percent(low)} to ${percent(high)}`;
const button = (label, onclick, attributes = {}) => html("button", { onclick, ...attributes }, label);
const heading = (title, ...actions) => html("div", { class: "heading" }, title, html("div", { class: "actions" }, actions));

/** A drop-down of `[value, label]`. */
function choice(attributes, options, chosen, onchange) {
  const select = html("select", attributes, options.map(([value, label]) => html("option", { value }, label)));
  select.value = chosen;
  select.onchange = () => onchange(select.value);
  return select;
}
