// Pointing at a value, or entering its field, lights the place on the page that it came from.

function light(event) {
  const kind = event.target.closest?.("[data-source]")?.dataset.source;
  for (const outline of document.querySelectorAll(".outline")) {
    outline.classList.toggle("is-lit", outline.dataset.kind === kind);
  }
  if (event.type === "focusin") bringIntoSight(kind);
}

function bringIntoSight(kind) {
  const place = document.querySelector(`.leaves .outline[data-kind="${kind}"]`);
  if (!place) return;
  const leaves = place.closest(".leaves");
  const offset = place.getBoundingClientRect().top - leaves.getBoundingClientRect().top;
  if (offset < 0 || offset > leaves.clientHeight / 2) leaves.scrollBy(0, offset - leaves.clientHeight / 4);
}

// Enter confirms what is asked, so its place must be in sight from the start.
const asked = [...document.querySelectorAll("[name=asked]")].map(({ value }) => `record-${value}`);
bringIntoSight(asked.find((kind) => document.querySelector(`.leaves .outline[data-kind="${kind}"]`)));

document.addEventListener("pointerover", light);
document.addEventListener("focusin", light);
