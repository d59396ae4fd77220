// The review page's boxes: add, remove, and adjust by pointer or arrow keys.
// Edges are [x0, y0, x1, y1], in fractions of the page.

import { refusedAnswer } from "./refusals.js";
import "./viewer.js";

const STEP = 0.005;
const LEAST_SIDE = 0.01;
const NEW_BOX = { footnote: [0.1, 0.8, 0.9, 0.92], table: [0.1, 0.35, 0.9, 0.65], illustration: [0.2, 0.2, 0.8, 0.5] };
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const given = JSON.parse(document.getElementById("boxes").textContent);
const sheet = document.querySelector(".viewer-stage .page-image");
const confirmButton = document.querySelector("[data-confirm]");
const pageId = confirmButton.value.split(":")[0];
const tools = document.querySelector("[data-box-tools]");
const boxes = [];
let chosen;

const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

function choose(box, { focus = true } = {}) {
  chosen = box;
  for (const each of boxes) each.element.ariaCurrent = each === box ? "true" : null;
  if (focus) box?.element.focus();
}

function place(box, edges) {
  box.edges = edges;
  ["x0", "y0", "x1", "y1"].forEach((name, n) => box.element.style.setProperty(`--${name}`, edges[n]));
}

// `part` is "start" for the top left corner, "end" for the bottom right, or else the whole box.
function moved([x0, y0, x1, y1], part, dx, dy) {
  if (part === "start") return [clamp(x0 + dx, 0, x1 - LEAST_SIDE), clamp(y0 + dy, 0, y1 - LEAST_SIDE), x1, y1];
  if (part === "end") return [x0, y0, clamp(x1 + dx, x0 + LEAST_SIDE, 1), clamp(y1 + dy, y0 + LEAST_SIDE, 1)];
  [dx, dy] = [clamp(dx, -x0, 1 - x1), clamp(dy, -y0, 1 - y1)];
  return [x0 + dx, y0 + dy, x1 + dx, y1 + dy];
}

function changed() {
  const kinds = Object.keys(given.names);
  const edgesOf = (kind) => boxes.filter((box) => box.kind === kind).map((box) => box.edges);
  const value = Object.fromEntries(kinds.map((kind) => [kind, edgesOf(kind)]));
  confirmButton.value = `${pageId}:${JSON.stringify(value)}`;
  const found = kinds.filter((kind) => value[kind].length).map((kind) => given.names[kind]);
  const verdict = new Intl.ListFormat("en-GB").format(found);
  document.querySelector("[data-verdict]").textContent =
    verdict ? verdict[0].toUpperCase() + verdict.slice(1) : given.nothing;
}

function drag(box, down) {
  down.preventDefault();
  choose(box);
  const [before, page] = [box.edges, sheet.getBoundingClientRect()];
  box.element.setPointerCapture(down.pointerId);
  box.element.onpointermove = (event) => {
    // This also keeps the viewer from panning.
    event.preventDefault();
    place(box, moved(before, down.target.dataset.part, (event.x - down.x) / page.width, (event.y - down.y) / page.height));
    changed();
  };
  box.element.onlostpointercapture = () => (box.element.onpointermove = null);
}

function nudge(box, event) {
  if (!(event.key in ARROWS)) return;
  event.preventDefault();
  const [dx, dy] = ARROWS[event.key];
  place(box, moved(box.edges, event.shiftKey ? "end" : "start", dx * STEP, dy * STEP));
  changed();
}

function add(kind, edges) {
  const element = Object.assign(document.createElement("span"), { className: "box", tabIndex: 0, role: "group" });
  element.dataset.kind = kind;
  element.ariaLabel = `Box around the ${kind}`;
  element.setAttribute("aria-describedby", "box-help");
  for (const part of ["start", "end"]) element.appendChild(document.createElement("span")).dataset.part = part;
  const box = { kind, element };
  element.addEventListener("focus", () => choose(box, { focus: false }));
  element.addEventListener("pointerdown", (event) => drag(box, event));
  element.addEventListener("keydown", (event) => nudge(box, event));
  place(box, edges);
  boxes.push(box);
  sheet.append(element);
  return box;
}

tools.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (!button) return;
  const kind = button.dataset.add;
  if (kind) {
    // The model's best guess is usually nearer than a box in the middle of the page.
    const guess = given.guesses[kind][boxes.filter((box) => box.kind === kind).length];
    choose(add(kind, guess ?? NEW_BOX[kind]));
    changed();
  } else if ("nextBox" in button.dataset) {
    const isFocused = chosen?.element === document.activeElement;
    choose(boxes[(boxes.indexOf(chosen) + isFocused) % boxes.length]);
  } else if (chosen) {
    boxes.splice(boxes.indexOf(chosen), 1)[0].element.remove();
    choose(boxes[0]);
    changed();
  }
  // Left on the tool, the focus would make Enter press that again.
  if (!chosen) confirmButton.focus();
});

sheet.querySelector("svg")?.remove();
const sentBoxes = ({ submitter }) => JSON.parse(submitter.value.slice(pageId.length + 1));
const refused = refusedAnswer(confirmButton.form, `page ${pageId}`, sentBoxes);
for (const [kind, drawn] of Object.entries(refused ?? given.boxes)) for (const edges of drawn ?? []) add(kind, edges);
if (refused) changed();
choose(boxes[0], { focus: false });
boxes[0]?.element.focus({ preventScroll: true });
tools.hidden = false;
