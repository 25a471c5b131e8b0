// One topic: its size, words, warning, trend, groups, subtopics and documents.

const SHOWN_DOCUMENTS = 5;
const SHOWN_SUBTOPICS = 12;

const marked = (pieces) => pieces.map((piece, number) => (number % 2 ? html("mark", {}, piece) : piece));

function summaryOf(topic) {
  const [size, [share, low, high]] = [sizeOf(topic), shareOf(topic)];
  const sentences = size
    ? [linkToList(addressOf(topic), () => change({ group: null, find: null }), counted(size, "document")), `, ${percent(size / data.groups[ALL].total)} of all.`]
    : ["No document has this topic."];
  if (low !== null) sentences.push(` Corrected by the checked sample, its share is an estimated ${percent(share)} (${range(low, high)}).`);
  if (size && data.bursts?.[topic]) {
    const [, peak, , share, usual] = data.bursts[topic];
    const reached = `${percent(share)} (${data.scales[data.readable].labels[peak]})`;
    sentences.push(` ${data.checks ? "By its tags it peaked at" : "It peaked at an estimated"} ${reached}, and is usually ${usual ? percent(usual) : "absent"}.`);
  }
  return sentences;
}

function trustIn(topic) {
  if (!data.checks?.length) return "The accuracy of these tags was not measured.";
  const [tagged, right, belonging] = data.checks[topic];
  return [
    tagged ? `In the checked sample, the tag was right ${count(right)} of ${counted(tagged, "time")}.` : "The checked sample has no document with this tag.",
    belonging > right && ` It was missing ${counted(belonging - right, "time")}.`,
  ];
}

/** The way back, which also names the report on a printed page. */
const trailOf = (topics) =>
  html("p", { class: "eyebrow" }, [html("a", { href: "#overview" }, html("bdi", {}, data.title)), ...topics.map(linkTo)].map((link) => [link, " › "]));

function profileHeader(topic) {
  const [[description], warning] = [data.descriptions[topic], warningOf(topic)];
  return html(
    "header",
    {},
    trailOf(ancestorsOf(topic)),
    html("h1", { tabindex: -1, dir: "auto" }, data.titles[topic]),
    html("p", { class: "lead" }, summaryOf(topic)),
    description && html("p", { class: "note" }, "Described as: ", html("bdi", {}, description)),
    data.hasTaxonomy && (sizeOf(topic) > 0 || data.checks) && html("p", { class: "note trust" }, trustIn(topic)),
    warning && html("p", { class: "warning flag" }, capitalised(warning)),
    fill(chips(data.words[topic]), { "aria-label": "The topic's words" }, []),
  );
}

function subtopicsSection(topic) {
  const children = childrenOf(topic);
  const rows = children.slice(0, SHOWN_SUBTOPICS).map((child) =>
    html(
      "li",
      {},
      linkTo(child),
      html("span", { class: "figure minor" }, count(sizeOf(child))),
      html("div", { class: "bar" }, html("i", { style: `width: ${(100 * sizeOf(child)) / (sizeOf(topic) || 1)}%` })),
    ),
  );
  const rest = children.length - rows.length;
  return html(
    "section",
    {},
    html("h2", {}, "Subtopics"),
    html("ul", { class: "subtopics" }, rows),
    data.multi && html("p", { class: "note" }, "A document may have several of these, and counts once above."),
    rest > 0 && html("p", { class: "note" }, `The list of all topics has ${count(rest)} more.`),
  );
}

function typicalSection(topic, typical) {
  const rows = typical.map(([owner, [id, date, headline, passage]]) =>
    html(
      "li",
      {},
      headline.length > 0 && html("h3", { dir: "auto" }, marked(headline)),
      passage.length > 0 && html("p", { class: "passage", dir: "auto" }, marked(passage)),
      html("p", { class: "minor" }, owner !== topic && [linkTo(owner), " · "], date && `${date} · `, "id ", html("bdi", {}, id)),
    ),
  );
  const meaning = data.hasTaxonomy ? "the evidence for the tag" : "among the topic’s commonest";
  return html(
    "section",
    {},
    html("h2", {}, "Typical documents"),
    html("p", { class: "note" }, html("mark", {}, "Marked words"), ` are ${meaning}.`),
    html("ol", { class: "documents typical" }, rows),
  );
}

function profileOf(view) {
  const { topic } = view;
  const [typical, size] = [typicalOf(topic, SHOWN_DOCUMENTS), sizeOf(topic)];
  return [
    profileHeader(topic),
    size > 0 && data.scales && trendSection(view),
    size > 0 && data.by && groupsSection(view),
    childrenOf(topic).length > 0 && subtopicsSection(topic),
    typical.length > 0 && typicalSection(topic, typical),
    size > 0 && documentsSection(html("h2", {}, "Its documents"), view),
  ];
}
