// Lays out the lines of a diff, in one column or two.

const CONTEXT_LINES = 3;
const LINES_AT_ONCE = 2000;

// The text, with the words marked that differ from those of a line that is otherwise the same.
function markedWords(text, other) {
  const wordsOf = (line) => line.split(/([\s,]+)/);
  const [words, others] = [wordsOf(text), wordsOf(other ?? "")];
  const same = words.filter((word, index) => index % 2 === 0 && word !== "" && word === others[index]).length;
  if (words.length !== others.length || same * 6 < words.length) return [text];
  return words.map((word, index) => (index % 2 === 1 || word === others[index] ? word : element("mark", {}, word)));
}

function numberCell(line) {
  return element("i", {}, line ? String(line.number) : "");
}

function changedCell(line, kind, counterpart) {
  if (!line) return element("span", { class: "blank" });
  return element("span", { class: kind }, ...markedWords(line.text, counterpart?.text));
}

function diffLine(...cells) {
  return element("div", { class: "line" }, ...cells);
}

// The functions below give a function for each row, so that only the rows that are shown get made.

function keptRow([before, after], twoSides) {
  const text = (line) => element("span", {}, line.text);
  if (twoSides) return () => diffLine(numberCell(before), text(before), numberCell(after), text(after));
  return () => diffLine(numberCell(before), numberCell(after), text(before));
}

function changedRows({ removed, added }, twoSides) {
  const gone = (index) => changedCell(removed[index], "removed", added[index]);
  const come = (index) => changedCell(added[index], "added", removed[index]);
  if (twoSides) {
    const longer = removed.length > added.length ? removed : added;
    return longer.map((_, index) => () =>
      diffLine(numberCell(removed[index]), gone(index), numberCell(added[index]), come(index)));
  }
  return [
    ...removed.map((line, index) => () => diffLine(numberCell(line), numberCell(null), gone(index))),
    ...added.map((line, index) => () => diffLine(numberCell(null), numberCell(line), come(index))),
  ];
}

// A button that gives way to the rows.
function foldedRows(label, rows) {
  const button = element("button", { class: "gap" }, label);
  button.addEventListener("click", () => {
    const shown = element("div", { tabindex: -1 }, ...madeRows(rows));
    button.replaceWith(shown);
    shown.focus({ preventScroll: true });
  });
  return button;
}

function madeRows(rows) {
  const rest = rows.slice(LINES_AT_ONCE);
  const made = rows.slice(0, LINES_AT_ONCE).map((make) => make());
  return rest.length > 0 ? [...made, foldedRows(`Show more: ${counted(rest.length, "row")} to go`, rest)] : made;
}

function isOnPage([before, after]) {
  return before.text !== null && after.text !== null;
}

function keptRows(kept, twoSides) {
  const rows = [];
  for (let at = 0; at < kept.length; ) {
    const start = at;
    while (at < kept.length && !isOnPage(kept[at])) ++at;
    const label = `${counted(at - start, "unchanged line")} left out to keep the page small`;
    rows.push(at > start ? () => element("div", { class: "gap" }, label) : keptRow(kept[at++], twoSides));
  }
  return rows;
}

// Keeps `head` and `tail` lines in sight.
function contextRows(kept, head, tail, twoSides) {
  const middle = kept.slice(head, Math.max(head, kept.length - tail));
  if (middle.length <= CONTEXT_LINES || !middle.some(isOnPage)) return keptRows(kept, twoSides);
  const fold = () => foldedRows(`Show ${counted(middle.length, "unchanged line")}`, keptRows(middle, twoSides));
  return [...keptRows(kept.slice(0, head), twoSides), fold, ...keptRows(kept.slice(kept.length - tail), twoSides)];
}

function diffRows(stretches, twoSides, whole) {
  return madeRows(stretches.flatMap((stretch, index) => {
    const changed = changedRows(stretch, twoSides);
    const [head, tail] = [index > 0 ? CONTEXT_LINES : 0, changed.length > 0 ? CONTEXT_LINES : 0];
    return (whole ? keptRows(stretch.kept, twoSides) : contextRows(stretch.kept, head, tail, twoSides)).concat(changed);
  }));
}
