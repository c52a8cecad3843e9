// The panel that opens below a shader's row.

const ASSEMBLY = "asm";
const DIFF_SWITCHES = ["split", "ignore", "whole"];
const LISTING_TITLES = new Map([[ASSEMBLY, "Assembly"], ["spirv", "SPIR-V"]]);

function shellWord(word) {
  return /^[\w+=/.,:@%-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

function diffCommand(shader, listing, view) {
  // Bytes that are not UTF-8 have become U+FFFD, so `diff` would not know the application by that name.
  const name = shader.name.includes("\ufffd") ? shader.name.slice(shader.app.length + 1) : shader.name;
  const words = ["fossilstat", "diff", ...data.runs, name];
  if (listing && listing.name !== ASSEMBLY) words.push("--listing", listing.name);
  if (view.split) words.push("-y");
  if (view.ignore) words.push("-i");
  return words.map(shellWord).join(" ") + data.databaseFlag;
}

function listingOption({ name, lines }) {
  return new Option(`${LISTING_TITLES.get(name) ?? name}${lines === undefined ? " (the same)" : ""}`, name);
}

// What to say above the lines, and the lines.
function diffContent(listing, view) {
  if (!listing) return [diffCount > 0 ? "This page does not hold its diff. To see it:" : "This page has no diffs."];
  if (listing.lines === undefined) return ["This listing is the same in both runs."];
  const stretches = stretchesOf(listing, view.ignore !== "");
  const count = (kind) => stretches.reduce((sum, each) => sum + each[kind].length, 0);
  const [removed, added] = [count("removed"), count("added")];
  const status = `${counted(removed, "line")} removed, ${numberText(added)} added`;
  const rows = diffRows(stretches, view.split !== "", view.whole !== "");
  return [removed + added > 0 ? status : "Only the numbers of registers, values and labels differ.", ...rows];
}

function wireDiffPanel(find, list, rank) {
  // The address names another section after a click in the top bar.
  const section = "shaders";
  find("listing").addEventListener("change", ({ target }) => go({ section, listing: target.value }));
  for (const key of DIFF_SWITCHES) {
    find(key).addEventListener("change", ({ target }) => go({ section, [key]: target.checked ? "1" : "" }));
  }
  for (const [id, step] of Object.entries({ "previous-shader": -1, "next-shader": 1 })) {
    find(id).disabled = list[rank + step] === undefined;
    find(id).addEventListener("click", () => stepShader(step));
  }
  find("copy-link").addEventListener("click", ({ target }) => {
    copyText(new URL(addressOf({ ...currentView(), section }), location.href).href, target);
  });
  find("close-diff").addEventListener("click", closeShader);
}

function diffPanel(list, rank, listings, view) {
  const panel = byId("diff-template").content.firstElementChild.cloneNode(true);
  const find = (id) => panel.querySelector(`#${id}`);
  const shader = list[rank];
  const listing = listings.find(({ name }) => name === (view.listing || ASSEMBLY)) ?? listings[listings.length - 1];
  const [status, ...rows] = diffContent(listing, view);
  find("diff-title").append(`${numberText(rank + 1)}. ${shader.name}`);
  find("diff-options").hidden = !listing;
  find("listing").append(...listings.map(listingOption));
  find("listing").value = listing?.name;
  for (const key of DIFF_SWITCHES) find(key).checked = view[key] !== "";
  const alarm = alarms.get(shader.name);
  find("diff-alarm").hidden = !alarm;
  if (alarm) {
    const finding = alarm.finding === "unsafe" ? "is unsafe" : "gives other results";
    find("diff-alarm b").append(`The new code ${finding}: ${alarm.reason}`);
    find("diff-alarm pre").append(alarm.detail);
  }
  find("diff-status").append(status);
  find("diff-command").append(diffCommand(shader, listing, view));
  find("diff-lines").append(...rows);
  find("diff-lines").classList.toggle("two-sides", view.split !== "");
  wireDiffPanel(find, list, rank);
  return panel;
}
