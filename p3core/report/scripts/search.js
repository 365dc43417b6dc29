// Whole words, "phrases", prefix*, one OR another and -without, whatever their case, accents and punctuation.

const FIELD_END = " | "; // so that no phrase runs from one headline into the next

function wordsOf(text) {
  return text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().replace(/[^\p{L}\p{N}]+/gu, " ").trim();
}

function searchable(fields) {
  return FIELD_END + fields.filter(Boolean).map(wordsOf).join(FIELD_END) + FIELD_END;
}

// Returns a test of a searchable text, or null for a query that has no words.
function parseQuery(query) {
  const clauses = []; // each is a list of tests, of which one must pass
  let isAlternative = false;
  for (const [token, minus, phrase, word] of query.replace(/[“”]/g, '"').matchAll(/(-?)(?:"([^"]*)"?|(\S+))/g)) {
    const term = phrase ?? word;
    const words = wordsOf(term);
    if (token === "OR") isAlternative = clauses.length > 0;
    if (token === "OR" || token === "AND" || !words) continue;
    const endings = term.endsWith("*") ? [""] : word && words.length > 2 ? [" ", "s "] : [" "];
    const test = (text) => endings.some((ending) => text.includes(` ${words}${ending}`)) !== Boolean(minus);
    if (isAlternative) clauses.at(-1).push(test);
    else clauses.push([test]);
    isAlternative = false;
  }
  return clauses.length ? (text) => clauses.every((tests) => tests.some((test) => test(text))) : null;
}
