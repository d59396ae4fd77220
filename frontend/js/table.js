// A table beside its picture: lights a cell's place, and lets a reviewer move its boundaries.

import { set, shape, sides } from "./svg.js";

// In fractions of the page.
const STEP = 0.001;
const LONG_STEP = 0.01;
const LEAST_GAP = 0.002;
const AXES = {
  row: { moves: { ArrowUp: -1, ArrowDown: 1 }, turns: { ArrowLeft: -1, ArrowRight: 1 }, across: "column", along: "y" },
  column: { moves: { ArrowLeft: -1, ArrowRight: 1 }, turns: { ArrowUp: -1, ArrowDown: 1 }, across: "row", along: "x" },
};

const desk = document.querySelector(".table-desk");
const form = desk.closest("form");
const picture = desk.querySelector(".table-picture");
const overlay = picture.querySelector("[data-overlay]");
const saved = JSON.parse(document.getElementById("table-edges").textContent);
const edges = structuredClone(saved);
const groups = { row: shape("g"), column: shape("g") };
const lit = shape("rect", { class: "lit" });
// The cells stay those of the saved boundaries until the form is sent.
const places = new Map(
  [...desk.querySelectorAll("[data-cell]")].map((cell) => {
    const [row, column] = cell.dataset.cell.split(" ").map(Number);
    return [cell, [saved.column[column], saved.row[row], saved.column[column + cell.colSpan], saved.row[row + cell.rowSpan]]];
  }),
);
// Where a row or a column would be split, and the boundary that would be removed.
let spot = { x: (edges.column[0] + edges.column[1]) / 2, y: (edges.row[0] + edges.row[1]) / 2 };
let chosen = null;

const pointOf = (event) => new DOMPoint(event.clientX, event.clientY).matrixTransform(overlay.getScreenCTM().inverse());
const cellAt = ({ x, y }) => [...places].find(([, [x0, y0, x1, y1]]) => x0 <= x && x < x1 && y0 <= y && y < y1)?.[0];
const fieldOf = (axis) => form.elements[`${axis}_boundaries`];
const lineOf = ({ axis, index }) => groups[axis].children[index - 1];

function light(cell) {
  const [x0, y0, x1, y1] = places.get(cell);
  spot = { x: (x0 + x1) / 2, y: (y0 + y1) / 2 };
  set(lit, sides([x0, y0, x1, y1]));
  if (form) Object.assign(form.elements.unmerge, { hidden: cell.colSpan * cell.rowSpan === 1, value: cell.firstChild.name });
  const [own, frame] = [lit, picture].map((element) => element.getBoundingClientRect());
  const beyond = (low, high) => Math.min(own[low] - frame[low], 0) + Math.max(own[high] - frame[high] + 20, 0);
  picture.scrollBy(beyond("left", "right"), beyond("top", "bottom"));
}

function place(line, axis, index) {
  const [at, others] = [edges[axis][index], edges[AXES[axis].across]];
  const d = axis === "row" ? `M${others[0]} ${at}H${others.at(-1)}` : `M${at} ${others[0]}V${others.at(-1)}`;
  for (const path of line.children) set(path, { d });
  if (form) set(line, { "aria-valuenow": at, "aria-valuetext": `${(100 * at).toFixed(1)}% of the page` });
}

function draw(axis) {
  const lines = edges[axis].slice(1, -1).map((_, before) => {
    const line = shape("g", { class: `boundary of-${axis}s` });
    line.append(shape("path", { class: "grip" }), shape("path"));
    place(line, axis, before + 1);
    if (form) makeMovable(line, { axis, index: before + 1 });
    return line;
  });
  groups[axis].replaceChildren(...lines);
}

function makeMovable(line, boundary) {
  const { axis, index } = boundary;
  set(line, {
    role: "slider",
    // Each direction is one stop, however many boundaries it has.
    tabindex: index === 1 ? 0 : -1,
    "aria-label": `Boundary after ${axis} ${index}`,
    "aria-orientation": axis === "row" ? "vertical" : "horizontal",
    "aria-valuemin": 0,
    "aria-valuemax": 1,
    "aria-describedby": "boundary-keys",
  });
  line.addEventListener("focus", () => choose(boundary));
  line.addEventListener("pointerdown", (event) => {
    line.setPointerCapture(event.pointerId);
    const offset = edges[axis][index] - pointOf(event)[AXES[axis].along];
    line.onpointermove = (moved) => move(boundary, pointOf(moved)[AXES[axis].along] + offset);
  });
  line.addEventListener("lostpointercapture", () => (line.onpointermove = null));
  // Browsers heed `touch-action` only on a whole picture, which must still scroll.
  line.addEventListener("touchmove", (event) => event.preventDefault(), { passive: false });
  line.addEventListener("keydown", (event) => {
    const [direction, turn] = [AXES[axis].moves[event.key], AXES[axis].turns[event.key]];
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (direction) move(boundary, edges[axis][index] + direction * (event.shiftKey ? LONG_STEP : STEP));
    else if (turn) lineOf({ axis, index: index + turn })?.focus();
    else if (["Delete", "Backspace"].includes(event.key)) remove(boundary);
    else if (["+", "Insert"].includes(event.key)) add(axis, (edges[axis][index] + edges[axis][index + 1]) / 2);
    else return;
    event.preventDefault();
  });
}

function choose(boundary) {
  chosen = boundary;
  desk.querySelector("[data-remove]").disabled = !boundary;
  overlay.querySelector(".is-chosen")?.classList.remove("is-chosen");
  if (!boundary) return;
  for (const line of groups[boundary.axis].children) line.tabIndex = line === lineOf(boundary) ? 0 : -1;
  lineOf(boundary).classList.add("is-chosen");
}

function say(text) {
  const status = desk.querySelector("[data-boundary-status]");
  if (status.textContent !== text) status.textContent = text;
}

function write(axis) {
  fieldOf(axis).value = edges[axis].slice(1, -1).join(" ");
  form.dispatchEvent(new Event("input"));
  say(`${edges.row.length - 1} rows and ${edges.column.length - 1} columns. Save to fill the cells anew.`);
}

function move({ axis, index }, wanted) {
  const [before, now, after] = edges[axis].slice(index - 1);
  const at = Number(Math.min(Math.max(wanted, before + LEAST_GAP), after - LEAST_GAP).toFixed(4));
  if (at === now || after - before < 2 * LEAST_GAP) return;
  edges[axis][index] = at;
  place(lineOf({ axis, index }), axis, index);
  write(axis);
}

function add(axis, wanted) {
  const index = edges[axis].findIndex((edge) => edge > wanted);
  const [before, after] = edges[axis].slice(index - 1);
  if (after - before < 2 * LEAST_GAP) return say(`This ${axis} is too narrow to split.`);
  const isClear = before + LEAST_GAP < wanted && wanted < after - LEAST_GAP;
  edges[axis].splice(index, 0, Number((isClear ? wanted : (before + after) / 2).toFixed(4)));
  draw(axis);
  write(axis);
  lineOf({ axis, index }).focus();
}

function remove({ axis, index }) {
  edges[axis].splice(index, 1);
  draw(axis);
  write(axis);
  choose(null);
  (lineOf({ axis, index }) ?? lineOf({ axis, index: index - 1 }) ?? desk.querySelector(`[data-add=${axis}]`)).focus();
}

// The fields hold what is sent, also after a refusal, or when someone types in them.
function readField(axis) {
  const [first, last] = [saved[axis][0], saved[axis].at(-1)];
  const inner = fieldOf(axis).value.split(/\s+/).map(Number).filter((edge) => first < edge && edge < last);
  edges[axis] = [first, ...inner.sort((one, other) => one - other), last];
  draw(axis);
  choose(null);
}

function stepDown(event) {
  if (event.key !== "Enter" || event.ctrlKey || event.metaKey || event.isComposing) return;
  event.preventDefault();
  if (event.altKey) return form.elements.unmerge.hidden || form.requestSubmit(form.elements.unmerge);
  const [x0, y0, , y1] = places.get(event.target.closest("[data-cell]"));
  cellAt({ x: x0, y: event.shiftKey ? y0 - Number.EPSILON : y1 })?.querySelector("textarea").select();
}

overlay.append(lit, groups.row, groups.column);
for (const cell of places.keys()) cell.addEventListener(form ? "focusin" : "pointerenter", () => light(cell));
picture.addEventListener("click", (event) => {
  const cell = !event.target.closest(".boundary") && cellAt(pointOf(event));
  if (!cell) return;
  const point = pointOf(event);
  // A touch would bring up the keyboard, and take the picture out of sight.
  if (event.pointerType === "mouse") cell.querySelector("textarea")?.focus();
  light(cell);
  spot = point;
});
desk.querySelector("[data-zoom]").addEventListener("click", ({ target }) => (target.ariaPressed = picture.classList.toggle("is-enlarged")));
desk.querySelector("[data-picture-tools]").hidden = false;

for (const axis of Object.keys(AXES)) {
  if (!form) {
    draw(axis);
    continue;
  }
  readField(axis);
  fieldOf(axis).addEventListener("change", () => readField(axis));
  desk.querySelector(`[data-add=${axis}]`).addEventListener("click", () => add(axis, spot[AXES[axis].along]));
}
if (form) {
  desk.querySelector("[data-remove]").addEventListener("click", () => remove(chosen));
  desk.querySelector(".sheet").addEventListener("keydown", (event) => event.target.matches("textarea") && stepDown(event));
  desk.querySelector(".sheet").addEventListener("input", ({ target }) => target.parentElement.classList.add("is-typed"));
  // A large table has more cells than a form may have fields, and only the changed ones count.
  form.addEventListener("formdata", ({ formData }) => {
    const shown = JSON.parse(form.elements.shown.value);
    for (const { name, value } of desk.querySelectorAll("textarea")) {
      if (value === (shown[name] ?? "")) formData.delete(name);
    }
  });
  if ("unsaved" in form.dataset) form.dispatchEvent(new Event("input"));
}

const sought = desk.querySelector(".sheet :is(.is-sought, mark)")?.closest("[data-cell]");
if (sought) {
  light(sought);
  sought.scrollIntoView({ block: "nearest", inline: "nearest" });
}
