// All that the reader chooses is in the address, as #VIEW?NAME=VALUE, so Back, reload and a shared link need nothing more.

function readAddress() {
  const [view, ...query] = location.hash.slice(1).split("?");
  return { view, choices: new URLSearchParams(query.join("?")) };
}

function addressOf(view, choices) {
  const query = String(new URLSearchParams(choices));
  return query ? `#${view}?${query}` : `#${view}`;
}

function go(address, { replace = false } = {}) {
  history[replace || address === location.hash ? "replaceState" : "pushState"](null, "", address);
  dispatchEvent(new PopStateEvent("popstate"));
}
