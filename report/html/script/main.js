// Draws the view that the address names, and starts the page.

const hasShaders = byId("shaders") !== null;
const hasApplications = byId("applications") !== null;
const drawn = { applications: "", shaders: "" };

// Whether a part of the page must be drawn again. One that need not keeps its unfolded lines.
function isStale(part, view, keys) {
  const key = JSON.stringify(keys.map((name) => view[name]));
  const stale = drawn[part] !== key;
  drawn[part] = key;
  return stale;
}

async function draw() {
  if (!hasShaders) return;
  const address = location.hash;
  const view = currentView();
  drawFilters(view);
  const { list, rank } = placeInList(view);
  const listings = rank < 0 ? [] : await listingsOf(list[rank]);
  if (address !== location.hash) return;
  const focused = document.activeElement.id;
  if (hasApplications && isStale("applications", view, ["apps", "apps-sort", "apps-order"])) drawApplications(view);
  const tableKeys = [...LIST_KEYS, "page", "shader", "listing", ...DIFF_SWITCHES];
  if (isStale("shaders", view, tableKeys)) drawShaders(view, listings);
  byId(focused)?.focus({ preventScroll: true });
}

// Scrolls to the open shader or the section, and takes the keyboard there.
function revealView() {
  const { section } = currentView();
  const open = section === "shaders" ? document.querySelector(".shader.open") : null;
  if (open) {
    open.scrollIntoView();
    if (!document.activeElement.closest("#diff")) open.querySelector("button").focus({ preventScroll: true });
  } else if (byId(section)?.matches("section, header")) {
    byId(section).scrollIntoView();
    byId(section).tabIndex = -1;
    byId(section).focus({ preventScroll: true });
  }
}

async function arrive() {
  await draw();
  if (history.state) scrollTo(0, history.state.top);
  else revealView();
}

function fitTables() {
  for (const table of document.querySelectorAll("table")) {
    table.classList.remove("wrapped");
    fitTable(table);
  }
}

document.addEventListener("click", (event) => {
  const link = closestTo(event, "a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  follow(link.getAttribute("href"));
});
history.scrollRestoration = "manual";
addEventListener("popstate", arrive);
addEventListener("resize", fitTables);
if (hasApplications) setUpApplications();
if (hasShaders) {
  setUpFilters();
  setUpPaging();
  setUpKeyboard();
}
fitTables();
arrive();
