// An event as elements. News only ever becomes a text node, so markup in it stays text.

const SIDES = ["left", "center", "right"];
const MAX_SLANT = 3;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter(Boolean));
  return made;
}

const counted = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
const signed = (value) => (value > 0 ? "+" : value < 0 ? "−" : "") + Math.abs(value).toFixed(1);
const ofSide = (articles, side) => articles.filter((article) => article.side === side);

// Null unless both the left and the right have an article with a slant.
function slantGap(event) {
  const [left, right] = ["left", "right"].map((side) => {
    const slants = ofSide(event.articles, side).flatMap((article) => article.slant ?? []);
    return slants.reduce((sum, slant) => sum + slant, 0) / slants.length;
  });
  return Number.isNaN(right - left) ? null : right - left;
}

function reading({ stance, percent, slant, caveats = [], no_stance_reason: reason }) {
  if (!stance) return reason && element("p", { className: "stance" }, `No side: ${reason}`);
  const hasSlant = slant !== undefined;
  const dot = hasSlant && element("i", { style: `left: ${50 + (50 * slant) / MAX_SLANT}%` });
  return element(
    "p",
    { className: "stance" },
    dot && element("span", { className: `scale ${stance}`, ariaHidden: "true" }, dot),
    `Reads as ${stance}, ${percent}%${hasSlant ? `. Slant\u00a0${signed(slant)}` : ""}`,
    caveats.flatMap((caveat) => [" ", element("span", { className: "caveat" }, caveat)]),
  );
}

function source({ side, outlet }) {
  return element("p", { className: "outlet" }, element("span", { className: "side-name" }, side), " ", outlet);
}

function head(article) {
  const { url, headline } = article;
  const linked = url ? element("a", { href: url, rel: "noreferrer" }, headline) : headline;
  return [source(article), element("p", { className: "headline" }, linked), reading(article)];
}

function outputs({ sentence, summary, summary_method: method, flip, flipped_to: side }) {
  const label = (text) => element("p", { className: "label" }, text);
  const runs = flip?.flatMap(([words, isNew]) => [" ", isNew ? element("ins", {}, words) : words]).slice(1);
  return [
    flip &&
      element(
        "div",
        { className: `flip ${side}` },
        label(`Machine-written in the ${side}'s framing. No outlet published it`),
        element("p", { className: "headline" }, runs),
      ),
    sentence && label("Its sentence that differs most from the other side's"),
    sentence && element("p", { className: "sentence" }, sentence),
    summary && label(`Machine-made summary (${method})`),
    summary && element("p", { className: "summary" }, summary),
  ].filter(Boolean);
}

function about(event, sides) {
  const counts = sides.map((side) => [side, ofSide(event.articles, side).length]).filter(([, n]) => n);
  const shares = counts.map(([side, n]) => element("i", { className: side, style: `flex: ${n}` }));
  const gap = slantGap(event);
  const parts = [
    event.date,
    event.topic && element("a", { href: addressOf("events", { topic: event.topic }) }, event.topic),
    [element("span", { className: "bar", ariaHidden: "true" }, shares), counts.map(([side, n]) => `${n} ${side}`).join(", ")],
    event.missed_by && element("strong", { className: `blindspot ${event.missed_by}` }, `In a blindspot of the ${event.missed_by}`),
    gap !== null && `Slant gap ${signed(Math.round(10 * gap) / 10)}`,
  ];
  return element("p", { className: "about" }, parts.filter(Boolean).map((part) => element("span", {}, part)));
}

// One headline a side comes first, so that the three share a phone's screen. Below them come their summaries and flips,
// and the other articles where the event is shown whole.
function eventCard(event, { isWhole = false, articles = event.articles } = {}) {
  const sides = ofSide(articles, "unrated").length ? [...SIDES, "unrated"] : SIDES;
  const columns = (className, content) =>
    element(
      "div",
      { className: `sides ${className}`, style: `--columns: ${sides.length}` },
      sides.map((side) => element("div", { className: `side ${side}` }, content(side, ofSide(articles, side)))),
    );
  const card = (...parts) => element("div", { className: "article" }, ...parts);
  const first = (side, [lead]) =>
    lead ? card(head(lead)) : [source({ side }), element("p", { className: "quiet" }, "None in this event.")];
  const rest = (side, [lead, ...others]) => [
    lead && outputs(lead).length && element("div", { className: "outputs" }, source(lead), outputs(lead)),
    ...(isWhole ? others.map((article) => card(head(article), outputs(article))) : []),
  ];
  const link = (text) => element("a", { href: addressOf("event", { id: event.id }) }, text);
  const hasOthers = sides.some((side) => ofSide(articles, side).length > 1);
  const hasOutputs = articles.some((article) => outputs(article).length);
  const more = hasOthers
    ? element("p", { className: "more" }, link(`All ${counted(articles.length, "article")}`))
    : hasOutputs && element("p", { className: "more on-phone" }, link("More on each side"));
  return element(
    "article",
    { className: isWhole ? "event whole" : "event" },
    element("h2", {}, isWhole ? event.title : link(event.title)),
    about(event, sides),
    columns("first", first),
    columns("rest", rest),
    !isWhole && more,
  );
}
