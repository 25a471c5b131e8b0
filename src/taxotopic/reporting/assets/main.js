// Starting the page, and showing what its address names.

const scrolled = new Map(); // How far down each view was, for the reader's return.
const focusHeading = () => document.querySelector("article:not([hidden]) h1").focus({ preventScroll: true });

function contentOf(view) {
  if (view.name === "documents") return [trailOf([]), documentsSection(html("h1", { tabindex: -1 }, "Documents"), view)];
  if (view.topic !== undefined) return profileOf(view);
  const id = html("bdi", {}, address().get("topic"));
  return [
    trailOf([]),
    html("h1", { tabindex: -1 }, "No such topic"),
    html("p", { class: "lead" }, "This report has no topic “", id, "”. It may have been renamed or removed since the link was made."),
  ];
}

function render() {
  const view = currentView();
  const isOpening = view.name === "overview" || view.name === "topics";
  document.body.dataset.view = view.name;
  [byId("opening").hidden, byId("profile").hidden] = [!isOpening, isOpening];
  refill(byId("profile"), isOpening ? [] : contentOf(view));
  document.title = isOpening ? data.title : `${byId("profile").querySelector("h1").textContent} · ${data.title}`;
  return view;
}

function showAddress(event) {
  const view = render();
  selectInTree(view.name === "topics" ? tree.current : (view.topic ?? null));
  scrollTo(0, scrolled.get(view.name) ?? 0);
  const isInTree = byId("finder").offsetParent && byId("finder").contains(document.activeElement);
  if (event && !isInTree) focusHeading();
}

// The browser must not jump to the elements that these addresses name on a page without scripts.
for (const row of document.querySelectorAll("#static [id]")) row.removeAttribute("id");
history.scrollRestoration = "manual";
addEventListener("hashchange", showAddress);
addEventListener("scroll", () => {
  const { view } = document.body.dataset;
  if (location.hash.slice(1).replace(/^$/, "overview") === view) scrolled.set(view, scrollY);
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input")) return;
  event.preventDefault();
  byId("search").select();
});
byId("skip").onclick = focusHeading;
byId("to-trust")?.addEventListener("click", (event) => {
  event.preventDefault();
  byId("trust").scrollIntoView();
});
for (const save of document.querySelectorAll("[data-save]")) {
  const groups = "groups" in save.dataset ? namedGroups : [ALL];
  const tracked = () => [...data.titles.keys()].filter((topic) => data.groups[ALL].curves[topic].length);
  save.onclick = {
    topics: () => saveTopics(groups),
    trends: () => saveTrends([groups[0] !== ALL && `each ${data.by}`], tracked(), groups, data.scales[0]),
    documents: () => saveDocuments([allDocuments().length < data.groups[ALL].total ? "sample of documents" : "documents"], allDocuments()),
  }[save.dataset.save];
}

document.documentElement.classList.add("scripted");
startTree();
showAddress();
