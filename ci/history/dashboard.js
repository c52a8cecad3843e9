// The address names the row that is open. Without this script the rows still open, but have no address.

const addressedRows = [...document.querySelectorAll("details")].filter((row) => row.id !== "");

function openAddressedRow() {
  for (const row of addressedRows) row.open = `#${row.id}` === location.hash;
  return addressedRows.find((row) => row.open);
}

function revealAddressedRow() {
  const row = openAddressedRow();
  row?.scrollIntoView();
  row?.querySelector("summary").focus({ preventScroll: true });
}

for (const row of addressedRows) {
  row.querySelector("summary").addEventListener("click", (event) => {
    event.preventDefault();
    const top = row.getBoundingClientRect().top;
    history.pushState(null, "", `#${row.open ? row.closest("section").id : row.id}`);
    openAddressedRow();
    // A row above may have closed.
    scrollBy(0, row.getBoundingClientRect().top - top);
  });
}
addEventListener("hashchange", revealAddressedRow);
revealAddressedRow();
