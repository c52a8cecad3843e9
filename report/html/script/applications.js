// The heat map of applications.

const FIRST_APPLICATIONS = 15;
const BY_AFFECTED = "";

const applications = JSON.parse(byId("application-data").textContent);

// Of a change as reports print it. One that rounds to "-0.00%" keeps its sign.
function percentValue(text) {
  const size = text.includes("inf") ? Infinity : parseFloat(text.slice(1)) || Number.MIN_VALUE;
  return { "+": size, "-": -size }[text[0]] ?? 0;
}

// The shade deepens with the logarithm, up to a change of 1000%.
function shadeOf(percent) {
  return 0.07 + 0.78 * Math.min(1, Math.log10(1 + Math.abs(percent)) / 3);
}

function heatCell(app, statistic, text) {
  const percent = percentValue(text);
  const tone = toneOf(statistic, percent);
  const cell = element("td", { class: tone, "data-label": statistic.name });
  if (percent === 0) {
    cell.append(text);
    return cell;
  }
  const [only, order] = tone === "good" ? ["helped", "reversed"] : ["hurt", ""];
  const href = addressOf({ section: "shaders", app, only, sort: statistic.name, order });
  cell.append(element("a", { href, class: `marked ${tone}` }, text.replace(/[+-]inf%/, "from 0")));
  cell.style.setProperty("--shade", shadeOf(percent).toFixed(3));
  return cell;
}

function applicationRow({ app: index, affected, shaders: compared, percents }) {
  const app = data.apps[index];
  return element("tr", {},
    element("th", {}, element("a", { href: addressOf({ section: "shaders", app }) }, app || "(no name)")),
    element("td", { "data-label": "Changed" }, `${numberText(affected)} of ${numberText(compared)}`),
    ...data.statistics.map((statistic, column) => heatCell(app, statistic, percents[column])));
}

const applicationColumns = [
  { key: BY_NAME, title: "Application", descending: false, value: (row) => row.app },
  { key: BY_AFFECTED, title: "Changed", descending: true, value: (row) => row.affected },
  ...data.statistics.map(({ name, moreIsBetter }, column) => (
    { key: name, title: name, descending: !moreIsBetter, value: (row) => percentValue(row.percents[column]) })),
];

function drawApplications(view) {
  const sorted = applicationColumns.find(({ key }) => key === view["apps-sort"]) ?? applicationColumns[1];
  const descending = sorted.descending !== (view["apps-order"] === "reversed");
  const sign = descending ? -1 : 1;
  const rows = [...applications.rows].sort((left, right) => sign * (sorted.value(left) - sorted.value(right)) || 0);
  const headings = applicationColumns.map((column, index) => {
    const direction = column !== sorted ? null : descending ? "descending" : "ascending";
    const order = column === sorted && !view["apps-order"] ? "reversed" : "";
    return sortHeading(`apps-sort-${index}`, column.title, direction, () =>
      go({ section: "applications", "apps-sort": column.key, "apps-order": order }));
  });
  const shown = view.apps === "all" ? rows : rows.slice(0, FIRST_APPLICATIONS);
  const table = byId("heat-map");
  table.tHead.replaceChildren(element("tr", {}, ...headings));
  table.tBodies[0].replaceChildren(...shown.map(applicationRow));
  fitTable(table);
  makeOneTabStop(table.tBodies[0]);
  byId("all-applications").hidden = rows.length <= FIRST_APPLICATIONS;
  byId("all-applications").textContent = view.apps === "all" ? "Show fewer" : `Show all ${rows.length}`;
  byId("application-count").textContent = applications.count === rows.length ? ""
    : `These are the ${rows.length} of ${counted(applications.count, "application")} with the most changed shaders.`;
}

function setUpApplications() {
  byId("all-applications").addEventListener("click", () => {
    const showsAll = currentView().apps === "all";
    go({ section: "applications", apps: showsAll ? "" : "all" }, { reveal: showsAll });
  });
  byId("heat-map").addEventListener("click", (event) => {
    if (!closestTo(event, "a")) closestTo(event, "td")?.querySelector("a")?.click();
  });
}
