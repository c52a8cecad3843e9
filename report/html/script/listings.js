// Reads the diffs that diffs.cpp bundles and packed_diff.h describes. No lines are compared here.

const bundles = [...document.querySelectorAll("script.bundle")].map((script) => ({
  first: Number(script.getAttribute("data-first")),
  script,
  diffs: null,
}));

function inflateJson(base64) {
  const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  // @ts-ignore: the TypeScript of Debian 12 does not know DecompressionStream.
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

async function listingsOf(shader) {
  if (shader.diff < 0) return [];
  const bundle = bundles.filter(({ first }) => first <= shader.diff).pop();
  bundle.diffs ??= inflateJson(bundle.script.textContent);
  return (await bundle.diffs)[shader.diff - bundle.first];
}

// The listing as stretches of kept lines, each with the lines that were removed and added after it. A kept line is a
// pair, before and after. A line has a `number`, and a `text` that is null if the page left it out.
function stretchesOf(listing, ignoreNumbering) {
  const [before, after] = [[], []];
  const counts = [0];
  for (const line of listing.lines.split("\n")) {
    const text = line === "~" ? null : line.slice(1);
    if (line[0] !== "+") before.push({ number: before.length + 1, text });
    if (line[0] !== "-") after.push({ number: after.length + 1, text });
    while ((counts.length - 1) % 3 !== "-+".indexOf(line[0]) + 1) counts.push(0);
    ++counts[counts.length - 1];
  }
  const runs = ignoreNumbering ? listing.renumbered : counts;
  const stretches = [];
  for (let run = 0, left = 0, right = 0; run < runs.length; run += 3) {
    const [kept, removed = 0, added = 0] = runs.slice(run, run + 3);
    stretches.push({
      kept: Array.from({ length: kept }, () => [before[left++], after[right++]]),
      removed: before.slice(left, (left += removed)),
      added: after.slice(right, (right += added)),
    });
  }
  return stretches;
}
