const form = document.querySelector("form"), list = document.querySelector("#reviews");
const { search, label, order } = form.elements;

// Case, accents and the shape of an apostrophe do not count in a search.
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").replace(/[‘’]/g, "'").toLowerCase();

const reviews = [...list.children].map((item) => ({
  item,
  score: Number(item.dataset.score),
  sure: Number(item.dataset.sure),
  text: folded([...item.querySelectorAll(".row bdi, .text")].map((each) => each.textContent).join(" ")),
  row: folded(item.querySelector(".row").textContent.split(" · ")[0]),
}));

const keys = {
  file: () => 0,
  strongest: (each) => -Math.abs(each.score),
  negative: (each) => each.score,
  positive: (each) => -each.score,
  unsure: (each) => each.sure,
};

function sort() {
  const key = (each) => (Number.isNaN(keys[order.value](each)) ? Number.MAX_VALUE : keys[order.value](each));
  const sorted = document.createDocumentFragment();
  list.replaceChildren();
  for (const { item } of reviews.toSorted((a, b) => key(a) - key(b))) sorted.append(item);
  list.append(sorted);
}

function filter() {
  const query = folded(search.value).trim(), terms = query.split(/\s+/);
  let count = 0;
  for (const { item, text, row } of reviews) {
    const found = terms.every((term) => text.includes(term)) || row === query || row.endsWith(` ${query}`);
    item.hidden = !found || (label.selectedIndex > 0 && item.dataset.label !== label.value);
    count += !item.hidden;
  }
  const [some, all] = [count, reviews.length].map((number) => number.toLocaleString("en"));
  document.querySelector("#shown").textContent = some === all ? "" : `Showing ${some} of ${all} texts.`;
}

order.addEventListener("change", sort);
label.addEventListener("change", filter);
search.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
form.hidden = reviews.length < 2;

// A link of the summary must reach its text, even if that is filtered out.
for (const link of document.querySelectorAll("blockquote a")) {
  link.addEventListener("click", () => {
    [search.value, label.selectedIndex] = ["", 0];
    filter();
  });
}
