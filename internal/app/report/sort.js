for (const button of document.querySelectorAll("thead button")) {
  const heading = button.parentElement, table = heading.closest("table");
  const column = heading.cellIndex;
  button.addEventListener("click", () => {
    const rising = heading.getAttribute("aria-sort") !== "ascending";
    for (const other of table.querySelectorAll("[aria-sort]")) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", rising ? "ascending" : "descending");
    const text = row => row.cells[column].textContent;
    const order = column === 0 ? (a, b) => text(a).localeCompare(text(b)) : (a, b) => text(a) - text(b);
    const body = table.tBodies[0];
    body.append(...[...body.rows].sort((a, b) => rising ? order(a, b) : order(b, a)));
  });
}
