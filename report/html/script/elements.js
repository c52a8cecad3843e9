// Making and finding elements. Text from captures only ever becomes text nodes and attributes' values.

/** @returns {any} */
function byId(id) {
  return document.getElementById(id);
}

/** @returns {any} */
function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== null) made.setAttribute(name, value);
  }
  made.append(...children);
  return made;
}

// What an event happened in, or null.
function closestTo(event, selector) {
  return event.target.closest?.(selector) ?? null;
}

const plainNumbers = new Intl.NumberFormat("en-US", { maximumFractionDigits: 6 });

function numberText(number) {
  return Math.abs(number) <= Number.MAX_SAFE_INTEGER ? plainNumbers.format(number) : number.toExponential(6);
}

function counted(count, noun) {
  return `${numberText(count)} ${noun}${count === 1 ? "" : "s"}`;
}

// `direction` is "ascending", "descending", or null when the table is sorted by another column.
function sortHeading(id, name, direction, sort) {
  const heading = element("th", { "aria-sort": direction }, element("button", { id }, name));
  heading.addEventListener("click", sort);
  return heading;
}

// How many columns a table has depends on the driver and the patch, so no fixed width tells when it must wrap.
// Measuring is slow, so one that has wrapped stays so until the window changes.
function fitTable(table) {
  if (table.classList.contains("wrapped")) return;
  table.classList.toggle("wrapped", table.offsetWidth > table.parentElement.clientWidth + 1);
}
