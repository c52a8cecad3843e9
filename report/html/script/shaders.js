// The shaders that changed: reading what shader_data.cpp packs, and choosing and ordering them for a view.

const data = JSON.parse(byId("shader-data").textContent);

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

// Each statistic gets its columns, `before` and `delta`. `group` counts from 1, and `diff` is -1 for none.
function unpackShaders() {
  const unpacker = new Unpacker(data.numbers);
  for (const statistic of data.statistics) {
    statistic.before = new Float64Array(data.pipelines.length);
    statistic.delta = new Float64Array(data.pipelines.length);
  }
  return data.pipelines.map((pipeline, row) => {
    const group = unpacker.count();
    const diff = unpacker.count() - 1;
    const app = data.apps[unpacker.count()];
    const stage = data.stages[unpacker.count()];
    const ordinal = unpacker.count();
    for (const { before, delta } of data.statistics) {
      before[row] = unpacker.number();
      if (!Number.isNaN(before[row])) delta[row] = unpacker.number();
    }
    return { row, group, diff, app, stage, name: `${app}/${pipeline}/${stage}${ordinal > 0 ? `#${ordinal + 1}` : ""}` };
  });
}

const shaders = unpackShaders();
const diffCount = shaders.filter(({ diff }) => diff >= 0).length;
// What `fossilstat execute` found wrong, by the shader's name.
const alarms = new Map(JSON.parse(byId("alarm-data").textContent));
const BY_NAME = "name";

// Undefined when the view is sorted by name.
function sortedStatistic(view) {
  const named = data.statistics.find(({ name }) => name === view.sort);
  return named ?? (view.sort === BY_NAME ? undefined : data.statistics.find(({ leading }) => leading));
}

// The worst come first, unless the order is reversed.
function isDescending(statistic, order) {
  return (statistic !== undefined && !statistic.moreIsBetter) !== (order === "reversed");
}

// The class of a change: "good", "bad" or "same".
function toneOf(statistic, delta) {
  if (delta === 0) return "same";
  return delta > 0 === statistic.moreIsBetter ? "good" : "bad";
}

// Where the shader's bar begins, as histogram.cpp has it.
function sizeOf({ before, delta }, row) {
  const percent = (100 * Math.abs(delta[row])) / Math.abs(before[row]);
  let bin = data.edges.length - 1;
  while (data.edges[bin] > percent) --bin;
  return data.edges[bin];
}

function filteredShaders(view) {
  const statistic = sortedStatistic(view);
  const tone = statistic && { helped: "good", hurt: "bad" }[view.only];
  const words = view.search.toLowerCase().split(/\s+/).filter(Boolean);
  return shaders.filter((shader) =>
    (!view.app || shader.app === view.app) &&
    (!view.stage || shader.stage === view.stage) &&
    (!view.group || data.groups[shader.group - 1] === view.group) &&
    (view.only !== "flagged" || alarms.has(shader.name)) &&
    (!tone || toneOf(statistic, statistic.delta[shader.row]) === tone) &&
    (!tone || !view.size || sizeOf(statistic, shader.row) === Number(view.size)) &&
    words.every((word) => shader.name.toLowerCase().includes(word)));
}

// Ties go as in ranking.cpp, which chooses the diffs: to the larger difference, and then by name.
function sortShaders(list, view) {
  const statistic = sortedStatistic(view);
  const sign = isDescending(statistic, view.order) ? -1 : 1;
  if (!statistic) return sign > 0 ? list : list.reverse();
  const { before, delta } = statistic;
  const keys = delta.map((change, row) => {
    if (view.by === "value") return Number.isNaN(before[row]) ? sign * Infinity : before[row] + change;
    return view.by === "difference" ? change : change && change / Math.abs(before[row]);
  });
  const rows = list.map(({ row }) => row);
  rows.sort((left, right) => sign * (keys[left] - keys[right] || delta[left] - delta[right]));
  return rows.map((row) => shaders[row]);
}

// The same array for as long as the view asks for the same list.
const listedShaders = (() => {
  let last = { key: "", list: [] };
  return (view) => {
    const key = JSON.stringify(LIST_KEYS.map((name) => view[name]));
    if (key !== last.key) last = { key, list: sortShaders(filteredShaders(view), view) };
    return last.list;
  };
})();
