// A topic's chart with its controls, and the documents of the period that is chosen in it.

const PERIOD_DOCUMENTS = 4;
const SUGGESTIONS = 8;

/** The period to open with: the one whose share is most surely high. */
const highPoint = (points) => points.reduce((best, point) => (point.total && (!best.total || point.low > best.low) ? point : best)).place;

/** The chart's lines: the view's topics in its group, or its own topic in each group. */
function linesOf({ topic, others, group, isSplit, scale }) {
  const pairs = isSplit ? namedGroups.slice(0, MOST_LINES).map((each) => [topic, each]) : [topic, ...others].map((each) => [each, group]);
  return pairs.map(([topic, group]) => ({ topic, group, name: isSplit ? data.groups[group].name : data.titles[topic], points: pointsOf(topic, scale, group) }));
}

function periodFigures(lines, place) {
  const rows = lines.map(({ name, points }, number) => {
    const { documents, total, share, low, high, thin } = points[place];
    return html(
      "li",
      {},
      lines.length > 1 && html("span", { class: "name" }, swatch(number), html("bdi", {}, name)),
      html("span", {}, html("b", {}, count(documents)), ` of ${counted(total, "document")}`),
      total > 0 && html("span", { class: "minor" }, `Estimated share ${percent(share)} (${range(low, high)})`, thin ? ". Too few to say much" : !documents && share > 0 && ", which allows for tags that were missed"),
    );
  });
  return html("ul", { class: lines.length > 1 ? "figures several" : "figures" }, rows);
}

function periodStory({ topic, group, scale }, place) {
  const { rising, words } = group === ALL ? wordsOf(topic, scale, place) : { rising: [], words: [] };
  const usual = words.filter((word) => !rising.includes(word));
  const documents = sorted(documentsOf(topic, group, [scale.periods[place], scale.ends[place]]), topic, "surest");
  const total = summed(data.groups[group].counts[topic], scale)[place];
  const name = [data.titles[topic], data.groups[group].name, scale.labels[place], documents.length < total ? "sample of documents" : "documents"];
  return [
    html(
      "div",
      {},
      html("h4", {}, total ? "Tagged " : "No document is tagged ", html("bdi", {}, data.titles[topic]), total > 1 && ", surest first"),
      shortfall(documents.length, total),
      documentList(documents, topic, PERIOD_DOCUMENTS, name),
    ),
    total > 0 && rising.length + usual.length > 0 && html(
      "div",
      {},
      rising.length > 0 && [html("h4", {}, "Rising words"), chips(rising, "rising")],
      usual.length > 0 && [html("h4", {}, rising.length ? "Other words of the period" : "Words of the period"), chips(usual)],
    ),
  ];
}

function legendFor(lines, burst) {
  const points = lines.flatMap((line) => line.points).filter((point) => point.total);
  const faults = [points.some((point) => point.partial) && "partial period", points.some((point) => point.thin) && "few documents"].filter(Boolean);
  return html(
    "ul",
    { class: "legend minor" },
    lines.length <= 2 && html("li", {}, "95% interval"),
    burst && html("li", { class: "burst" }, "Main burst"),
    faults.length > 0 && html("li", { class: "unsure" }, capitalised(faults.join(" or "))),
    html("li", { class: "hint live" }, "Choose a period in the chart for its documents"),
  );
}

/** The names of the lines, and a search for one more topic. */
function comparison({ topic, others, isSplit }, lines) {
  const compare = (topics) => change({ with: topics.map((other) => data.ids[other]), each: null });
  const names = lines.map((line, number) => {
    const remove = button("×", () => compare(others.filter((other) => other !== line.topic)), { class: "plain", "aria-label": `Remove ${line.name}` });
    return html("li", {}, swatch(number), html("bdi", {}, line.name), !isSplit && number > 0 && remove);
  });
  const isNew = (other) => other !== topic && !others.includes(other) && sizeOf(other) > 0;
  const suggestions = html("p", { class: "actions suggestions" });
  const find = html("input", { id: "compare", type: "search", placeholder: "Compare with a topic", "aria-label": "Compare with a topic", autocomplete: "off" });
  find.oninput = find.onfocus = () => {
    const query = find.value.trim();
    const near = query ? findTopics(query).map(([other]) => other) : [...childrenOf(topic), ...childrenOf(data.parents[topic])];
    const offered = near.filter(isNew).slice(0, SUGGESTIONS);
    refill(suggestions, offered.map((other) => button(html("bdi", {}, data.titles[other]), () => compare([...others, other]), { title: pathOf(other) })));
    if (!offered.length && query) refill(suggestions, html("span", { class: "minor" }, "No other topic with documents was found."));
  };
  find.onkeydown = (event) => {
    if (event.key === "Enter" && !event.isComposing) suggestions.querySelector("button")?.click();
  };
  const rest = isSplit && namedGroups.length > lines.length && html("li", { class: "minor" }, `the ${MOST_LINES} largest`);
  return [html("ul", { class: "names" }, lines.length > 1 && names, rest, others.length < MOST_LINES - 1 && html("li", { class: "live" }, find)), suggestions];
}

function trendControls(view, lines) {
  const { topic, others, group, isSplit, scale } = view;
  const lengths = data.scales.map(({ every }, number) =>
    button(capitalised(every), () => change({ every }), { id: `every-${number}`, "aria-pressed": every === scale.every }),
  );
  const options = [[ALL, "All documents"], ["each", `A line for each ${data.by}`], ...groupOptions()];
  const regroup = (chosen) => change(chosen === "each" ? { each: "", group: null, with: null } : groupChange(chosen));
  const name = [data.titles[topic], isSplit ? `each ${data.by}` : others.length > 0 && `and ${others.length} more`, data.groups[group].name];
  const save = () => saveTrends(name, [...new Set(lines.map((line) => line.topic))], isSplit ? namedGroups : [group], scale);
  return [
    data.by && choice({ id: "charted-group", "aria-label": `Chart’s ${data.by}` }, options, isSplit ? "each" : group, regroup),
    lengths.length > 1 && html("span", { class: "actions" }, lengths),
    button("CSV", save, { "aria-label": "Download this trend as CSV" }),
  ];
}

function trendSection(view) {
  const { topic, group, scale } = view;
  const lines = linesOf(view);
  const burst = lines.length === 1 && group === ALL ? burstOn(topic, scale) : null;
  const places = [...scale.periods.keys()].filter((place) => scale.totals[ALL][place]);
  const frame = html("div", { class: "chart", role: "slider", tabindex: 0, "aria-label": "Period", "aria-valuemin": 0, "aria-valuemax": scale.periods.length - 1 });
  const [title, facts, story] = [html("h3"), html("div", { "aria-live": "polite" }), html("div", { class: "story-of-period" })];
  let chosen, chart;

  function choose(place) {
    chosen = place;
    chart?.choose(place);
    fill(frame, { "aria-valuenow": place, "aria-valuetext": scale.labels[place] }, []);
    refill(title, capitalised(scale.labels[place]), scale.partial.includes(place) && html("span", { class: "flag" }, " (partial)"));
    refill(facts, periodFigures(lines, place));
    refill(story, periodStory(view, place));
  }

  /** Moves by this many periods that have documents. */
  const step = (periods) => choose(places[Math.max(Math.min(places.indexOf(chosen) + periods, places.length - 1), 0)]);
  const steps = { ArrowLeft: -1, ArrowRight: 1, PageDown: -10, PageUp: 10, Home: -Infinity, End: Infinity };
  // Not on each step of a held key: browsers limit how often the address may change.
  const notePeriod = () => note({ period: scale.periods[chosen] });
  frame.onclick = (event) => (choose(chart.nearest(event, places)), notePeriod());
  frame.onpointermove = (event) => event.pointerType === "mouse" && chart?.hover(chart.nearest(event, places));
  frame.onpointerleave = () => chart?.hover(null);
  frame.onkeyup = (event) => steps[event.key] && notePeriod();
  frame.onkeydown = (event) => {
    if (!steps[event.key] || event.altKey || event.metaKey) return;
    event.preventDefault();
    step(steps[event.key]);
  };
  new ResizeObserver(() => {
    if (!frame.clientWidth) return;
    chart = drawChart(frame, scale, lines, burst);
    chart.choose(chosen);
  }).observe(frame);

  const named = places.find((place) => scale.periods[place] <= view.period && view.period <= scale.ends[place]);
  const peak = burst && scale === data.scales[data.readable] ? data.bursts[topic][1] : undefined;
  choose(named ?? peak ?? highPoint(pointsOf(topic, scale, group).filter((point) => places.includes(point.place))));
  if (chosenEvery) note({});

  const steppers = [[-1, "Earlier period", "←"], [1, "Later period", "→"]].map(([periods, label, arrow]) =>
    button(arrow, () => (step(periods), notePeriod()), { "aria-label": label }),
  );
  const within = group !== ALL && [" in ", html("bdi", {}, data.groups[group].name)];
  return html(
    "section",
    { id: "trend" },
    heading(html("h2", {}, `${data.checks ? "Corrected estimate of its" : "Estimated"} share by ${scale.every}`, within), trendControls(view, lines)),
    html("div", { class: "card" }, comparison(view, lines), frame, legendFor(lines, burst), html("div", { class: "period" }, heading(title, steppers), facts, story)),
  );
}
