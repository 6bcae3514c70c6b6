// Search and filters for the table. The page reads well without them, so they start hidden.
const list = document.getElementById("rows");
const search = document.getElementById("search");
const controls = document.getElementById("controls");
const fold = (text) => text.normalize("NFKC").toLowerCase();
const ranked = [...list.children].map((row) => ({
  row,
  name: fold(row.querySelector(".name > span").textContent),
  text: fold(row.textContent),
  tags: row.dataset.tags.split(" "),
}));
const amountOf = { later: "later", saving: "saving", findings: "saving" };

// The exact name comes first, then a file of that name, then any name that holds the words.
function closeness(name, words) {
  const typed = words.join(" ");
  const file = name.split(/[/:]/).pop();
  const tests = [name === typed, file === typed || file === `${typed}.md`, words.every((word) => name.includes(word)), true];
  return tests.indexOf(true);
}

function filter() {
  const words = fold(search.value).trim().split(/\s+/);
  const tag = controls.querySelector(":checked").value;
  const amount = ({ row }) => row.dataset[amountOf[tag]] ?? 0;
  for (const { row, text, tags } of ranked) {
    row.hidden = !((!tag || tags.includes(tag)) && words.every((word) => text.includes(word)));
  }
  const shown = ranked.filter(({ row }) => !row.hidden);
  shown.sort((a, b) => closeness(a.name, words) - closeness(b.name, words) || amount(b) - amount(a));
  const present = list.querySelectorAll(".row:not([hidden])");
  if (shown.some(({ row }, index) => row !== present[index])) list.append(...shown.map(({ row }) => row));
  document.getElementById("count").textContent = `Showing ${shown.length.toLocaleString("en")} of ${ranked.length.toLocaleString("en")}`;
}

// A link must reach its row even if that is closed or filtered out.
function reveal(hash) {
  const row = document.getElementById(hash.slice(1))?.closest(".row");
  if (!row) return;
  if (row.hidden) {
    search.value = "";
    controls.querySelector("[type=radio]").checked = true;
    filter();
  }
  row.open = true;
  row.scrollIntoView();
  row.firstElementChild.focus({ preventScroll: true });
}

controls.hidden = false;
controls.addEventListener("input", filter);
addEventListener("click", (event) => {
  const link = event.target.closest("a");
  // After the browser's own jump, which would take the focus away again.
  if (link) setTimeout(reveal, 0, link.hash);
});
// On Back, the browser restores the controls after these events, and says nothing of it.
for (const type of ["pageshow", "popstate"]) addEventListener(type, () => setTimeout(filter));
filter();
reveal(location.hash);
