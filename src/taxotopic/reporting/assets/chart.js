// Shares over time, drawn for the width that they have.

const MARGIN = { top: 14, right: 12, bottom: 26, left: 46 };
const MOST_LINES = 8; // As many as there are colours.
const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");

/** Round shares from zero to the highest that matters. A period with few documents may lie above them. */
function shareTicks(points) {
  const highest = (key) => points.reduce((most, point) => (point.thin ? most : Math.max(most, point[key])), 0);
  const reach = Math.min(Math.max(Math.min(highest("high"), 1.2 * highest("share")), 1e-4), 1);
  const magnitude = 10 ** Math.floor(Math.log10(reach / 5));
  const step = magnitude * [1, 2, 5, 10].find((factor) => factor * magnitude * 5.001 >= reach);
  return Array.from({ length: Math.ceil(reach / step - 1e-6) + 1 }, (_, number) => number * step);
}

/** `[time, label]` at whole years, months or days, whichever gives at most `most` of them. None lies within a period. */
function timeTicks(first, last, most, every) {
  const [start, days] = [new Date(first), (last - first) / 864e5];
  const monthOf = (date) => MONTHS[date.getUTCMonth()];
  const ticks = [];
  if (days <= 75) {
    const step = [1, 2, 7, 14, 28, 42].find((length) => days / length < most) ?? 42;
    for (let time = first; time <= last; time += step * 864e5) {
      ticks.push([time, `${new Date(time).getUTCDate()} ${monthOf(new Date(time))}`]);
    }
    return ticks;
  }
  const least = Math.max(days / 30.4 / most, { quarter: 3, year: 12 }[every] ?? 1);
  const step = [1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 2400].find((months) => months >= least) ?? 6000;
  for (let month = Math.floor((start.getUTCFullYear() * 12) / step) * step; ; month += step) {
    const date = new Date(0);
    date.setUTCFullYear(0, month);
    if (date > last) return ticks;
    const year = date.getUTCFullYear();
    const name = every === "quarter" ? `Q${date.getUTCMonth() / 3 + 1}` : monthOf(date);
    const label = step >= 12 ? `${year}` : ticks.length && month % 12 ? name : `${name} ${year}`;
    if (date >= first) ticks.push([+date, label]);
  }
}

/** The `sure` and the `unsure` steps of a line, as SVG paths. `at` gives a point's coordinates. */
function linePaths(points, at) {
  const solid = points.filter((point) => !point.thin);
  const isSure = (point, earlier) => point.place === earlier.place + 1 && !point.partial && !earlier.partial;
  return [true, false].map((sure) => {
    const steps = solid.map((point, n) => (n && isSure(point, solid[n - 1]) === sure ? "L" : "M") + at(point, "share"));
    return svg("path", { class: sure ? "line" : "line unsure", d: steps.join("") });
  });
}

/** A small line whose top edge is the share `highest`. */
function sparkline(points, highest) {
  const at = ({ place, share }) => `${((100 * place) / (points.length - 1)).toFixed(1)} ${(100 - (100 * share) / highest).toFixed(1)}`;
  const floor = svg("path", { class: "grid", d: "M0 100H100" });
  return svg("svg", { class: "spark", viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": true }, floor, linePaths(points, at));
}

/** Draws `lines`, each with its `points`. Returns how to find a period and to mark one. `burst` is a first and last place. */
function drawChart(frame, scale, lines, burst) {
  const [width, height] = [frame.clientWidth, frame.clientHeight];
  const [left, right, top, bottom] = [MARGIN.left, width - MARGIN.right, MARGIN.top, height - MARGIN.bottom];
  const times = scale.periods.map(Date.parse);
  const [shares, spacing] = [shareTicks(lines.flatMap((line) => line.points)), (right - left) / times.length];
  const across = (time) => left + spacing / 2 + ((right - left - spacing) * (time - times[0])) / (times.at(-1) - times[0]);
  const x = (place) => across(times[place]);
  const y = (share) => bottom - (bottom - top) * Math.min(share / shares.at(-1), 1);
  const at = (point, key) => `${x(point.place).toFixed(1)} ${y(point[key]).toFixed(1)}`;

  function band(points) {
    const solid = points.filter((point) => !point.thin);
    const edge = [...solid.map((point) => at(point, "high")), ...solid.map((point) => at(point, "low")).reverse()];
    return solid.length > 0 && svg("path", { class: "area", d: `M${edge.join(" ")}Z` });
  }

  const dots = (points) =>
    points
      .filter((point) => point.total && (point.partial || spacing >= (point.thin ? 3 : 12)))
      .map(({ place, share, thin, partial }) =>
        share > shares.at(-1) + 1e-9
          ? svg("path", { class: "point unsure", d: `M${x(place)} ${top - 9}l4 7h-8Z` }) // It points off the scale.
          : svg("circle", { class: thin || partial ? "point unsure" : "point", cx: x(place), cy: y(share), r: 3 }),
      );
  const cursors = ["hovered", "chosen"].map((kind) =>
    svg("g", { class: `cursor ${kind}`, visibility: "hidden" }, svg("line", { y1: top, y2: bottom }), svg("circle", { r: 6 })),
  );

  const picture = svg(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, "aria-hidden": true },
    shares.map((share) => [
      svg("line", { class: "grid", x1: left, x2: right, y1: y(share), y2: y(share) }),
      svg("text", { x: left - 6, y: y(share) + 4, "text-anchor": "end" }, `${+(100 * share).toPrecision(3)}%`),
    ]),
    timeTicks(times[0], times.at(-1), Math.max((right - left) / 75, 4), scale.every).map(([time, label]) => [
      svg("line", { class: "grid", x1: across(time), x2: across(time), y1: bottom, y2: bottom + 5 }),
      svg("text", { x: Math.min(across(time), width - 3.6 * label.length), y: height - 6, "text-anchor": "middle" }, label),
    ]),
    burst && svg("path", { class: "burst", d: `M${x(burst[0]) - spacing / 2} ${bottom + 4}H${x(burst[1]) + spacing / 2}` }),
    lines.map(({ points }, number) =>
      svg("g", { class: `series colour-${number}` }, lines.length <= 2 && band(points), linePaths(points, at), dots(points)),
    ),
    cursors,
  );
  const tip = html("div", { class: "tip", hidden: "" });
  refill(frame, picture, tip);

  function move(cursor, place) {
    fill(cursor, { visibility: place === null ? "hidden" : "visible" }, []);
    if (place === null) return;
    cursor.setAttribute("transform", `translate(${x(place)})`);
    fill(cursor.lastChild, { cy: y(lines[0].points[place].share), r: lines.length > 1 ? 0 : 6 }, []);
  }

  return {
    choose: (place) => move(cursors[1], place),
    hover(place) {
      move(cursors[0], place);
      tip.hidden = place === null;
      if (place === null) return;
      const figures = lines.map(({ points }, number) => [
        lines.length > 1 ? swatch(number) : " ",
        points[place].total ? percent(points[place].share) : "–",
      ]);
      refill(tip, `${capitalised(scale.labels[place])}, estimated:`, figures);
      tip.style.left = `${Math.max(Math.min(x(place) - tip.offsetWidth / 2, width - tip.offsetWidth), 0)}px`;
    },
    /** The one of `places` that is nearest to the pointer. */
    nearest(event, places) {
      const pointer = event.clientX - frame.getBoundingClientRect().left;
      const distance = (place) => Math.abs(x(place) - pointer);
      return places.reduce((best, place) => (distance(place) < distance(best) ? place : best));
    },
  };
}

const swatch = (number) => html("i", { class: `swatch colour-${number}` });
