// The list of documents: keeps "all" and the ticks in step, and counts them. Shift ticks a range.

const form = document.getElementById("chosen");
const boxes = [...form.querySelectorAll("[name=document]")];
const screen = form.querySelector("[data-tick-all]");
const everything = form.querySelector("[name=all]");
const status = form.querySelector("[data-chosen]");
let lastTicked;

function showCount() {
  const ticked = boxes.filter((box) => box.checked).length;
  screen.checked = ticked === boxes.length;
  screen.indeterminate = ticked > 0 && !screen.checked;
  // Whoever unticks one document does not mean all of them.
  if (everything && !screen.checked) everything.checked = false;
  const count = everything?.checked ? Number(status.dataset.chosen) : ticked;
  status.textContent = count ? `${count.toLocaleString("en")} ticked` : "";
}

form.addEventListener("click", ({ target, shiftKey }) => {
  if (!boxes.includes(target)) return;
  if (shiftKey && lastTicked) {
    const [first, last] = [boxes.indexOf(lastTicked), boxes.indexOf(target)].sort((a, b) => a - b);
    for (const box of boxes.slice(first, last + 1)) box.checked = target.checked;
  }
  lastTicked = target;
});

form.addEventListener("change", ({ target }) => {
  if (target === everything || target === screen) {
    for (const box of boxes) box.checked = target.checked;
  }
  showCount();
});

// From far down the list, the buttons are many presses of Shift+Tab away.
form.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.target.type !== "checkbox") return;
  event.preventDefault();
  form.querySelector("button").focus();
});

// Going back brings the ticks back with the page.
addEventListener("pageshow", showCount);
