// Finding topics and documents by words, whatever their case, accents or endings.

const folded = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
const wordsIn = (text) => folded(text).match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;

/** Whether `word` starts with what was `typed`, or differs only in its ending, as "studies" from "study". */
function isFormOf(word, typed) {
  if (word.startsWith(typed)) return true;
  let shared = 0;
  while (shared < word.length && word[shared] === typed[shared]) shared++;
  const [shorter, longer] = [Math.min(word.length, typed.length), Math.max(word.length, typed.length)];
  return shared >= 4 ? shared >= shorter - (shared > 4 ? 2 : 1) && shared >= longer - 3 : shared === 3 && word.length === 3 && longer <= 5;
}

/** For each word of a query, a test of a list of words. */
const testsOf = (query) =>
  wordsIn(query).map((typed) =>
    UNSPACED.test(typed) ? (words) => words.some((word) => word.includes(typed)) : (words) => words.some((word) => isFormOf(word, typed)),
  );

let topicFields = null;

/** `[topic, what to show beside it]`. Each word of the query must be somewhere; matches in the title come first. */
function findTopics(query) {
  const fieldsOf = (topic) => [data.titles[topic], ...data.words[topic], ...data.descriptions[topic], warningOf(topic), data.ids[topic]];
  topicFields ??= data.titles.map((_, topic) => fieldsOf(topic).map(wordsIn));
  const [tests, whole] = [testsOf(query), folded(query)];
  const tiers = [[], [], [], []];
  for (const topic of largestFirst) {
    const [fields, title] = [topicFields[topic], folded(data.titles[topic])];
    const found = tests.map((test) => fields.findIndex(test));
    const above = () => ancestorsOf(topic).map((ancestor) => data.titles[ancestor]).join(" › ");
    if (!found.length || found.includes(-1)) {
      if (title.includes(whole)) tiers[3].push([topic, above()]);
    } else if (found.every((field) => field === 0)) {
      tiers[fields[0].length === tests.length ? 0 : 1].push([topic, above()]);
    } else {
      const texts = [...new Set(found)].filter(Boolean).map((field) => fieldsOf(topic)[field]);
      tiers[2].push([topic, texts.map((text) => `“${text}”`).join(", "), Math.max(...found)]);
    }
  }
  // A parent has its children's words too, so leaves come first, and of those the ones whose main words were found.
  const leafiness = (topic) => (sizeOf(topic) ? +!childrenOf(topic).length : -1);
  tiers[2].sort(([one, , place], [other, , otherPlace]) => leafiness(other) - leafiness(one) || place - otherPlace);
  return tiers.flat();
}

function findDocuments(documents, query) {
  const tests = testsOf(query);
  return documents.filter((entry) => {
    entry.words ??= wordsIn(entry.headline);
    return entry.id === query || (tests.length > 0 && tests.every((test) => test(entry.words)));
  });
}
