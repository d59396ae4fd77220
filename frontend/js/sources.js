// Pointing at a value, or entering its field, lights the place on the page that it came from.

function light(event) {
  const kind = event.target.closest?.("[data-source]")?.dataset.source;
  for (const outline of document.querySelectorAll(".outline")) {
    outline.classList.toggle("is-lit", outline.dataset.kind === kind);
  }
  const lit = event.type === "focusin" && document.querySelector(".leaves .is-lit");
  if (!lit) return;
  const leaves = lit.closest(".leaves");
  const offset = lit.getBoundingClientRect().top - leaves.getBoundingClientRect().top;
  if (offset < 0 || offset > leaves.clientHeight / 2) leaves.scrollBy(0, offset - leaves.clientHeight / 4);
}

document.addEventListener("pointerover", light);
document.addEventListener("focusin", light);
