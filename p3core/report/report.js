const PAGE = 10;
const form = document.getElementById("filters");
const more = document.getElementById("more");
const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").replaceAll("’", "'").toLowerCase();
const events = Array.from(document.querySelectorAll(".event"), (element) => ({
  element,
  ...element.dataset,
  outlets: Array.from(element.querySelectorAll(".article"), (article) => article.dataset.outlet),
}));
let wanted = PAGE;

function textOf(event) {
  const parts = event.element.querySelectorAll("h3, .outlet, .headline, .summary");
  return (event.text ??= folded([event.topic, ...Array.from(parts, (part) => part.textContent)].join(" ")));
}

function show() {
  const { words, since, until, topic, outlet } = Object.fromEntries(new FormData(form));
  const terms = folded(words).split(/\s+/).filter(Boolean);
  const found = events.filter(
    (event) =>
      (!since || event.date >= since) &&
      (!until || (event.date && event.date <= until)) &&
      (!topic || event.topic === topic) &&
      (!outlet || event.outlets.includes(outlet)) &&
      terms.every((term) => textOf(event).includes(term)),
  );
  const shown = new Set(found.slice(0, wanted));
  for (const event of events) event.element.hidden = !shown.has(event);
  more.hidden = found.length <= wanted;
  document.getElementById("count").textContent = found.length
    ? `Showing ${shown.size} of ${found.length}`
    : "No event on this page matches.";
  return found;
}

if (form) {
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", () => {
    wanted = PAGE;
    show();
  });
  more.addEventListener("click", () => {
    const next = wanted;
    wanted += 2 * PAGE;
    show()[next].element.focus();
  });
  show();
}
