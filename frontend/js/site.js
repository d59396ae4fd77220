// Small conveniences for every page. Each page also works without them.

import { bundleInto } from "./bundle.js";

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  document.getElementById(button.dataset.copy).select();
  // navigator.clipboard does not exist on a local network's plain HTTP.
  if (document.execCommand("copy")) button.textContent = "Copied";
});

// An open menu covers the page, so it closes on Escape and when attention moves elsewhere.
const openMenus = () => document.querySelectorAll("details.menu[open]");
for (const type of ["click", "focusin"]) {
  document.addEventListener(type, ({ target }) => {
    for (const menu of openMenus()) menu.open = menu.contains(target);
  });
}
document.addEventListener("keydown", ({ key }) => {
  if (key !== "Escape") return;
  for (const menu of openMenus()) {
    menu.open = false;
    menu.querySelector("summary").focus();
  }
});

// A choice that is made with the pointer applies at once. By keyboard it waits for its button,
// since the arrow keys change a closed list at every step.
let isPointing = false;
document.addEventListener("pointerdown", () => (isPointing = true));
document.addEventListener("keydown", () => (isPointing = false));
document.addEventListener("change", (event) => {
  if (isPointing && event.target.matches("[data-autosubmit] select")) {
    event.target.form.requestSubmit();
  }
});

// A part that refreshes itself waits while someone fills it in, selects its text or has its menu open.
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  const isTyping = detail.target.querySelector(":is(input, select, textarea):focus, [type=checkbox]:checked, .menu[open]");
  const isSelecting = !getSelection().isCollapsed && detail.target.contains(getSelection().anchorNode);
  if (isTyping || isSelecting) detail.shouldSwap = false;
});

// The server knows a second click by the page's token, which a part that refreshes itself renews.
let sentToken;
document.addEventListener("submit", ({ target }) => {
  const token = target.elements.csrfmiddlewaretoken;
  if (token) token.value = sentToken ??= token.value;
});

// On a quick site, a double click's second half lands on the next page: on the next row's Remove.
document.addEventListener("click", (event) => {
  const button = event.target.closest("form[method=post] button");
  if (event.detail > 1 && button?.type === "submit") event.preventDefault();
});

// On a narrow screen the tabs scroll, and the current one should be in sight.
for (const tab of document.querySelectorAll(".tabs [aria-current]")) {
  const row = tab.closest(".tabs");
  row.scrollLeft += Math.max(0, tab.getBoundingClientRect().right + 32 - row.getBoundingClientRect().right);
}

// There the menus would also push every answer off the screen, so a review starts below them.
if (document.querySelector(".review") && matchMedia("(width < 60rem)").matches) {
  addEventListener("DOMContentLoaded", () => document.querySelector("main > .notice, .review-bar")?.scrollIntoView());
}

// A refused form comes back at the top of its page, which can be far above the reason.
addEventListener("DOMContentLoaded", () => {
  document.querySelector("form :is(.notice.error, .errorlist)")?.scrollIntoView({ block: "center" });
});

// A table that is wider than the screen can be reached, and so scrolled, by keyboard.
const widths = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    if (target.scrollWidth > target.clientWidth) target.tabIndex = 0;
    else target.removeAttribute("tabindex");
  }
});
const watchTables = () => document.querySelectorAll(".table").forEach((table) => widths.observe(table));
watchTables();
document.addEventListener("htmx:afterSwap", watchTables);

// Leaving asks first while a form holds typing that has not been saved.
for (const form of document.querySelectorAll("form[data-warn-unsaved]")) {
  let isUnsaved = Boolean(form.querySelector(".notice.error, .errorlist"));
  form.addEventListener("input", () => (isUnsaved = true));
  form.addEventListener("submit", () => (isUnsaved = false));
  addEventListener("beforeunload", (event) => isUnsaved && event.preventDefault());
}

document.addEventListener("change", ({ target }) => {
  if (!target.matches("[data-tick-all]")) return;
  for (const box of target.form.elements) {
    if (box.type === "checkbox" && box.name === target.dataset.tickAll) box.checked = target.checked;
  }
});

for (const zone of document.querySelectorAll("[data-bundle]")) bundleInto(zone);
