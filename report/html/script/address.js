// The address is the page's only state: "#SECTION?KEY=VALUE&...". Controls change it, and all is drawn from it.
// Its values are names rather than indices, so an address also suits the report of a patch's next version.

const FILTER_KEYS = ["search", "app", "stage", "only", "size", "group"];
const LIST_KEYS = [...FILTER_KEYS, "sort", "order", "by"];
// How the reader likes things shown. These outlast a link to other shaders.
const PREFERENCE_KEYS = ["split", "ignore", "whole", "apps", "apps-sort", "apps-order"];
const VIEW_KEYS = [...LIST_KEYS, "page", "shader", "listing", ...PREFERENCE_KEYS];

// Every key is there, and is "" by default.
/** @returns {Record<string, string>} */
function parseAddress(hash) {
  const [, section, query] = /^#?([^?]*)\??(.*)$/s.exec(hash);
  const given = new URLSearchParams(query);
  return Object.fromEntries([["section", section], ...VIEW_KEYS.map((key) => [key, given.get(key) ?? ""])]);
}

function addressOf(view) {
  const encode = (value) => encodeURIComponent(value).replaceAll("%2F", "/");
  const query = VIEW_KEYS.filter((key) => view[key]).map((key) => `${key}=${encode(view[key])}`);
  return `#${view.section}${query.length > 0 ? "?" : ""}${query.join("&")}`;
}

function currentView() {
  return parseAddress(location.hash);
}

function blank(keys) {
  return Object.fromEntries(keys.map((key) => [key, ""]));
}

// With `reveal`, the page scrolls to the open shader or the section. With `replace`, Back skips the view that is left.
async function go(changes, { reveal = false, replace = false } = {}) {
  const address = addressOf({ ...currentView(), ...changes });
  if (replace || address === location.hash) {
    history.replaceState(null, "", address);
  } else {
    history.replaceState({ top: scrollY }, "");
    history.pushState(null, "", address);
  }
  await draw();
  if (reveal) revealView();
}

// A link to a section keeps the view, and a link to some shaders keeps only the preferences.
function follow(address) {
  const target = parseAddress(address);
  const kept = address.includes("?") ? PREFERENCE_KEYS : VIEW_KEYS;
  const view = currentView();
  for (const key of kept) target[key] ||= view[key];
  go(target, { reveal: true });
}

// Shows another list of shaders, from its start.
function goToList(changes, options = {}) {
  go({ section: "shaders", page: "", shader: "", ...changes }, options);
}
