// The page's figures as CSV files.

// As in the tables that the commands write: an apostrophe keeps a spreadsheet from running a text.
const FORMULA = /^(?:['\s]*[=+\-@]|'*[\t\r])/;

function csvCell(value) {
  if (typeof value !== "string") return value;
  const inert = FORMULA.test(value) && !/^-[0-9]+$/.test(value) ? `'${value}` : value;
  return /[",;\t\r\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

const slug = (text) => [...(text.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? []).join("-")].slice(0, 30).join("").replace(/-$/, "");

/** The file is named by the report's title and by `parts`, which say what it holds. */
function saveCsv(parts, header, rows) {
  const lines = [header, ...rows].map((row) => `${row.map(csvCell).join(",")}\r\n`);
  // The byte order mark tells Excel that this is UTF-8.
  const address = URL.createObjectURL(new Blob(["\ufeff", lines.join("")], { type: "text/csv" }));
  const name = [data.title, ...parts].filter(Boolean).map(slug).filter(Boolean).join("_");
  html("a", { href: address, download: `${name}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}

/** The header of a table, and the first cells of a row. The groups have a column, unless there is only `ALL`. */
const headerFor = (groups, names) => [...(groups[0] === ALL ? [] : [data.byColumn]), ...names.split(" ")];
const groupCells = (group) => (group === ALL ? [] : [data.groups[group].value]);

/** The table of `count`, with each topic's path, words and warning. */
function saveTopics(groups) {
  const rows = groups.flatMap((group) =>
    data.titles.map((title, topic) => [
      ...[...groupCells(group), data.ids[topic], title, pathOf(topic), sizeOf(topic, group), ...shareOf(topic, group)],
      ...[data.words[topic].join(", "), warningOf(topic)],
    ]),
  );
  const header = headerFor(groups, "topic title path documents share low high words warning");
  saveCsv([groups[0] === ALL ? "topics" : `topics by ${data.by}`], header, rows);
}

/** The table of `track`, with the number of documents that were tagged. */
function saveTrends(parts, topics, groups, scale) {
  const rows = groups.flatMap((group) =>
    topics.flatMap((topic) =>
      pointsOf(topic, scale, group).map((point) => [
        ...[...groupCells(group), scale.periods[point.place], data.ids[topic], data.titles[topic], point.documents],
        ...[point.total, +point.popularity.toFixed(3), ...[point.share, point.low, point.high].map((share) => +share.toFixed(6))],
        point.partial,
      ]),
    ),
  );
  const header = headerFor(groups, "period topic title documents total popularity share low high partial");
  saveCsv([...parts, `trends by ${scale.every}`], header, rows);
}

/** As `classify` writes them: a row for each tag, or one with no topic. */
function saveDocuments(parts, documents) {
  const rows = documents.flatMap(({ id, date, value, headline, tags }) =>
    (tags.length ? tags : [[]]).map(([topic, score]) => [
      ...[...(data.by ? [value] : []), id, date, headline, data.ids[topic], data.titles[topic], score],
    ]),
  );
  saveCsv(parts, headerFor(data.by ? namedGroups : [ALL], "id date headline topic title score"), rows);
}
