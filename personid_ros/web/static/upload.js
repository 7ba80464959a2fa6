// Lets files and folders be dropped on a form, and sends it without leaving the page, so that
// the choice of files outlasts a refusal. Without this script the form is an ordinary one.

const form = document.querySelector("form[data-most-files]");
let chosen = []; // of [path, File]

function choose(files) {
  chosen = files;
  const summary = form.querySelector("output");
  const size = (totalBytes() / 2 ** 20).toFixed(1);
  summary.value = `${chosen.length === 1 ? chosen[0][0] : `${chosen.length} files`}, ${size} MB`;
  summary.parentElement.hidden = !chosen.length;
}

const totalBytes = () => chosen.reduce((sum, [, file]) => sum + file.size, 0);

async function filesIn(entry) {
  if (entry.isFile) {
    return [[entry.fullPath.slice(1), await new Promise((...ends) => entry.file(...ends))]];
  }
  const reader = entry.createReader();
  const found = [];
  // A folder is listed a hundred entries at a time.
  for (let some; (some = await new Promise((...ends) => reader.readEntries(...ends))).length; ) {
    for (const child of some) found.push(...(await filesIn(child)));
  }
  return found;
}

async function drop(event) {
  const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
  const lists = items.map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry ? filesIn(entry) : [[file.name, file]];
  });
  try {
    const dropped = (await Promise.all(lists)).flat();
    choose([...chosen, ...dropped]);
  } catch {
    say("What was dropped could not be read.", "bad");
  }
}

function say(text, kind = "") {
  const line = Object.assign(document.createElement("p"), { className: `notice ${kind}` });
  line.textContent = text;
  show([line]);
}

function show(nodes) {
  const result = document.getElementById("result");
  result.replaceChildren(...nodes);
  result.scrollIntoView({ block: "nearest" });
}

async function send() {
  const { mostFiles, mostBytes, limits } = form.dataset;
  if (chosen.length > Number(mostFiles) || totalBytes() > Number(mostBytes)) {
    return say(`One upload may have at most ${limits}. Nothing was sent.`, "bad");
  }
  const body = new FormData(form);
  body.delete("files");
  for (const [path, file] of chosen) body.append("files", file, path);
  say("Sending and reading the files…");
  const html = await fetch(form.action, { method: "POST", body })
    .then((response) => response.text())
    .catch(() => "The server did not answer, or a file could not be read. Try again.");
  const result = new DOMParser().parseFromString(html, "text/html").getElementById("result");
  if (!result) return say(html, "bad");
  show([...result.children]);
  if ("stored" in result.dataset) {
    form.reset();
    choose([]);
  }
  document.dispatchEvent(new Event("uploaded"));
}

if (form) {
  const zone = form.querySelector(".drop");
  // Anywhere on the page: beside the zone, the browser would open the file in its place.
  for (const kind of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(kind, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      zone.classList.toggle("over", kind === "dragover");
      if (kind === "drop") drop(event);
    });
  }
  zone.addEventListener("change", ({ target }) => {
    const picked = [...target.files].map((file) => [file.webkitRelativePath || file.name, file]);
    choose([...chosen, ...picked]);
    target.value = "";
  });
  zone.querySelector("[data-clear]").addEventListener("click", () => choose([]));
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (form.hasAttribute("aria-busy")) return;
    form.setAttribute("aria-busy", "true");
    await send().finally(() => form.removeAttribute("aria-busy"));
  });
}
