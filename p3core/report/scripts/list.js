// The list of events: its filters, its order and its pages.

const PAGE_SIZE = 20;
const TYPING_PAUSE = 150; // milliseconds
const events = JSON.parse(document.getElementById("data").textContent); // those that several sides told first, and then by date
const form = document.getElementById("filters");

const hasSide = (event, side) => event.articles.some((article) => article.side === side);
const COVERAGES = new Map([
  ["all", (event) => SIDES.every((side) => hasSide(event, side))],
  ["both", (event) => hasSide(event, "left") && hasSide(event, "right")],
  ["missed-by-right", (event) => event.missed_by === "right"],
  ["missed-by-left", (event) => event.missed_by === "left"],
]);
const SORT_KEYS = new Map([
  ["newest", (event) => (event.date ? -Date.parse(event.date) : Infinity)],
  ["oldest", (event) => (event.date ? Date.parse(event.date) : Infinity)],
  ["largest", (event) => -event.articles.length],
  ["gap", (event) => -(slantGap(event) ?? -Infinity)],
]);

const articleText = (article) => (article.text ??= searchable([article.outlet, article.headline, article.sentence, article.summary]));
const eventText = (event) => (event.text ??= searchable([event.title, event.topic]) + event.articles.map(articleText).join(""));

function sortedBy(key, items) {
  return items.map((item) => [key(item), item]).sort(([a], [b]) => a - b).map(([, item]) => item);
}

function findEvents({ topic, outlet, since, until, sides, order }, matches) {
  const found = events.filter(
    (event) =>
      (!since || event.date >= since) &&
      (!until || event.date <= until) &&
      (!topic || event.topic === topic) &&
      (!outlet || event.articles.some((article) => article.outlet === outlet)) &&
      (COVERAGES.get(sides)?.(event) ?? true) &&
      (!matches || matches(eventText(event))),
  );
  return SORT_KEYS.has(order) ? sortedBy(SORT_KEYS.get(order), found) : found;
}

function fillForm(choices) {
  for (const field of form.elements) {
    const value = choices[field.name] ?? "";
    if (field.value === value) continue; // setting it would move the caret, or wipe a half-typed date
    field.value = value;
    if (field.options && field.value !== value) field.add(new Option(value, value, false, true)); // from another file's address
  }
}

function showList(address) {
  const { page: asked, ...choices } = Object.fromEntries(address);
  fillForm(choices);
  const matches = parseQuery(choices.q ?? "");
  const found = findEvents(choices, matches);
  const pages = Math.max(Math.ceil(found.length / PAGE_SIZE), 1);
  const page = Math.min(Math.max(parseInt(asked) || 1, 1), pages);
  const start = (page - 1) * PAGE_SIZE;
  const shown = found.slice(start, start + PAGE_SIZE);
  // An article that the reader asked for leads its column.
  const rank = (article) => -2 * (article.outlet === choices.outlet) - Boolean(matches?.(articleText(article)));
  const cards = shown.map((event) => eventCard(event, { articles: sortedBy(rank, event.articles) }));
  const link = (text, to) => element("a", { href: addressOf("events", { ...choices, page: to }) }, text);
  document.getElementById("list").replaceChildren(...cards);
  document.getElementById("clear").hidden = !Object.keys(choices).length;
  document.getElementById("count").textContent = found.length
    ? `${pages > 1 ? `${start + 1} to ${start + shown.length} of ` : ""}${counted(found.length, "event")}`
    : `None of this page's ${counted(events.length, "event")} matches.${matches ? " Words match whole, unless they end in *." : ""}`;
  document.getElementById("pages").replaceChildren(
    page > 1 ? link("Previous", page - 1) : "",
    pages > 1 ? element("span", {}, `Page ${page} of ${pages}`) : "",
    page < pages ? link("Next", page + 1) : "",
  );
  return Object.values(choices).join(", ");
}

function offer(select, valuesOf) {
  const values = [...new Set(events.flatMap(valuesOf))].sort(new Intl.Collator("en").compare);
  select.append(...values.map((value) => new Option(value, value)));
  select.parentElement.hidden = !values.length;
}

let typedIn = null; // a run of keystrokes in one field is one step for Back
let pause;

function applyForm(field) {
  clearTimeout(pause);
  const address = addressOf("events", [...new FormData(form)].filter(([, value]) => value));
  go(address, { replace: field === typedIn });
  typedIn = field.options ? null : field;
}

offer(form.elements.topic, (event) => event.topic ?? []);
offer(form.elements.outlet, (event) => event.articles.map((article) => article.outlet));
addEventListener("popstate", () => {
  clearTimeout(pause);
  typedIn = null;
});
form.addEventListener("input", ({ target }) => {
  clearTimeout(pause);
  if (target.name === "q") pause = setTimeout(applyForm, TYPING_PAUSE, target);
  else applyForm(target);
});
form.addEventListener("submit", (submit) => {
  submit.preventDefault();
  applyForm(form.elements.q);
});
