// The line editor's keys, its letters, and the marks that follow doubted words through typing.

const form = document.querySelector("[data-line-editor]");
// On a Mac, Option types letters and brackets.
const isMac = /Mac|iP/.test(navigator.platform);
const MODIFIER = isMac ? "Control" : "Alt";

function element(name, text) {
  return Object.assign(document.createElement(name), { textContent: text });
}

function insert(field, text) {
  field.focus();
  // Unlike setRangeText, this can be undone.
  document.execCommand("insertText", false, text);
}

/** Keeps a mark on each doubted word until it is changed. Returns a function that gives their places. */
function followMarks(field, layer) {
  let marks = [];
  let text = "";
  for (const node of layer.childNodes) {
    if (node.nodeName === "MARK") marks.push([text.length, text.length + node.textContent.length]);
    text += node.textContent;
  }
  function draw() {
    const now = field.value;
    const most = Math.min(text.length, now.length);
    let [head, tail] = [0, 0];
    while (head < most && text[head] === now[head]) head++;
    while (tail < most - head && text.at(-1 - tail) === now.at(-1 - tail)) tail++;
    const shift = now.length - text.length;
    marks = marks.flatMap(([start, end]) => {
      if (end <= head) return [[start, end]];
      return start >= text.length - tail ? [[start + shift, end + shift]] : [];
    });
    text = now;
    let at = 0;
    const pieces = marks.flatMap(([start, end]) => [text.slice(at, start), element("mark", text.slice(start, (at = end)))]);
    layer.replaceChildren(...pieces, `${text.slice(at)}\u200b`);
  }
  field.addEventListener("input", draw);
  draw();
  layer.hidden = false;
  layer.parentElement.classList.add("is-layered");
  return () => marks;
}

function offerLetters(field, toolbar) {
  const buttons = [...toolbar.children];
  toolbar.hidden = false;
  // A phone's keyboard would close if the field lost the focus.
  toolbar.addEventListener("mousedown", (event) => event.preventDefault());
  toolbar.addEventListener("click", ({ target, shiftKey }) => {
    const letter = target.closest("[data-letter]")?.dataset.letter;
    if (letter) insert(field, shiftKey ? letter.toUpperCase() : letter);
  });
  toolbar.addEventListener("keydown", ({ key, target }) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (step) buttons.at((buttons.indexOf(target) + step) % buttons.length).focus();
  });
  field.addEventListener("keydown", (event) => {
    const end = field.selectionEnd;
    if (event.key !== "F2" || !end) return;
    const typed = field.value[end - 1];
    const small = typed.toLowerCase();
    const plain = buttons.find(({ dataset }) => dataset.letter === small)?.dataset.plain ?? small;
    const others = buttons.filter(({ dataset }) => dataset.plain === plain).map(({ dataset }) => dataset.letter);
    const cased = [plain, ...others].map((one) => (typed === small ? one : one.toUpperCase()));
    const forms = [...new Set(cased)].filter((one) => one.length === 1);
    field.setSelectionRange(end - 1, end);
    insert(field, forms[(forms.indexOf(typed) + 1) % forms.length]);
  });
}

function bindKeys(field) {
  for (const control of form.querySelectorAll("[data-chord]")) {
    const key = control.dataset.chord.toUpperCase();
    const hint = element("kbd", `${isMac ? "⌃" : "Alt+"}${key}`);
    hint.ariaHidden = "true";
    control.setAttribute("aria-keyshortcuts", `${MODIFIER}+${key}`);
    control.append(hint);
  }
  document.addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    let target;
    if (event.key === "Enter" && event.target === field) {
      target = form.querySelector("[value=text]");
    } else if (event.getModifierState(MODIFIER) && event.altKey !== event.ctrlKey && !event.metaKey) {
      // Where a keyboard has other letters, the key's place counts.
      const key = /^[a-z]$/i.test(event.key) ? event.key : event.code.replace(/^(Key|Digit)/, "");
      target = form.querySelector(`[data-chord="${CSS.escape(key.toLowerCase())}"]`);
    }
    if (!target) return;
    event.preventDefault();
    // A key that is held down must not confirm lines that nobody has read.
    if (!event.repeat) target.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true, shiftKey: event.shiftKey }));
  });
}

if (form) {
  const field = form.elements.text;
  const marks = followMarks(field, form.querySelector(".line-marks"));
  offerLetters(field, form.querySelector(".line-letters"));
  bindKeys(field);
  for (const part of form.querySelectorAll("kbd, [data-next-mark], [data-letter-help]")) part.hidden = false;

  form.querySelector("[data-next-mark]")?.addEventListener("click", () => {
    const next = marks().find(([start]) => start >= field.selectionEnd) ?? marks()[0];
    field.focus();
    if (next) field.setSelectionRange(...next);
  });

  // A tick among a page's own controls must not take the next Enter from the field.
  form.addEventListener("change", ({ target }) => target.type === "checkbox" && field.focus());

  const page = form.querySelector(".line-page");
  page.querySelector("summary").addEventListener("click", () => {
    setTimeout(() => ((page.open && page.querySelector(".outline")) || field).scrollIntoView({ block: "center" }));
  });

  const picture = form.querySelector(".line-picture img");
  picture?.decode().then(
    () => picture.parentElement.classList.toggle("is-tall", picture.naturalHeight > picture.naturalWidth * 1.5),
    () => (page.open = true),
  );

  let isSent = false;
  form.addEventListener("submit", (event) => {
    // Nobody has checked a line whose picture has not come yet.
    if (isSent || picture?.complete === false) event.preventDefault();
    else isSent = true;
  });
  addEventListener("pageshow", () => (isSent = false));
}
