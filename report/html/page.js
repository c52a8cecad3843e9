"use strict";

// The table of affected shaders. Only one page of rows is in the document, so their number does not matter.
const PAGE_ROWS = 100;
const BY_NAME = -1;

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

// Reads what shader_data.cpp packs.
class Unpacker {
  constructor(text) {
    this.text = text;
    this.at = 0;
    this.digits = new Uint8Array(128);
    [..."ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+_"].forEach((letter, digit) => {
      this.digits[letter.charCodeAt(0)] = digit;
    });
  }

  count() {
    for (let total = 0, weight = 1; ; weight *= 32) {
      const digit = this.digits[this.text.charCodeAt(this.at++)];
      total += (digit & 31) * weight;
      if (digit < 32) return total;
    }
  }

  number() {
    const code = this.count();
    if (code === 0) return NaN;
    if (code > 1) return code % 2 === 0 ? (code - 2) / 2 : (1 - code) / 2;
    const start = this.at;
    this.at = this.text.indexOf(" ", start) + 1;
    return Number(this.text.slice(start, this.at));
  }
}

function unpackShaders() {
  const unpacker = new Unpacker(data.numbers);
  for (const statistic of data.statistics) {
    statistic.before = new Float64Array(data.pipelines.length);
    statistic.delta = new Float64Array(data.pipelines.length);
  }
  return data.pipelines.map((pipeline, row) => {
    const [app, stage, ordinal] = [unpacker.count(), unpacker.count(), unpacker.count()];
    for (const { before, delta } of data.statistics) {
      before[row] = unpacker.number();
      if (!Number.isNaN(before[row])) delta[row] = unpacker.number();
    }
    const name = `${data.apps[app]}/${pipeline}/${data.stages[stage]}${ordinal > 0 ? `#${ordinal + 1}` : ""}`;
    return { row, app, stage, name };
  });
}

const shaders = unpackShaders();
const view = { column: BY_NAME, descending: false, page: 0, shaders };

const measures = {
  relative: ({ before, delta }, row) => delta[row] && delta[row] / Math.abs(before[row]),
  absolute: ({ delta }, row) => delta[row],
  value: ({ before, delta }, row) => before[row] + delta[row] || 0,
};

function verdictOf(statistic, row) {
  if (statistic.delta[row] === 0) return "same";
  return statistic.delta[row] > 0 === statistic.moreIsBetter ? "good" : "bad";
}

function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

const plainNumbers = new Intl.NumberFormat("en-US", { maximumFractionDigits: 6 });
function numberText(number) {
  return Math.abs(number) <= Number.MAX_SAFE_INTEGER ? plainNumbers.format(number) : number.toExponential(6);
}

function valueCell(statistic, row) {
  const [before, delta] = [statistic.before[row], statistic.delta[row]];
  if (delta === 0) return element("td", Number.isNaN(before) ? "" : numberText(before), "same");
  const percent = before === 0 ? "inf" : Math.abs((100 * delta) / before).toFixed(2);
  const cell = element("td", `${delta > 0 ? "+" : "-"}${percent}%`, verdictOf(statistic, row));
  cell.append(element("small", `${numberText(before)} \u2192 ${numberText(before + delta)}`));
  return cell;
}

function drawPage() {
  const first = view.page * PAGE_ROWS;
  const shown = view.shaders.slice(first, first + PAGE_ROWS);
  const table = byId("shader-table");
  table.tBodies[0].replaceChildren(...shown.map(({ name, row }) => {
    const line = document.createElement("tr");
    const heading = document.createElement("th");
    heading.append(element("button", name));
    line.append(heading, ...data.statistics.map((statistic) => valueCell(statistic, row)));
    return line;
  }));
  table.parentElement.scrollTop = 0;
  [...table.tHead.rows[0].cells].forEach((cell, index) => {
    cell.ariaSort = index - 1 !== view.column ? null : view.descending ? "descending" : "ascending";
  });
  const range = `${numberText(first + 1)}\u2013${numberText(first + shown.length)} of ${numberText(view.shaders.length)}`;
  const kept = `. This file holds the ${numberText(shaders.length)} largest changes of ${numberText(data.affected)}.`;
  byId("count").textContent = (shown.length > 0 ? range : "No shader fits") + (shaders.length < data.affected ? kept : "");
  byId("previous").disabled = first === 0;
  byId("next").disabled = first + PAGE_ROWS >= view.shaders.length;
}

function filteredShaders() {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const [app, stage] = [byId("app").value, byId("stage").value];
  const [verdict, column] = byId("verdict").value.split(" ");
  return shaders.filter((shader) =>
    (app === "" || shader.app === Number(app)) &&
    (stage === "" || shader.stage === Number(stage)) &&
    (verdict === "" || verdictOf(data.statistics[column], shader.row) === verdict) &&
    words.every((word) => shader.name.toLowerCase().includes(word)));
}

function update() {
  const measure = measures[byId("measure").value];
  const statistic = data.statistics[view.column];
  const keys = Float64Array.from(shaders, ({ row }) => (statistic ? measure(statistic, row) : row));
  const sign = view.descending ? -1 : 1;
  view.shaders = filteredShaders().sort((left, right) => sign * (keys[left.row] - keys[right.row]) || 0);
  view.page = 0;
  drawPage();
}

// The worst come first, and a second click turns that round.
function sortBy(column, toggle) {
  const worstFirst = column !== BY_NAME && !data.statistics[column].moreIsBetter;
  view.descending = toggle && column === view.column ? !view.descending : worstFirst;
  view.column = column;
  update();
}

function fillControls() {
  for (const [key, names] of [["app", data.apps], ["stage", data.stages]]) {
    const used = new Set(shaders.map((shader) => shader[key]));
    names.forEach((name, index) => used.has(index) && byId(key).add(new Option(name, index)));
  }
  data.statistics.forEach(({ name }, column) => {
    byId("verdict").append(new Option(`Hurt in ${name}`, `bad ${column}`), new Option(`Helped in ${name}`, `good ${column}`));
  });
  ["Shader", ...data.statistics.map(({ name }) => name)].forEach((name, index) => {
    const heading = document.createElement("th");
    heading.append(element("button", name));
    heading.addEventListener("click", () => sortBy(index - 1, true));
    byId("shader-table").tHead.rows[0].append(heading);
  });
}

function clearFilters() {
  for (const id of ["search", "app", "stage", "verdict"]) byId(id).value = "";
}

function showApplication(event) {
  const cell = event.target.closest("tr[data-app] > *");
  if (!cell) return;
  clearFilters();
  byId("app").value = cell.parentElement.dataset.app;
  const leadingCells = 2;
  sortBy(cell.cellIndex < leadingCells ? view.column : cell.cellIndex - leadingCells, false);
  byId("shaders").scrollIntoView();
}

// Rows of the summary and plots are both in the order of the statistics.
function showStatistic(event) {
  const column = [...event.currentTarget.children].findIndex((child) => child.contains(event.target));
  if (column < 0 || !getSelection().isCollapsed) return;
  clearFilters();
  const bar = event.target.closest("rect");
  if (bar) byId("verdict").value = `${bar.getAttribute("class")} ${column}`;
  sortBy(column, false);
  if (bar?.classList.contains("good")) sortBy(column, true);
  byId("shaders").scrollIntoView();
}

function shellWord(word) {
  return /^[\w+=/.,:@%-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

function showShader(event) {
  const name = event.target.closest("th")?.textContent;
  if (!name) return;
  const chosen = byId("chosen");
  const [command, link] = chosen.children;
  command.textContent = `fossilstat diff ${[...data.runs, name].map(shellWord).join(" ")}${data.databaseFlag}`;
  const diff = [...byId("assembly").querySelectorAll("details")].find((each) => each.querySelector("code").textContent === name);
  link.hidden = !diff;
  link.onclick = (click) => {
    click.preventDefault();
    diff.open = true;
    diff.scrollIntoView();
  };
  chosen.hidden = false;
  chosen.scrollIntoView({ block: "nearest" });
}

fillControls();
for (const id of ["search", "app", "stage", "verdict", "measure"]) byId(id).addEventListener("input", update);
for (const [id, step] of [["previous", -1], ["next", 1]]) {
  byId(id).addEventListener("click", () => {
    view.page += step;
    drawPage();
  });
}
byId("heat-map").addEventListener("click", showApplication);
for (const id of ["totals", "plots"]) byId(id).addEventListener("click", showStatistic);
byId("shader-table").tBodies[0].addEventListener("click", showShader);
sortBy(data.statistics.findIndex(({ leading }) => leading), false);
