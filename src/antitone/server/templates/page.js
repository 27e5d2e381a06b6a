const $ = (selector) => document.querySelector(selector);

function say(place, kind, text) {
  place.replaceChildren(Object.assign(document.createElement("p"), { className: kind, textContent: text }));
}

// Shows that work is going on in `place`, and then the server's answer or its refusal.
async function ask(place, working, address, body, signal) {
  say(place, "working", working);
  try {
    const response = await fetch(address, { method: "POST", body, signal });
    const answer = await response.json();
    if (response.ok) {
      place.innerHTML = answer.html; // the server's templates have escaped every text in it
      return answer;
    }
    say(place, "alert quoted", answer.detail);
  } catch {
    if (!signal.aborted) say(place, "alert", "The server gave no answer. Check that it is running, and look in its log for an error.");
  }
}

// One review

const box = $("#text");
let reviewing = new AbortController();

function edited() {
  const { scrollX, scrollY } = window;
  box.style.height = "auto";
  box.style.height = `${box.scrollHeight + 2}px`;
  window.scrollTo(scrollX, scrollY);
  $("#answer").classList.toggle("stale", box.value !== history.state?.text);
}

// The text is kept in the history and not in the address, which proxies log.
async function showHistory() {
  const text = history.state?.text ?? "";
  if (box.value !== text) box.value = text;
  edited();
  reviewing.abort();
  const { signal } = (reviewing = new AbortController()), body = JSON.stringify({ texts: [text] });
  for (const place of $("#answer").children) place.replaceChildren();
  const answer = text && (await ask($("#explanation"), "Reading the review…", "page/explain", body, signal));
  if (answer?.has_opposite) await ask($("#rewrites"), "Writing the opposite review…", "page/flip", body, signal);
}

$("#review").addEventListener("submit", (event) => {
  event.preventDefault();
  if (box.value !== history.state?.text) history.pushState({ text: box.value }, "");
  showHistory();
});
box.addEventListener("input", edited);
box.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    box.form.requestSubmit();
  }
});
window.addEventListener("resize", edited);
window.addEventListener("popstate", showHistory);
if (history.state) showHistory();

$("#rewrites").addEventListener("click", async ({ target }) => {
  if (!target.matches("button")) return;
  const rewrite = target.parentElement.querySelector(".quoted");
  if (navigator.clipboard) {
    await navigator.clipboard.writeText(rewrite.textContent);
  } else { // plain HTTP to another machine has no clipboard object
    rewrite.closest("details")?.setAttribute("open", "");
    getSelection().selectAllChildren(rewrite);
    document.execCommand("copy");
  }
  target.textContent = "Copied";
  setTimeout(() => (target.textContent = "Copy"), 2000);
});

// A file

const picker = $("#file"), form = $("#upload");
let uploading = new AbortController();

async function upload() {
  const [file] = picker.files;
  if (!file) return picker.click();
  uploading.abort();
  const { signal } = (uploading = new AbortController());
  for (const link of document.querySelectorAll("#drop a")) URL.revokeObjectURL(link.href);
  $("#themes").replaceChildren();
  if (file.size > picker.dataset.most) {
    const cause = `${file.name} is over ${picker.dataset.most / 1e6} MB.`;
    return say($("#labels"), "alert quoted", `${cause} Split it, or use the antitone command, which has no such limit.`);
  }
  const query = new URLSearchParams([["name", file.name], ...new FormData(form)]);
  const steps = [["labels", "Labelling the reviews…"], ["themes", "Finding the themes. A large file takes a few minutes…"]];
  for (const [part, working] of steps) {
    const answer = await ask($(`#${part}`), working, `page/${part}?${query}`, file, signal);
    if (!answer) return ($("#columns").open ||= $(`#${part}`).textContent.includes("the box"));
    const bytes = Uint8Array.from(atob(answer.content), (letter) => letter.charCodeAt(0));
    $(`#${part} a`).href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
    $("#names").replaceChildren(...answer.columns.map((name) => new Option(name, name)));
  }
}

function uploadNew() {
  for (const column of form.querySelectorAll("[name]")) column.value = "";
  if (picker.files.length) upload();
}

picker.addEventListener("change", uploadNew);
form.addEventListener("submit", (event) => {
  event.preventDefault();
  upload();
});
for (const name of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(name, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dragging", name === "dragover");
    if (name !== "drop") return;
    $("#drop").scrollIntoView();
    if (event.dataTransfer.files.length !== 1) return say($("#labels"), "alert", "Drop one file at a time.");
    picker.files = event.dataTransfer.files;
    uploadNew();
  });
}
