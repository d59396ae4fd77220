// The page viewer: zooming, dragging, and turning pages with the arrow keys.

import { layTiles } from "./tiles.js";

const STEP = 1.5;
// Any page zooms this far, and a large one until each of its pixels is two wide.
const USUAL_ZOOM = 8;
const MOST_ENLARGED = 2;

const viewer = document.querySelector("[data-viewer]");
const stage = viewer.querySelector(".viewer-stage");
const sheet = stage.querySelector(".page-image");
const image = sheet.querySelector("img");
let zoom = 1;
let fullWidth = 0;
let isSharpened = false;

async function sharpen() {
  isSharpened = true;
  const { service, zoomUrl } = viewer.dataset;
  // Pictures that are no document's pages, or must not say whose they are, have no tiles.
  if (zoomUrl) image.src = zoomUrl;
  if (!service) return;
  const info = await fetch(`${service}/info.json`).then((response) => response.json()).catch(() => null);
  isSharpened = Boolean(info?.tiles);
  if (!isSharpened) return;
  fullWidth = info.width;
  layTiles({ stage, image, service, info, explain });
}

// Keeps the point under (x, y), by default the middle of the stage, where it is.
function zoomTo(wanted, point) {
  const frame = stage.getBoundingClientRect();
  const { x, y } = point ?? { x: frame.left + frame.width / 2, y: frame.top + frame.height / 2 };
  const before = sheet.getBoundingClientRect();
  const most = Math.max(USUAL_ZOOM, (MOST_ENLARGED * fullWidth * zoom) / before.width);
  zoom = Math.min(Math.max(wanted, 1), most);
  sheet.style.setProperty("--zoom", zoom);
  const after = sheet.getBoundingClientRect();
  stage.scrollBy(
    after.left + ((x - before.left) / before.width) * after.width - x,
    after.top + ((y - before.top) / before.height) * after.height - y,
  );
  stage.classList.toggle("is-zoomed", zoom > 1);
  viewer.querySelector("[data-zoom-level]").value = `${Math.round(zoom * 100)}%`;
  if (zoom > STEP && !isSharpened) sharpen();
}

const turn = (direction) => viewer.querySelector(`a[rel=${direction}]`)?.click();
const zoomActions = { in: () => zoomTo(zoom * STEP), out: () => zoomTo(zoom / STEP), fit: () => zoomTo(1) };
const zoomKeys = { "+": zoomActions.in, "=": zoomActions.in, "-": zoomActions.out, 0: zoomActions.fit };
const turnKeys = { ArrowLeft: () => turn("prev"), ArrowRight: () => turn("next") };

viewer.addEventListener("click", (event) => zoomActions[event.target.dataset.zoom]?.());

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select, textarea")) return;
  if (viewer.contains(event.target)) zoomKeys[event.key]?.();
  // On a zoomed page the arrows scroll.
  if (zoom === 1) turnKeys[event.key]?.();
});

stage.addEventListener("dblclick", (event) => zoomTo(zoom > 1 ? 1 : STEP ** 2, event));
stage.addEventListener("dragstart", (event) => event.preventDefault());
stage.addEventListener("pointermove", (event) => {
  const isDragging = event.pointerType === "mouse" && event.buttons === 1 && sheet.contains(event.target);
  if (isDragging && !event.defaultPrevented) stage.scrollBy(-event.movementX, -event.movementY);
});
stage.addEventListener(
  "wheel",
  (event) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    zoomTo(zoom * Math.exp(-event.deltaY / 300), event);
  },
  { passive: false },
);

function explain(failure) {
  if (!failure || viewer.querySelector(".notice")) return;
  const notice = Object.assign(document.createElement("p"), { className: "notice warning", role: "alert" });
  notice.textContent = failure;
  stage.before(notice);
}

// A broken picture says nothing of its cause, so the server is asked for it.
async function explainFailure() {
  const answer = await fetch(image.src).then((response) => response.json()).catch(() => null);
  explain(answer?.detail);
}

image.addEventListener("error", explainFailure);
if (image.complete && !image.naturalWidth) explainFailure();

sheet.style.setProperty("--ratio", image.getAttribute("width") / image.getAttribute("height"));

const current = document.querySelector(".thumbnails [aria-current]");
current?.parentElement.scrollTo(
  current.offsetLeft - current.parentElement.clientWidth / 3,
  current.offsetTop - current.parentElement.clientHeight / 3,
);
