// Shows the view that the address names. It draws at once, so the browser itself restores the reader's place.

const TITLE = document.title;
let listAddress = "#events"; // where the reader last was in the list

function showEvent(address) {
  const event = events.find(({ id }) => id === address.get("id"));
  const missing = element("p", { className: "notice" }, "That event is not on this page, which may have been written from other days or other news.");
  const back = element("p", { className: "more" }, element("a", { href: listAddress }, "← Events"));
  document.getElementById("event-view").replaceChildren(back, event ? eventCard(event, { isWhole: true }) : missing);
  return event?.title;
}

// Each draws its view, and returns a title for it.
const VIEWS = new Map([
  ["events", showList],
  ["event", showEvent],
  ["figures", showFigures],
  ["reading", () => "How to read this"],
]);

function show() {
  const { view: named, choices } = readAddress();
  const view = VIEWS.has(named) ? named : "events";
  if (view === "events") document.querySelector("header a").href = listAddress = addressOf(view, choices);
  document.title = [VIEWS.get(view)(choices), TITLE].filter(Boolean).join(" · ");
  for (const section of document.querySelectorAll(".view")) section.hidden = section.id !== `${view}-view`;
  for (const tab of document.querySelectorAll("header a")) tab.ariaCurrent = tab.hash.startsWith(`#${view}`) ? "page" : null;
}

document.addEventListener("click", (click) => {
  const link = click.target.closest("a[href^='#']");
  if (!link || click.ctrlKey || click.metaKey || click.shiftKey || click.altKey) return;
  click.preventDefault();
  go(link.hash);
  scrollTo(0, 0);
  document.querySelector(".view:not([hidden])").focus({ preventScroll: true });
});
addEventListener("popstate", show);
show();
