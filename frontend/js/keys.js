// One key for one action: pressing "x" clicks the element that has data-key="x".

const SETTING = "pressmark.keys";
const toggle = document.querySelector("[data-keys-toggle]");
let isLeaving = false;

if (toggle) {
  toggle.checked = localStorage.getItem(SETTING) !== "off";
  toggle.addEventListener("change", () => localStorage.setItem(SETTING, toggle.checked ? "on" : "off"));
}

// A second key before the next page is there would answer twice for the same thing.
document.addEventListener("submit", (event) => (isLeaving = !event.defaultPrevented));
window.addEventListener("pageshow", () => (isLeaving = false));

document.addEventListener("keydown", (event) => {
  if (isLeaving || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if (toggle?.checked === false || event.target.matches("input:not([type=checkbox]), select, textarea")) return;
  if (event.key === "Enter" && event.target.closest("a, button, summary")) return;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const target = document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (!target) return;
  event.preventDefault();
  target.click();
});
