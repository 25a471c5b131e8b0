// The frame: the token, the tabs, and the view that the address names.

import {counted, fill, h} from "./elements.js";
import {answering} from "./answering.js";
import {followRefit, refitting} from "./refitting.js";
import {get, showFailures, warn} from "./service.js";
import {topics} from "./topics.js";
import {trying} from "./trying.js";

const main = document.querySelector("main");
const VIEWS = {
  teach: ["Teach", view => answering(view, "teaching")],
  measure: ["Measure", view => answering(view, "measuring")],
  topics: ["Topics", topics],
  refit: ["Refit", refitting],
  try: ["Try a text", trying],
};
let leaving = new AbortController();

/** A view gets its `root`, the `argument` after the slash, and a `signal` that fires when it is left. */
function show(about) {
  const names = about.review ? Object.keys(VIEWS) : ["try"];
  const [asked, argument] = location.hash.slice(1).split("/");
  const name = names.includes(asked) ? asked : names[0];
  leaving.abort();
  leaving = new AbortController();
  warn(null);
  fill(document.querySelector("nav"), names.map(each =>
    h("a", {href: `#${each}`, "aria-current": each === name ? "page" : null}, VIEWS[each][0])));
  document.title = `${VIEWS[name][0]} · ${about.name}`;
  const root = h(`div.${name}`);
  fill(main, root);
  scrollTo(0, 0);
  VIEWS[name][1]({root, about, argument: argument && decodeURIComponent(argument), signal: leaving.signal});
}

function askForToken(wasWrong) {
  const input = h("input", {id: "token", type: "password", autocomplete: "current-password", required: "", pattern: "[!-~]+"});
  const onsubmit = event => {
    event.preventDefault();
    sessionStorage.setItem("token", input.value);
    start();
  };
  fill(main, h("form.panel.narrow", {onsubmit}, h("h1", "This service needs its token"),
    h("label", {for: "token"}, "The value of TAXOTOPIC_TOKEN, from whoever started it"),
    h("div.row", input, h("button.primary", "Open"))));
  warn(wasWrong ? "That is not the token." : null);
  input.focus();
}

async function start() {
  let about;
  try {
    about = await get("about");
  } catch (error) {
    if (error.status !== 401) throw error;
    return askForToken(sessionStorage.getItem("token") !== null);
  }
  const size = about.review ? counted(about.review.documents, "document") : counted(about.topics, "topic");
  fill(document.getElementById("model"), `${about.name} · ${size}`);
  addEventListener("hashchange", () => show(about));
  show(about);
  if (about.review) followRefit();
}

showFailures();
start();
