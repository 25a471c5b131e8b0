// The tree of topics and its search. Only the rows that can be seen exist, so a large tree stays quick.

const OPEN_ROWS = 60; // A tree with no more topics than this starts open.
const MOST_MATCHES = 200;

const tree = { list: byId("tree"), open: new Set(), current: null };
const branches = largestFirst.filter((topic) => childrenOf(topic).length);

function treeRow(topic, depth, isOpen, aside) {
  const [size, warning] = [sizeOf(topic), warningOf(topic)];
  return html(
    "li",
    {
      role: "treeitem",
      tabindex: -1,
      style: `--depth: ${depth}`,
      class: size ? null : "faint",
      "data-topic": topic,
      "aria-level": depth + 1,
      "aria-expanded": isOpen,
      "aria-selected": topic === tree.current,
    },
    html("span", { class: "twist" }),
    html("span", { class: "name" }, html("bdi", {}, data.titles[topic]), aside && html("bdi", { class: "minor" }, aside)),
    warning && size > 0 && html("span", { class: "flag", role: "img", title: warning, "aria-label": warning }, "⚠\ufe0e"),
    html("span", { class: "figure minor" }, count(size)),
  );
}

function rowsBelow(parent, depth) {
  return childrenOf(parent).flatMap((topic) => {
    const isOpen = childrenOf(topic).length ? tree.open.has(topic) : null;
    return [treeRow(topic, depth, isOpen), ...(isOpen ? rowsBelow(topic, depth + 1) : [])];
  });
}

const rowOf = (topic) => tree.list.querySelector(`[data-topic="${topic}"]`);

function drawTree() {
  const query = byId("search").value.trim();
  const matches = query ? findTopics(query) : null;
  const rows = matches?.slice(0, MOST_MATCHES).map(([topic, aside]) => treeRow(topic, 0, null, aside)) ?? rowsBelow(-1, 0);
  refill(tree.list, rows);
  const shown = matches?.length > MOST_MATCHES ? `The first ${MOST_MATCHES} of ` : "";
  byId("found").textContent = matches ? `${shown}${counted(matches.length, "topic")} found` : counted(data.titles.length, "topic");
  byId("in-documents").hidden = !query;
  byId("in-documents").href = `#documents&find=${encodeURIComponent(query)}`;
  byId("fold").hidden = Boolean(matches) || !branches.length;
  byId("fold").textContent = tree.open.size ? "Collapse all" : "Expand all";
  (rowOf(tree.current) ?? rows[0])?.setAttribute("tabindex", 0);
}

function focusRow(row) {
  if (!row) return;
  tree.list.querySelector('[tabindex="0"]').tabIndex = -1;
  row.tabIndex = 0;
  row.focus();
}

function toggle(topic) {
  if (!tree.open.delete(topic)) tree.open.add(topic);
  drawTree();
  focusRow(rowOf(topic));
}

/** Marks the topic that is shown, or none, and opens the way to it. */
function selectInTree(topic) {
  const hadFocus = tree.list.contains(document.activeElement);
  const closed = topic === null ? [] : ancestorsOf(topic).filter((ancestor) => !tree.open.has(ancestor));
  closed.forEach((ancestor) => tree.open.add(ancestor));
  if (closed.length) drawTree();
  rowOf(tree.current)?.setAttribute("aria-selected", false);
  tree.current = topic;
  const row = rowOf(topic);
  if (!row) return;
  row.setAttribute("aria-selected", true);
  row.scrollIntoView({ block: "nearest" });
  if (hadFocus) focusRow(row);
}

function onTreeKey(event) {
  const row = event.target;
  const [topic, isOpen] = [Number(row.dataset.topic), row.getAttribute("aria-expanded")];
  const action = {
    ArrowDown: () => focusRow(row.nextSibling),
    ArrowUp: () => (row.previousSibling ? focusRow(row.previousSibling) : byId("search").focus()),
    ArrowRight: () => (isOpen === "false" ? toggle(topic) : isOpen && focusRow(row.nextSibling)),
    ArrowLeft: () => (isOpen === "true" ? toggle(topic) : focusRow(rowOf(data.parents[topic]))),
    Home: () => focusRow(tree.list.firstChild),
    End: () => focusRow(tree.list.lastChild),
    Enter: () => row.click(),
    " ": () => row.click(),
  }[event.key];
  if (!action || event.altKey || event.metaKey) return;
  event.preventDefault();
  action();
}

function startTree() {
  if (data.titles.length <= OPEN_ROWS) tree.open = new Set(branches);
  tree.list.onkeydown = onTreeKey;
  tree.list.onclick = ({ target }) => {
    const row = target.closest("li");
    if (!row) return;
    const topic = Number(row.dataset.topic);
    if (target.matches("[aria-expanded] > .twist")) toggle(topic);
    else location.hash = addressOf(topic);
  };
  byId("fold").onclick = () => {
    tree.open = new Set(tree.open.size ? [] : branches);
    drawTree();
  };
  byId("search").oninput = drawTree;
  byId("search").onkeydown = (event) => {
    if (event.key === "Enter" && !event.isComposing) (tree.list.firstChild ?? byId("in-documents")).click();
    if (event.key !== "ArrowDown") return;
    event.preventDefault();
    focusRow(tree.list.firstChild);
  };
  drawTree();
}
