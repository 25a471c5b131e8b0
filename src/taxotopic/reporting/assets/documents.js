// The documents behind a figure: listing, sorting and searching them.

const MORE_ROWS = 50;
const NO_TOPIC = -1;
let unpacked = null; // The overview needs no document, so they are read on first use.

function allDocuments() {
  if (unpacked) return unpacked;
  const { values, rows } = JSON.parse(byId("listing").textContent);
  const groupOf = new Map(namedGroups.map((group) => [data.groups[group].value, group]));
  const dates = new Map([[null, null]]);
  unpacked = rows.map(([id, day, place, headline, ...tags]) => {
    if (!dates.has(day)) dates.set(day, new Date(day * 864e5).toISOString().slice(0, 10));
    return { id, date: dates.get(day), value: values[place], group: groupOf.get(values[place]), headline, tags };
  });
  return unpacked;
}

/** Those that the page holds of a topic, of `NO_TOPIC`, or without one of any. `span` is a first and last date. */
function documentsOf(topic, group, span) {
  const hasTopic = ({ tags }) => topic === undefined || (topic === NO_TOPIC ? !tags.length : tags.some(([own]) => isWithin(own, topic)));
  const isInSpan = ({ date }) => !span || (date !== null && span[0] <= date && date <= span[1]);
  return allDocuments().filter((entry) => (group === ALL || entry.group === group) && isInSpan(entry) && hasTopic(entry));
}

const tagFor = ({ tags }, topic) => tags.find(([own]) => topic === undefined || isWithin(own, topic)) ?? [];

function sorted(documents, topic, order) {
  const key = (entry) => (/sure/.test(order) ? (tagFor(entry, topic)[1] ?? 0) : Date.parse(entry.date) || 0);
  const sign = order === "surest" || order === "newest" ? -1 : 1;
  return documents.map((entry) => [sign * key(entry), entry]).sort((one, other) => one[0] - other[0]).map(([, entry]) => entry);
}

function documentRow(entry, topic) {
  const [, , evidence] = tagFor(entry, topic);
  const day = entry.date && `${+entry.date.slice(8)} ${MONTHS[entry.date.slice(5, 7) - 1]} ${entry.date.slice(0, 4)}`;
  const tags = entry.tags.map(([own, score]) => html("span", {}, own === topic ? "score" : linkTo(own), ` ${score.toFixed(2)}`));
  const facts = [day, entry.value !== null && html("bdi", {}, entry.value), ...(tags.length ? tags : ["no topic"])];
  facts.push(evidence && html("span", {}, "for “", html("bdi", {}, evidence), "”"), html("span", {}, "id ", html("bdi", {}, entry.id)));
  return html(
    "li",
    {},
    html("p", { class: "passage", dir: "auto" }, entry.headline || "(No text)"),
    html("p", { class: "minor" }, facts.filter(Boolean).map((fact, number) => [number > 0 && " · ", fact])),
  );
}

/** Says so if the page holds fewer documents than there are. */
const shortfall = (held, total) =>
  held < total &&
  html(
    "p",
    { class: "note shortfall" },
    `To stay small, this file holds ${held ? `a sample of ${count(held)}` : "none"} of these ${counted(total, "document")}, `,
    `and leaves out ${count(total - held)}. Whoever made it can list them all with taxotopic classify.`,
  );

/** The `first` few documents, with buttons for more and for a file, which `name` describes. */
function documentList(documents, topic, first, name) {
  const list = html("ol", { class: "documents listed" });
  const shown = html("span", { class: "minor" });
  const more = button("Show more", () => show(MORE_ROWS));
  function show(rows) {
    list.append(...documents.slice(list.children.length, list.children.length + rows).map((entry) => documentRow(entry, topic)));
    more.hidden = shown.hidden = list.children.length === documents.length;
    shown.textContent = `Showing the first ${count(list.children.length)}`;
  }
  show(first);
  const save = button(documents.length > 1 ? `Download these ${count(documents.length)} (CSV)` : "Download it (CSV)", () => saveDocuments(name, documents));
  return documents.length > 0 && [list, html("p", { class: "actions" }, more, save, shown)];
}

/** A link that leads down to the view's list, after `prepare` has set it to the right documents. */
function linkToList(href, prepare, text) {
  function follow(event) {
    event.preventDefault();
    prepare();
    byId("listed").scrollIntoView();
  }
  return html("a", { href, onclick: follow }, text);
}

const groupOptions = () => namedGroups.map((group) => [group, data.groups[group].name]);
const groupChange = (group) => ({ group: +group > ALL ? data.groups[group].name : null, each: null });

/** All documents of the view's topic, or without one of the report. */
function documentsSection(title, view) {
  const [topic, { group }] = [view.isUntagged ? NO_TOPIC : view.topic, view];
  const held = documentsOf(topic, group);
  const total = topic === undefined ? data.groups[group].total : topic === NO_TOPIC ? data.groups[group].untagged : sizeOf(topic, group);
  const orders = [["surest", "Surest first"], ["least sure", "Least sure first"]];
  if (held.some((entry) => entry.date)) orders.unshift(["newest", "Newest first"], ["oldest", "Oldest first"]);
  const order = choice({ "aria-label": "Order" }, orders, orders[0][0], show);
  const find = html("input", { type: "search", placeholder: "Find in the headlines", "aria-label": "Find in the headlines", value: view.query, oninput: show });
  const [status, results] = [html("p", { class: "note", role: "status" }), html("div")];

  function show() {
    const query = find.value.trim();
    const found = query ? findDocuments(held, query) : held;
    const name = [topic === NO_TOPIC ? "no topic" : data.titles[topic], data.groups[group].name, query, held.length < total ? "sample of documents" : "documents"];
    const within = group !== ALL && [" in ", html("bdi", {}, data.groups[group].name)];
    refill(status, counted(total, "document"), topic === NO_TOPIC && " with no topic", within, ".", query && ` ${counted(found.length, "headline")} found.`);
    refill(results, documentList(sorted(found, topic, order.value), topic, view.topic === undefined ? MORE_ROWS : 10, name));
  }

  show();
  const kinds = [["", "With or without a topic"], ["none", "With no topic"]];
  const controls = [
    find,
    view.topic === undefined && data.groups[ALL].untagged > 0 &&
      choice({ id: "kind", "aria-label": "Which documents" }, kinds, view.isUntagged ? "none" : "", (kind) => change({ untagged: kind ? "" : null, find: find.value || null })),
    data.by && choice({ id: "listed-group", "aria-label": `Documents’ ${data.by}` }, [[ALL, `Any ${data.by}`], ...groupOptions()], group, (chosen) => change({ ...groupChange(chosen), find: find.value || null })),
    order,
  ];
  return html("section", { id: "listed" }, heading(title, controls), status, shortfall(held.length, total), results);
}
