// The data that packing.py wrote. A topic is its position in these lists; -1 is the root above them all.

const data = JSON.parse(byId("data").textContent);

// A group is a position in `data.groups`. The first is all documents, and the others are those of `--by`.
const ALL = 0;
const namedGroups = [...data.groups.keys()].slice(1);
const sizeOf = (topic, group = ALL) => data.groups[group].sizes[topic];

/** `[share, low, high]` as `count` gives them. There is an interval only if a sample was checked. */
const shareOf = (topic, group = ALL) =>
  data.groups[group].shares?.[topic] ?? [+(sizeOf(topic, group) / data.groups[group].total).toFixed(6), null, null];

const largestFirst = [...data.titles.keys()].sort((one, other) => sizeOf(other) - sizeOf(one));
const families = Array.from({ length: data.titles.length + 1 }, () => []);
const childrenOf = (topic) => families[topic + 1];
for (const topic of largestFirst) childrenOf(data.parents[topic]).push(topic);

function ancestorsOf(topic) {
  const parent = data.parents[topic];
  return parent < 0 ? [] : [...ancestorsOf(parent), parent];
}

const pathOf = (topic) => [...ancestorsOf(topic), topic].map((step) => data.titles[step]).join(" > ");
const warningOf = (topic) => data.warnings[data.warningOf[topic]] ?? "";
const isWithin = (topic, top) => topic === top || (topic >= 0 && isWithin(data.parents[topic], top));
const topicById = new Map(data.ids.map((id, topic) => [id, topic]));
const addressOf = (topic) => `#topic=${encodeURIComponent(data.ids[topic])}`;
const linkTo = (topic) => html("a", { href: addressOf(topic) }, html("bdi", {}, data.titles[topic]));

/** The topic's best documents as `[topic, excerpt]`: its own and its subtopics' in turn, largest first. */
function typicalOf(topic, most) {
  const below = childrenOf(topic).filter((child) => sizeOf(child));
  const ownSize = below.reduce((rest, child) => rest - sizeOf(child), sizeOf(topic));
  const sources = below.slice(0, most).map((child) => typicalOf(child, most));
  const larger = below.filter((child) => sizeOf(child) > ownSize);
  sources.splice(larger.length, 0, data.typical[topic].map((excerpt) => [topic, excerpt]));
  const turns = Array.from({ length: most }, (_, turn) => sources.map((source) => source[turn]));
  return turns.flat().filter(Boolean).slice(0, most);
}
