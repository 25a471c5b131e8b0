// What stands beside a queue: its counts, and for measuring, the accuracy and the shares.

import {accuracy, button, counted, fill, h, interval, number, outdated, percent, table} from "./elements.js";
import {get} from "./service.js";

function counts(queue, unskip, rest) {
  return [
    h("p", h("b.large.answered", number(queue.answered)), ` answered${rest}`),
    queue.skipped > 0 && h("p.minor", `${number(queue.skipped)} skipped. `, button("Show them again", unskip, ".plain")),
  ];
}

function savedIn(about, purpose) {
  return h("p.minor", "Every answer is saved at once, in ", h("code", {title: about.review.folder}, `${purpose}.csv`), ".");
}

export function teachingPanel(about) {
  const tally = h("div");
  const keys = [
    ["Enter", about.multi ? "Save the ticked topics" : "Accept the suggestion"],
    ["1–9", about.multi ? "Tick a topic, or untick it" : "Choose that topic"],
    ["a–z", "Find any other topic (or press /)"], ["0", "No topic applies"], ["→", "Skip"], ["←", "Undo"],
  ];
  const element = h("aside.panel", h("h2", "Teach the model"),
    h("p.minor", "These are documents that it doubts, so expect mistakes. Your answers take effect when you ",
      h("a", {href: "#refit"}, "refit"), ". Fifty or a hundred make a good round."),
    tally, h("dl.keys", keys.map(([key, meaning]) => [h("dt", h("kbd", key)), h("dd", meaning)])),
    savedIn(about, "teaching"));
  return {element, show: (queue, unskip) => fill(tally, counts(queue, unskip, ""))};
}

export function figuresPanel(about) {
  const tally = h("div"), figures = h("div.figures");
  let isLoading = false, isStale = false;

  async function load() {
    isStale = true;
    if (isLoading) return;
    isLoading = true;
    try {
      while (isStale) {
        isStale = false;
        fill(figures, drawn(await get("figures"), about));
      }
    } finally {
      isLoading = false;
    }
  }

  const element = h("aside.panel", h("h2", "Measure the model"),
    h("p.minor", "A random sample, which never teaches. The choices are in alphabetical order, so as not to lead you. " +
      "Try not to skip: the hard ones count too. Stop when the intervals are narrow enough."),
    tally, figures, savedIn(about, "measuring"));
  function show(queue, unskip) {
    fill(tally, counts(queue, unskip, `, of up to ${number(queue.answered + queue.skipped + queue.left)}`));
    load();
  }

  return {element, show};
}

function drawn(figures, about) {
  const {accuracy: measured, shares} = figures, waiting = figures.answered - figures.counted;
  const most = Math.max(...shares.map(row => row.high));
  const rows = figures.counted ? shares.map(row => [
    h("bdi", {style: {paddingInlineStart: `${row.indent}em`}}, row.title),
    row.share === null ? "withheld" : percent(row.share, 1),
    row.share !== null && [interval(row, most), h("span.minor", `${(100 * row.low).toFixed(1)}–${percent(row.high, 1)}`)],
  ]) : [];
  return [
    measured && accuracy(measured, about.multi),
    measured && measured.exact.total < figures.counted && h("p.minor",
      `Accuracy leaves out ${counted(figures.counted - measured.exact.total, "document")} that taught the model earlier.`),
    outdated(figures.outdated),
    !measured && !figures.outdated && figures.counted > 0 && h("p.warning",
      "The model has learnt from this sample, so it cannot show accuracy. Start again with another --seed and --work."),
    waiting > 0 && h("p.warning", `${counted(waiting, "answer")} in the file cannot count yet: ` +
      "a sample is random only up to its first unseen document."),
    rows.length > 0 && table(["Topic", "Share", "95% interval"], rows),
    rows.length > 0 && rows.length < figures.topics && h("p.minor",
      `These are the largest of ${number(figures.topics)} topics. `, h("code", "count --checked"), " gives them all."),
    measured && h("p.minor.publish", "To publish these figures: ", h("code", figures.command)),
  ];
}
