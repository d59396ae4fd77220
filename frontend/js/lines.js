// Labelling a page's lines by keyboard. The form's own lists hold the answers until it is sent.

import { refusedAnswer } from "./refusals.js";

const sheet = document.querySelector("[data-sheet]");
const rows = [...sheet.querySelectorAll("[data-line]")];
const palette = sheet.querySelector("[data-palette]");
const takeBack = sheet.querySelector("[data-take-back]");
// Unsent answers outlast a look at a reason or at another page.
const DRAFT = `pressmark.lines.${rows[0].dataset.line}`;
const steps = [];
let current = rows[0];

const outlineOf = (row) => sheet.querySelector(`.outline[data-kind="${row.dataset.line}"]`);
const listOf = (row) => row.querySelector("select");
const labelOf = (row) => listOf(row)?.selectedOptions[0].text ?? row.dataset.label;
const isChanged = (row) => Boolean(palette) && labelOf(row) !== row.dataset.saved;
const labelsOf = (some) => Object.fromEntries(some.map((row) => [row.dataset.line, labelOf(row)]));
const buttons = () => [...palette.querySelectorAll("button")];

function paint(row) {
  const isField = !["", "other"].includes(labelOf(row).toLowerCase());
  row.classList.toggle("is-changed", isChanged(row));
  for (const part of [row, outlineOf(row)]) {
    part?.classList.toggle("is-field", isField);
    part?.classList.toggle("is-current", row === current);
  }
}

function choose(row) {
  const before = current;
  current = row ?? current;
  [before, current].forEach(paint);
  current.focus();
  outlineOf(current)?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

const move = (by) => choose(rows[rows.indexOf(current) + by]);

// The label as the palette spells it. A new one joins the palette and every list.
function offered(name) {
  const known = buttons().find(({ dataset }) => dataset.label.toLowerCase() === name.toLowerCase());
  if (known) return known.dataset.label;
  const taken = ["z", ...buttons().map(({ dataset }) => dataset.key)];
  const key = [...name.toLowerCase(), ..."123456789"].find((one) => /[a-z\d]/.test(one) && !taken.includes(one)) ?? "";
  const button = buttons()[0].cloneNode(true);
  Object.assign(button.dataset, { label: name, key });
  button.ariaKeyShortcuts = key;
  button.querySelector("bdi").textContent = name;
  button.querySelector("kbd").textContent = key.toUpperCase();
  buttons().at(-1).after(button);
  for (const row of rows) listOf(row).add(new Option(name, `${row.dataset.line}:${name}`));
  return name;
}

function setLabel(row, label) {
  listOf(row).value = `${row.dataset.line}:${offered(label)}`;
  row.dataset.label = labelOf(row);
  paint(row);
  sessionStorage.setItem(DRAFT, JSON.stringify(labelsOf(rows.filter(isChanged))));
  // While there is a key press to take back, Z does that and not the last review.
  takeBack.hidden = !steps.length;
  const undo = document.querySelector(".last-change button");
  if (undo) undo.dataset.key = steps.length ? "" : "z";
  takeBack.dataset.key = steps.length ? "z" : "";
}

function answer(row, label) {
  steps.push([row, row.dataset.label]);
  setLabel(row, label);
  sheet.querySelector("[data-said]").textContent = `${row.firstElementChild.textContent}: ${label}`;
}

function startLabelling() {
  palette.hidden = false;
  const form = sheet.closest("form");
  const draft = refusedAnswer(form, DRAFT, () => labelsOf(rows.filter(isChanged))) ?? JSON.parse(sessionStorage.getItem(DRAFT) ?? "{}");
  for (const row of rows) row.dataset.saved = row.dataset.label = labelOf(row);
  for (const row of rows) {
    const label = draft[row.dataset.line];
    if (label && label !== row.dataset.saved) answer(row, label);
  }
  palette.addEventListener("click", ({ target }) => {
    const label = target.closest("button")?.dataset.label;
    if (!label) return;
    answer(current, label);
    move(1);
  });
  palette.querySelector("[data-new-label]").addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    event.stopPropagation();
    const name = event.target.value.trim().replace(/\s+/g, " ");
    if (name) answer(current, name);
    event.target.value = "";
    move(name ? 1 : 0);
  });
  sheet.addEventListener("change", ({ target }) => {
    const row = target.closest("[data-line]");
    if (row) answer(row, labelOf(row));
  });
  takeBack.addEventListener("click", () => {
    const [row, label] = steps.pop();
    setLabel(row, label);
    choose(row);
  });
  form.addEventListener("submit", () => sessionStorage.removeItem(DRAFT));
}

sheet.addEventListener("click", ({ target }) => {
  if (target.closest("a, select")) return;
  const id = target.closest(".outline")?.dataset.kind ?? target.closest("[data-line]")?.dataset.line;
  if (id) choose(rows.find((row) => row.dataset.line === id));
});

document.addEventListener("keydown", (event) => {
  const by = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (!by || event.altKey || event.target.matches("input:not([type=checkbox]), select, .is-zoomed")) return;
  event.preventDefault();
  move(by);
});

if (palette) startLabelling();
rows.forEach(paint);
choose(rows.find((row) => row.dataset.line === sheet.dataset.start));
