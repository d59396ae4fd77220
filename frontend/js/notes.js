// Lights a note and its anchor on the page while it is pointed at, has the focus, or is chosen.

import { shape, sides } from "./svg.js";

// A marker is a speck, so its ring stands this far from it.
const RING = 0.008;

const list = document.querySelector("[data-notes]");
const stage = document.querySelector(".viewer-stage");
const sheet = stage.querySelector(".page-image");
const overlay = shape("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none", "aria-hidden": true });
const notes = new Map([...list.querySelectorAll("[data-places]")].map((note) => [note, JSON.parse(note.dataset.places)]));
let chosen;

function light(note) {
  const { place = [], anchor = [] } = notes.get(note) ?? {};
  overlay.replaceChildren(
    ...place.map((box) => shape("rect", { class: "lit", ...sides(box) })),
    ...anchor.map((box) => shape("rect", { class: "lit anchor", rx: RING, ...sides(box.map((edge, at) => edge + (at < 2 ? -RING : RING))) })),
  );
  for (const one of notes.keys()) one.classList.toggle("is-lit", one === note);
}

function choose(note) {
  chosen = note;
  for (const one of notes.keys()) one.ariaPressed = one === note;
  light(note);
}

const showInList = (item) => list.scrollTo(0, item.offsetTop - list.clientHeight / 5);
// The anchor first, so that the note has the last word if both do not fit.
const showOnPage = () => [...overlay.children].reverse().forEach((one) => one.scrollIntoView({ block: "nearest", inline: "nearest" }));

function noteAt({ clientX, clientY }) {
  const frame = sheet.getBoundingClientRect();
  const [x, y] = [(clientX - frame.left) / frame.width, (clientY - frame.top) / frame.height];
  const holds = (reach) => ([x0, y0, x1, y1]) => x0 - reach <= x && x <= x1 + reach && y0 - reach <= y && y <= y1 + reach;
  return [...notes].find(([, { place, anchor }]) => place.some(holds(0)) || anchor.some(holds(RING)))?.[0];
}

sheet.append(overlay);
for (const note of notes.keys()) {
  for (const name of ["pointerenter", "focus"]) note.addEventListener(name, () => light(note));
  for (const name of ["pointerleave", "blur"]) note.addEventListener(name, () => light(chosen));
  note.addEventListener("click", () => {
    choose(note === chosen ? undefined : note);
    showOnPage();
  });
}
sheet.addEventListener("pointermove", (event) => light(noteAt(event) ?? chosen));
sheet.addEventListener("pointerleave", () => light(chosen));
sheet.addEventListener("click", (event) => {
  choose(noteAt(event));
  if (chosen) showInList(chosen);
});
list.addEventListener("keydown", (event) => {
  const item = event.target.closest("li");
  const other = { ArrowDown: item?.nextElementSibling, ArrowUp: item?.previousElementSibling }[event.key];
  if (!other) return;
  event.preventDefault();
  other.firstElementChild.focus();
});

const linked = [...notes.keys()].find((note) => `#${note.id}` === location.hash);
showInList(linked ?? notes.keys().next().value ?? list.querySelector("[data-is-later]") ?? list.lastElementChild);
if (linked) {
  choose(linked);
  // After the browser's own jump to it, which leaves the title, or on a narrow screen the page, out of sight.
  addEventListener("load", () => requestAnimationFrame(() => {
    scrollTo(0, 0);
    stage.closest(".viewer").scrollIntoView({ block: "nearest" });
    showInList(linked);
  }));
}
