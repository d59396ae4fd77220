// Steps through a search's hits on the page, and leaves it to the links to go on to other pages.

const inText = [...document.querySelectorAll(".viewer-text mark")];
const onImage = [...document.querySelectorAll(".viewer-stage .hit")];
const count = document.querySelector("[data-hit-count]");
const total = count?.textContent;
let current = 0;

function show(place) {
  current = place;
  for (const marks of [inText, onImage]) {
    marks.forEach((mark, index) => mark.classList.toggle("is-current", index === place));
    const pane = marks[place]?.closest(".viewer-text, .viewer-stage");
    if (!pane) continue;
    const [own, frame] = [marks[place], pane].map((element) => element.getBoundingClientRect());
    if (own.height) pane.scrollBy(own.left - frame.left - frame.width / 2, own.top - frame.top - frame.height / 2);
  }
  count.textContent = `${place + 1} of ${total}`;
}

if (onImage.length) show(location.hash === "#last-hit" ? onImage.length - 1 : 0);
for (const link of document.querySelectorAll("[data-hit-step]")) {
  link.addEventListener("click", (event) => {
    const place = current + Number(link.dataset.hitStep);
    const isOnlyPage = new URL(link.href).searchParams.get("page") === document.querySelector("[name=page]").value;
    if (!onImage.length || (!onImage[place] && !isOnlyPage)) return;
    event.preventDefault();
    show((place + onImage.length) % onImage.length);
  });
}
