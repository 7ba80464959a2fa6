// Keeps parts of a page fresh. The server renders them; this only fetches and swaps them in.
//
//   data-poll="URL" data-every="MS"  the element is replaced by its twin at URL, again and again
//   data-refresh="URL"               the same, once after each upload
//   data-frames="URL"                an <img> that shows frame after frame
//   data-box="X Y WIDTH HEIGHT"      an element's place in its parent, in fractions
//
// Nothing is fetched while the tab is hidden, so the server then leaves the graph.

const FRAME_PAUSE = 80;

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

async function get(url) {
  while (document.hidden) await pause(250);
  const response = await fetch(url).catch(() => null);
  document.getElementById("offline").hidden = Boolean(response) && response.status !== 403;
  return response;
}

// Changes only what differs, so that the focus, a chosen option and a playing recording stay.
function morph(old, fresh) {
  if (old.dataset.frames) return;
  for (const { name } of [...old.attributes]) {
    if (name !== "style" && !fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  const spare = [...old.children];
  const twinOf = (child) => {
    const at = spare.findIndex((one) => one.tagName === child.tagName && one.id === child.id);
    return at < 0 ? null : spare.splice(at, 1)[0];
  };
  const wanted = [...fresh.childNodes].map((child) => {
    const twin = twinOf(child);
    if (twin) morph(twin, child);
    return twin ?? document.importNode(child, true);
  });
  const same = (node, at) => node === wanted[at] || (!node.tagName && node.isEqualNode(wanted[at]));
  if (old.childNodes.length === wanted.length && [...old.childNodes].every(same)) return;
  // Removing comes first, so that what stays need not move.
  for (const node of [...old.childNodes]) if (!wanted.includes(node)) node.remove();
  wanted.forEach((node, at) => {
    if (old.childNodes[at] !== node) old.insertBefore(node, old.childNodes[at] ?? null);
  });
}

async function update(element, url) {
  const response = await get(url);
  const html = await response?.text().catch(() => "");
  const page = new DOMParser().parseFromString(html ?? "", "text/html");
  const fresh = page.getElementById(element.id);
  if (fresh) morph(element, fresh);
  placeBoxes();
}

const polled = new Set();

async function poll(element) {
  if (polled.has(element)) return;
  polled.add(element);
  while (element.dataset.poll) {
    await pause(Number(element.dataset.every));
    if (element.dataset.poll) await update(element, element.dataset.poll);
  }
  polled.delete(element);
}

async function showFrames(image) {
  for (;;) {
    const response = await get(image.dataset.frames);
    const frame = response?.status === 200 ? await response.blob().catch(() => null) : null;
    if (frame) {
      const shown = image.src;
      image.src = URL.createObjectURL(frame);
      await image.decode().catch(() => {});
      URL.revokeObjectURL(shown);
    }
    image.hidden = !frame;
    await pause(frame ? FRAME_PAUSE : 500);
  }
}

function placeBoxes() {
  for (const box of document.querySelectorAll("[data-box]")) {
    const [left, top, width, height] = box.dataset.box.split(" ").map((part) => `${100 * part}%`);
    Object.assign(box.style, { left, top, width, height });
    box.classList.toggle("chosen", Boolean(box.control?.checked));
  }
}

document.addEventListener("change", placeBoxes);
document.addEventListener("uploaded", () => {
  for (const element of document.querySelectorAll("[data-refresh]")) {
    update(element, element.dataset.refresh).then(() => poll(element));
  }
});
document.querySelectorAll("[data-poll]").forEach(poll);
document.querySelectorAll("[data-frames]").forEach(showFrames);
placeBoxes();
