// The table of shaders. Only one page of rows is in the document, so their number does not matter.

const PAGE_ROWS = 50;

// `rank` is that of the open shader, or -1. An open shader decides the page.
function placeInList(view) {
  const list = listedShaders(view);
  const rank = view.shader ? list.findIndex(({ name }) => name === view.shader) : -1;
  const last = Math.ceil(list.length / PAGE_ROWS) - 1;
  const page = rank >= 0 ? Math.floor(rank / PAGE_ROWS) : Math.max(0, Math.min((parseInt(view.page) || 1) - 1, last));
  return { list, rank, page };
}

// As Change::percent has it. That rounds a tie to even and toFixed rounds it up, which differs at .125 and .625.
function percentText(before, delta) {
  if (before === 0) return "from 0";
  const size = Math.abs((before + delta) / before - 1) * 100;
  return `${delta > 0 ? "+" : "-"}${(size % 0.5 === 0.125 ? size - 0.005 : size).toFixed(2)}%`;
}

function valueCell(statistic, row) {
  const [before, delta] = [statistic.before[row], statistic.delta[row]];
  const tone = toneOf(statistic, delta);
  const cell = element("td", { class: tone, "data-label": statistic.name });
  if (delta === 0) {
    cell.append(Number.isNaN(before) ? "" : numberText(before));
    return cell;
  }
  cell.append(
    element("span", { class: `marked ${tone}` }, percentText(before, delta)),
    element("small", {}, `${numberText(before)}\u00a0\u2192 ${numberText(before + delta)}`));
  return cell;
}

function shaderRow(shader, rank, isOpen, sorted) {
  const folder = `${shader.app}/`;
  const button = element("button", { id: `shader-${shader.row}`, "aria-expanded": isOpen },
    element("span", { class: "rank" }, numberText(rank + 1)),
    element("code", {}, element("span", {}, folder), element("span", {}, shader.name.slice(folder.length))));
  if (alarms.has(shader.name)) button.append(element("span", { class: "tag failed" }, alarms.get(shader.name).finding));
  if (diffCount > 0 && shader.diff < 0) button.append(element("span", { class: "tag unjudged" }, "no diff"));
  const cells = data.statistics.map((statistic) => valueCell(statistic, shader.row));
  cells[data.statistics.indexOf(sorted)]?.classList.add("sorted");
  const row = element("tr", { class: isOpen ? "shader open" : "shader" }, element("th", {}, button), ...cells);
  row.addEventListener("click", (event) => {
    // The pointer may only have selected a name or a number.
    if (event.detail > 0 && !getSelection().isCollapsed && row.contains(getSelection().anchorNode)) return;
    button.focus({ preventScroll: true });
    if (isOpen) closeShader();
    else openShader(shader);
  });
  return row;
}

function shaderHeadings(view) {
  const sorted = sortedStatistic(view);
  const direction = isDescending(sorted, view.order) ? "descending" : "ascending";
  return element("tr", {}, ...[undefined, ...data.statistics].map((statistic, column) => {
    const isSorted = statistic === sorted;
    const reversed = isSorted ? !view.order : view.only === "helped" && statistic !== undefined;
    const changes = { sort: statistic?.name ?? BY_NAME, order: reversed ? "reversed" : "" };
    if (!isSorted) Object.assign(changes, blank(statistic || view.only === "flagged" ? ["size"] : ["size", "only"]));
    const title = statistic?.name ?? "Shader";
    return sortHeading(`sort-${column}`, title, isSorted ? direction : null, () => goToList(changes));
  }));
}

function countText(view, { list, rank, page }) {
  const first = page * PAGE_ROWS;
  const range = `${numberText(first + 1)}\u2013${numberText(Math.min(first + PAGE_ROWS, list.length))}`;
  const parts = [list.length > 0 ? `${range} of ${counted(list.length, "shader")}.` : "No shader fits these filters."];
  const sorted = sortedStatistic(view)?.name ?? BY_NAME;
  if (view.sort && view.sort !== sorted) {
    parts.push(`${view.sort} did not change in this report, so the list goes by ${sorted}.`);
  }
  if (view.shader && rank < 0) parts.push(`${view.shader} is not among them.`);
  if (shaders.length < data.affected) {
    parts.push(`This page holds the ${numberText(shaders.length)} largest changes of ${numberText(data.affected)}.`);
  }
  if (diffCount > 0 && diffCount < shaders.length) parts.push(`The page has the diffs of ${numberText(diffCount)}.`);
  return parts.join(" ");
}

// `listings` are those of the open shader.
function drawShaders(view, listings) {
  const place = placeInList(view);
  const { list, rank, page } = place;
  const first = page * PAGE_ROWS;
  const rows = list.slice(first, first + PAGE_ROWS)
    .map((shader, at) => shaderRow(shader, first + at, first + at === rank, sortedStatistic(view)));
  if (rank >= 0) {
    const cell = element("td", { colspan: data.statistics.length + 1 }, diffPanel(list, rank, listings, view));
    rows.splice(rank - first + 1, 0, element("tr", { id: "diff-row" }, cell));
  }
  const table = byId("shader-table");
  table.tHead.replaceChildren(shaderHeadings(view));
  table.tBodies[0].replaceChildren(...rows);
  fitTable(table);
  byId("count").textContent = countText(view, place);
  byId("previous-page").disabled = page === 0;
  byId("next-page").disabled = first + PAGE_ROWS >= list.length;
}

function pageParameter(page) {
  return page > 0 ? String(page + 1) : "";
}

function openShader(shader) {
  go({ section: "shaders", page: "", shader: shader.name }, { reveal: true });
}

async function closeShader() {
  const { list, rank, page } = placeInList(currentView());
  if (rank < 0) return;
  await go({ section: "shaders", shader: "", page: pageParameter(page) });
  byId(`shader-${list[rank].row}`)?.focus();
}

// With none open, it opens the first of the page.
function stepShader(step) {
  const { list, rank, page } = placeInList(currentView());
  const next = list[rank < 0 ? page * PAGE_ROWS : rank + step];
  if (next) openShader(next);
}

function setUpPaging() {
  for (const [id, step] of Object.entries({ "previous-page": -1, "next-page": 1 })) {
    byId(id).addEventListener("click", () => {
      goToList({ page: pageParameter(placeInList(currentView()).page + step) }, { reveal: true });
    });
  }
}
