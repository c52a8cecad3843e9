// Shortcuts, and the arrow keys in plots and tables.

// Tab stops at one link of the many in `group`, and the arrow keys reach the others.
function makeOneTabStop(group, stop = group.querySelector("a")) {
  for (const link of group.querySelectorAll("a")) link.setAttribute("tabindex", link === stop ? "0" : "-1");
}

// In the same column of the next row that has a link there.
function linkInColumn(link, step) {
  const cell = link.closest("td, th");
  const { rows } = cell.closest("tbody");
  for (let row = cell.parentElement.sectionRowIndex + step; rows[row]; row += step) {
    const found = rows[row].cells[cell.cellIndex].querySelector("a");
    if (found) return found;
  }
  return undefined;
}

// The element that an arrow key leads to, if any.
function arrowTarget(event) {
  const step = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
  const isVertical = event.key === "ArrowUp" || event.key === "ArrowDown";
  const beside = (all) => all[[...all].indexOf(event.target) + step];
  const group = closestTo(event, "#plots svg, #heat-map tbody");
  if (!step) return undefined;
  // Below an open row lies its diff, which the arrows scroll.
  if (isVertical && closestTo(event, ".shader:not(.open)")) return beside(document.querySelectorAll(".shader button"));
  if (!group) return undefined;
  const inColumn = isVertical && group.matches("tbody");
  const link = inColumn ? linkInColumn(event.target, step) : beside(group.querySelectorAll("a"));
  if (link) makeOneTabStop(group, link);
  return link;
}

const SHORTCUTS = new Map([
  ["j", () => stepShader(1)],
  ["k", () => stepShader(-1)],
  ["Escape", () => void closeShader()],
  ["/", () => byId("search").focus()],
]);

function setUpKeyboard() {
  for (const plot of document.querySelectorAll("#plots svg")) makeOneTabStop(plot);
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.altKey || event.metaKey || closestTo(event, "select, #search")) return;
    const target = arrowTarget(event);
    const action = target ? () => target.focus() : SHORTCUTS.get(event.key);
    if (!action) return;
    event.preventDefault();
    action();
  });
}
