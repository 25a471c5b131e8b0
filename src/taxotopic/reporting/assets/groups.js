// One topic in each group of `--by`, side by side.

const SPARK_PERIODS = 40;

function groupsSection({ topic }) {
  const scale = data.scales?.slice(data.readable).find((some) => some.periods.length <= SPARK_PERIODS) ?? data.scales?.at(-1);
  const curves = scale && namedGroups.map((group) => pointsOf(topic, scale, group));
  const highest = curves && curves.flat().reduce((most, point) => (point.thin ? most : Math.max(most, point.share)), 1e-9);
  const tagged = (group) => sizeOf(topic, group) / data.groups[group].total;
  const widest = Math.max(...namedGroups.map(tagged), 1e-9);
  const rows = namedGroups.map((group, number) => {
    const [{ name, total, differences }, [share, low, high]] = [data.groups[group], shareOf(topic, group)];
    const [size, link] = [`${count(sizeOf(topic, group))} of ${count(total)}`, `${addressOf(topic)}&group=${encodeURIComponent(name)}`];
    return html(
      "li",
      { class: "card" },
      html("h3", { dir: "auto" }, name),
      html(
        "p",
        {},
        html("b", {}, percent(tagged(group))),
        topic in differences && html("span", { class: differences[topic] > 0 ? "higher" : "lower" }, differences[topic] > 0 ? "▲ higher" : "▼ lower"),
      ),
      html("div", { class: "bar" }, html("i", { style: `width: ${(100 * tagged(group)) / widest}%` })),
      html("p", { class: "minor" }, linkToList(link, () => change(groupChange(group)), `${size} documents`)),
      low !== null && html("p", { class: "minor" }, `Corrected estimate: ${percent(share)} (${range(low, high)})`),
      curves && sparkline(curves[number], highest),
    );
  });
  return html(
    "section",
    { id: "by-group" },
    html("h2", {}, "By ", html("bdi", {}, data.by)),
    html(
      "p",
      { class: "note" },
      "The topic’s share of each one’s documents. An arrow marks a share that differs from the others by more than chance. ",
      curves && `The lines are estimates by ${scale.every}, all from 0 to ${percent(highest)}. `,
      data.groupsLeftOut > 0 && `Left out: ${counted(data.groupsLeftOut, "smaller group")}.`,
    ),
    html("ul", { class: "groups" }, rows),
  );
}
