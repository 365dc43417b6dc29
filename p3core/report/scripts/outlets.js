// The chart of outlets holds a line for each, and shows those that the address names.

const lineButtons = [...document.querySelectorAll("#lines button")];
const shownOutlets = () => lineButtons.filter((button) => !button.hidden).map((button) => button.value);
const defaultOutlets = shownOutlets();

function showFigures(address) {
  const chosen = address.has("outlet") ? address.getAll("outlet") : defaultOutlets;
  for (const button of lineButtons) {
    button.hidden = !chosen.includes(button.value);
    document.getElementById(button.dataset.line).style.display = button.hidden ? "none" : "inline";
  }
  return "Figures";
}

function chooseOutlets(names) {
  const chosen = names.length ? [...new Set(names)] : [""]; // no outlet in the address would mean the default ones
  go(addressOf("figures", chosen.map((name) => ["outlet", name])));
}

const outletChooser = document.getElementById("add-line");
outletChooser?.addEventListener("change", () => {
  chooseOutlets([...shownOutlets(), outletChooser.value]);
  outletChooser.value = "";
});
for (const button of lineButtons) {
  button.addEventListener("click", () => chooseOutlets(shownOutlets().filter((name) => name !== button.value)));
}
