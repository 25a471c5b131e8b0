// One topic: its size, words, warning, trend, subtopics and typical documents.

const SHOWN_DOCUMENTS = 5;
const SHOWN_SUBTOPICS = 12;

const marked = (pieces) => pieces.map((piece, number) => (number % 2 ? html("mark", {}, piece) : piece));

function summaryOf(topic) {
  const size = data.sizes[topic];
  if (!size) return "No document has this topic.";
  const sentences = [html("b", {}, counted(size, "document")), `, ${percent(size / data.read)} of all.`];
  if (data.bursts?.[topic]) {
    const [[, peak, , usual], scale] = [data.bursts[topic], data.scales[data.readable]];
    const share = percent(pointsOf(topic, scale)[peak].share);
    sentences.push(` Usually ${usual ? percent(usual) : "absent"}, it reached ${share} (${scale.labels[peak]}).`);
  }
  return sentences;
}

function profileHeader(topic) {
  const trail = [html("a", { href: "#overview" }, "Overview"), ...ancestorsOf(topic).map(linkTo)];
  const [[description], warning] = [data.descriptions[topic], warningOf(topic)];
  return html(
    "header",
    {},
    html("p", { class: "eyebrow" }, trail.map((link) => [link, " › "])),
    html("h1", { tabindex: -1, dir: "auto" }, data.titles[topic]),
    html("p", { class: "lead" }, summaryOf(topic)),
    description && html("p", { class: "note" }, "Described as: ", html("bdi", {}, description)),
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
      html("span", { class: "figure minor" }, count(data.sizes[child])),
      html("div", { class: "bar" }, html("i", { style: `width: ${(100 * data.sizes[child]) / (data.sizes[topic] || 1)}%` })),
    ),
  );
  const rest = children.length - rows.length;
  return html(
    "section",
    {},
    html("h2", {}, "Subtopics"),
    html("ul", { class: "subtopics" }, rows),
    rest > 0 && html("p", { class: "note" }, `The list of all topics has ${count(rest)} more.`),
  );
}

function documentsSection(topic, typical) {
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
    html("ol", { class: "documents" }, rows),
  );
}

function showProfile(topic) {
  const typical = typicalOf(topic, SHOWN_DOCUMENTS);
  refill(
    byId("profile"),
    profileHeader(topic),
    data.sizes[topic] > 0 && data.curves?.[topic].length > 0 && trendSection(topic),
    childrenOf(topic).length > 0 && subtopicsSection(topic),
    typical.length > 0 && documentsSection(topic, typical),
  );
}
