// The address says what is shown, so Back works and a link can be handed on. It names topics by their ids,
// which outlast a refit: #topic=ID&with=ID&every=month&period=2024-02-01&group=NAME.

const address = () => new URLSearchParams(location.hash.slice(1));
let chosenEvery = null; // The length of a period stays as the reader set it, from topic to topic.

function currentView() {
  const given = address();
  const topic = topicById.get(given.get("topic"));
  const others = given.getAll("with").map((id) => topicById.get(id));
  const group = namedGroups.find((named) => data.groups[named].name === given.get("group")) ?? ALL;
  chosenEvery = given.get("every") ?? chosenEvery;
  return {
    name: given.has("topic") ? "profile" : (["documents", "topics"].find((name) => given.has(name)) ?? "overview"),
    topic,
    others: [...new Set(others)].filter((other) => other !== undefined && other !== topic).slice(0, MOST_LINES - 1),
    group,
    isSplit: given.has("each") && namedGroups.length > 0,
    scale: data.scales?.find((scale) => scale.every === chosenEvery) ?? data.scales?.[data.readable],
    period: given.get("period"),
    isUntagged: given.has("untagged"),
    query: given.get("find") ?? "",
  };
}

/** Changes parts of the address, with no new step for Back. A part is a value, a list of them, or null. */
function note(changes) {
  const given = address();
  for (const [name, values] of Object.entries({ every: data.scales && given.has("topic") ? chosenEvery : null, ...changes })) {
    given.delete(name);
    for (const value of [values ?? []].flat()) given.append(name, value);
  }
  history.replaceState(null, "", `#${given}`.replace(/=(?=&|$)/g, ""));
}

/** The same, and shows the result where the reader is. */
function change(changes) {
  const [focused, top] = [document.activeElement.id, scrollY];
  note(changes);
  render();
  scrollTo(0, top);
  byId(focused)?.focus({ preventScroll: true });
}
