// Whole words, "phrases", prefix*, one OR another and -without, whatever their accents and punctuation.
// Case counts only in two or three capitals: ICE is not ice, nor US us.

const FIELD_END = " | "; // so that no phrase runs from one headline into the next

const undotted = (text) => text.replace(/\b([A-Z])\.(?=[A-Z]\b)/g, "$1"); // U.S. is US
const acronymsOf = (text) => undotted(text).match(/\b[A-Z]{2,3}(?=s?\b)/g) ?? [];

function wordsOf(text) {
  return undotted(text).normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().replace(/[^\p{L}\p{N}]+/gu, " ").trim();
}

// The fields in lower case, and then their acronyms as they are.
function searchable(fields) {
  const texts = fields.filter(Boolean);
  return ["", ...texts.map(wordsOf), ...texts.flatMap(acronymsOf), ""].join(FIELD_END);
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
    const isPrefix = term.endsWith("*");
    const forms = (isPrefix ? [""] : word && words.length > 2 ? [" ", "s "] : [" "]).map((ending) => ` ${words}${ending}`);
    const acronyms = isPrefix ? [] : acronymsOf(term).map((acronym) => ` ${acronym} `);
    const isIn = (text) => forms.some((form) => text.includes(form)) && acronyms.every((form) => text.includes(form));
    const test = (text) => isIn(text) !== Boolean(minus);
    if (isAlternative) clauses.at(-1).push(test);
    else clauses.push([test]);
    isAlternative = false;
  }
  return clauses.length ? (text) => clauses.every((tests) => tests.some((test) => test(text))) : null;
}
