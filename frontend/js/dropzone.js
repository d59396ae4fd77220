// Turns what is dropped on a zone, or chosen with its buttons, into a list of { path, read }.
// `read()` gives the File. It is called late, so that an unreadable file fails alone.

export function onFiles(zone, take) {
  for (const button of zone.querySelectorAll("[data-choose]")) {
    const input = Object.assign(document.createElement("input"), {
      type: "file",
      multiple: true,
      hidden: true,
      webkitdirectory: button.dataset.choose === "folder",
    });
    input.dataset.chooser = button.dataset.choose;
    input.addEventListener("change", () => {
      const chosen = [...input.files].map(fromFile);
      input.value = "";
      if (chosen.length) take(chosen);
    });
    button.after(input);
    button.hidden = false;
    button.addEventListener("click", () => input.click());
  }
  zone.addEventListener("dragover", () => zone.classList.add("is-over"));
  zone.addEventListener("dragleave", () => zone.classList.remove("is-over"));
  zone.addEventListener("drop", async (event) => {
    zone.classList.remove("is-over");
    take(await dropped(event.dataTransfer));
  });
  // A drop that misses the zone must not replace the page with the file.
  for (const type of ["dragover", "drop"]) {
    window.addEventListener(type, (event) => event.preventDefault());
  }
}

function fromFile(file) {
  return { path: file.webkitRelativePath || file.name, read: async () => file };
}

async function dropped(transfer) {
  // The items can be read only during the event, so all are taken before the first await.
  const found = [...transfer.items]
    .filter((item) => item.kind === "file")
    .map((item) => {
      const entry = item.webkitGetAsEntry();
      return entry ? walk(entry) : [fromFile(item.getAsFile())];
    });
  return (await Promise.all(found)).flat();
}

async function walk(entry) {
  const path = entry.fullPath.replace(/^\//, "");
  if (entry.isFile) return [{ path, read: () => new Promise(entry.file.bind(entry)) }];
  const reader = entry.createReader();
  const children = [];
  try {
    // A folder is listed in batches, of a hundred in Chromium.
    for (let batch; (batch = await new Promise(reader.readEntries.bind(reader))).length; ) {
      children.push(...batch);
    }
  } catch (error) {
    return [{ path, read: () => Promise.reject(error) }];
  }
  return (await Promise.all(children.map(walk))).flat();
}
