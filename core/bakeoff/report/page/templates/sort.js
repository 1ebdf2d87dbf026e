// A heading sorts its table, and a second click turns it round. Cells without a number stay last.
const collator = new Intl.Collator(undefined, { numeric: true });
const numberIn = (cell) => Number(cell.dataset.number?.replace("inf", "Infinity"));

function compare(one, other, sign) {
  const [a, b] = [numberIn(one), numberIn(other)];
  if (isNaN(a) && isNaN(b)) return sign * collator.compare(one.textContent, other.textContent);
  if (isNaN(a) || isNaN(b)) return isNaN(a) ? 1 : -1;
  return sign * ((a > b) - (a < b));
}

for (const heading of document.querySelectorAll("thead th")) {
  const button = document.createElement("button");
  button.append(...heading.childNodes);
  heading.append(button);
  heading.addEventListener("click", () => {
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const body = heading.closest("table").tBodies[0];
    const column = heading.cellIndex;
    body.append(...[...body.rows].sort((a, b) => compare(a.cells[column], b.cells[column], sign)));
  });
}
