// The controls above the table of shaders. Each has the id of its key in the address.

const CHOICE_KEYS = ["app", "stage", "only", "size", "group", "by"];

function setUpFilters() {
  for (const [key, names] of [["app", data.apps], ["stage", data.stages]]) {
    const used = new Set(shaders.map((shader) => shader[key]));
    for (const name of names) if (used.has(name)) byId(key).add(new Option(name, name));
  }
  for (const name of data.groups) byId("group").add(new Option(name, name));
  data.edges.forEach((from, bin) => {
    const to = data.edges[bin + 1];
    byId("size").add(new Option(`By ${from}% ${to === undefined ? "or more" : `to ${to}%`}`, from));
  });
  byId("only").append(...["", "hurt", "helped"].map((value) => new Option("", value)));
  if (alarms.size > 0) byId("only").add(new Option("Differs or is unsafe", "flagged"));
  byId("group").hidden = data.groups.length === 0;

  for (const key of CHOICE_KEYS) {
    byId(key).addEventListener("change", ({ target: { value } }) => {
      const order = value === "helped" ? "reversed" : "";
      goToList(key === "only" ? { only: value, size: "", order } : { [key]: value });
    });
  }
  // A search is one step for Back, however many letters it has.
  byId("search").addEventListener("input", ({ target: { value } }) => {
    goToList({ search: value }, { replace: value !== "" && currentView().search !== "" && !currentView().shader });
  });
  byId("clear").addEventListener("click", () => {
    byId("search").focus();
    goToList(blank(FILTER_KEYS));
  });
}

// "Hurt" and "helped" are about the statistic that the table is sorted by.
function drawFilters(view) {
  const statistic = sortedStatistic(view);
  ["Helped or hurt", `Hurt in ${statistic?.name}`, `Helped in ${statistic?.name}`].forEach((label, index) => {
    Object.assign(byId("only").options[index], { text: label, hidden: index > 0 && !statistic });
  });
  for (const key of CHOICE_KEYS) {
    const select = byId(key);
    // An address from another report may name what this one lacks.
    if (![...select.options].some(({ value }) => value === view[key])) select.add(new Option(view[key], view[key]));
    select.value = view[key];
  }
  if (byId("search").value !== view.search) byId("search").value = view.search;
  byId("only").hidden = !statistic && alarms.size === 0;
  byId("by").hidden = !statistic;
  byId("size").hidden = !statistic || !["hurt", "helped"].includes(view.only);
  byId("clear").hidden = FILTER_KEYS.every((key) => !view[key]);
}
