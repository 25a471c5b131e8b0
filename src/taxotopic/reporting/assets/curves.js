// A topic's figures and words in each period.

/** Sums a packed curve into the periods of a scale. A negative number skips that many of the shortest periods. */
function summed(curve, scale) {
  const sums = scale.periods.map(() => 0);
  let place = 0;
  for (const value of curve) {
    if (value < 0) place -= value;
    else sums[scale.places[place++]] += value;
  }
  return sums;
}

/** Wilson's 95% interval for a share of `total` documents. */
function wilson(share, total) {
  const z = 1.96;
  const [centre, spread] = [total * share + z ** 2 / 2, z * Math.sqrt(total * share * (1 - share) + z ** 2 / 4)];
  return [centre - spread, centre + spread].map((bound) => Math.min(Math.max(bound / (total + z ** 2), 0), 1));
}

/** A point for each period. `documents` counts tags. `share` is the estimate of `track`, with its 95% interval. */
function pointsOf(topic, scale, group = ALL) {
  const [counts, curves, ...bounds] = ["counts", "curves", "lows", "highs"].map(
    (kind) => data.groups[group][kind] && summed(data.groups[group][kind][topic], scale),
  );
  const [thin, partial] = [new Set(scale.thin[group]), new Set(scale.partial)];
  return scale.totals[group].map((total, place) => {
    const shareIn = (thousandths) => total && Math.min(thousandths[place] / 1000 / total, 1);
    const [share, popularity, documents] = [shareIn(curves), curves[place] / 1000, counts[place]];
    const [low, high] = bounds[0] && total ? bounds.map(shareIn) : wilson(share, total);
    return { place, total, documents, popularity, share, low, high, thin: thin.has(place), partial: partial.has(place) };
  });
}

/** The `rising` and other `words` of one period. Those of a long period come from its parts, weightiest first. */
function wordsOf(topic, scale, place) {
  const cells = data.cells[topic].filter(([part]) => scale.places[part] === place);
  const voted = (column) => {
    const votes = new Map();
    for (const cell of cells) {
      const words = cell[column].split(", ").filter(Boolean);
      words.forEach((word, rank) => votes.set(word, (votes.get(word) ?? 0) + cell[1] / (rank + 3)));
    }
    return [...votes.keys()].sort((one, other) => votes.get(other) - votes.get(one)).slice(0, 8);
  };
  return { rising: voted(2), words: voted(3) };
}

/** The first and last place on `scale` of the topic's burst, which was found on the readable scale. */
function burstOn(topic, scale) {
  if (!data.bursts[topic]) return null;
  const [[start, , last], found] = [data.bursts[topic], data.scales[data.readable].places];
  return [scale.places[found.indexOf(start)], scale.places[found.lastIndexOf(last)]];
}
