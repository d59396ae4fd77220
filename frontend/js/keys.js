// One key for one action: pressing "x" clicks the element that has data-key="x".

const SETTING = "pressmark.keys";
const FIELDS = "input:not([type=checkbox]), select, textarea";
const toggle = document.querySelector("[data-keys-toggle]");
const areKeysOn = () => localStorage.getItem(SETTING) !== "off";
let isLeaving = false;

if (toggle) {
  toggle.checked = areKeysOn();
  toggle.addEventListener("change", () => localStorage.setItem(SETTING, toggle.checked ? "on" : "off"));
}

// A second key before the next page is there would answer twice for the same thing.
document.addEventListener("submit", (event) => (isLeaving = !event.defaultPrevented));
// The prompt about unsaved typing may be answered with "stay".
window.addEventListener("beforeunload", (event) => setTimeout(() => (isLeaving &&= !event.defaultPrevented)));
window.addEventListener("pageshow", () => (isLeaving = false));

function targetOf(event) {
  const hasControl = event.ctrlKey || event.metaKey;
  if (hasControl && event.key === "Enter") return event.target.closest("form")?.querySelector('[aria-keyshortcuts~="Control+Enter"]');
  // AltGr, which some keyboards need for brackets, comes as Ctrl and Alt on Windows.
  if ((hasControl || event.altKey) && !event.getModifierState("AltGraph")) return null;
  if (!areKeysOn() || event.target.matches(FIELDS)) return null;
  if (event.key === "Enter" && event.target.closest("a, button, summary")) return null;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const having = (name) => document.querySelector(`[data-key="${CSS.escape(name)}"]`);
  // Some keyboards need Shift for digits and stops.
  return (event.shiftKey && having(`Shift+${key}`)) || having(key);
}

document.addEventListener("keydown", (event) => {
  if (isLeaving || event.repeat || event.isComposing) return;
  // Escape leaves a field, so that single keys work again.
  if (toggle && event.key === "Escape" && event.target.matches(FIELDS)) event.target.blur();
  const target = targetOf(event);
  if (!target) return;
  event.preventDefault();
  target.click();
});

document.addEventListener("click", ({ target }) => {
  const id = target.closest("[data-focus]")?.dataset.focus;
  if (id) document.getElementById(id).focus();
});
