// Sorting the table of projects. A cell's key is one number, or several with the weightiest first.
const table = document.getElementById("projects");
const numbers = (cell) => cell.dataset.key.replaceAll(",", "").split(" ");

function compare(a, b) {
  if (!a.dataset.key) return a.textContent.localeCompare(b.textContent);
  return numbers(a).map((number, index) => number - numbers(b)[index]).find(Boolean) ?? 0;
}

table.tHead.addEventListener("click", (event) => {
  const heading = event.target.closest("th");
  if (!heading) return;
  const column = heading.cellIndex;
  const order = heading.getAttribute("aria-sort");
  const sign = (order ? order === "descending" : column === 0) ? 1 : -1;
  table.querySelector("[aria-sort]").removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const [body] = table.tBodies;
  body.append(...[...body.rows].sort((a, b) => sign * compare(a.cells[column], b.cells[column])));
});
