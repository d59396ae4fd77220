// Makes one file field take many files or a folder, by sending them as one.

import { onFiles } from "./dropzone.js";

const MAX_FILES = 100_000;
const MAX_BYTES = 4 * 1024 ** 3;

// The folder that holds them all, if one does.
function folderOf(entries) {
  const [folder] = entries[0].path.split("/");
  return entries.every(({ path }) => path.startsWith(`${folder}/`)) ? folder : null;
}

// A line that lists the paths and sizes, then the files end to end. The server's DropInput makes
// a ZIP of it. The browser reads the files only as it sends them.
async function bundle(entries, name) {
  if (entries.length > MAX_FILES) throw new RangeError("There are too many files: send them in parts.");
  const files = [];
  for (const { read } of entries) {
    files.push(await read());
    // One that cannot be read fails now, and not when the form is sent.
    await files.at(-1).slice(0, 1).arrayBuffer();
  }
  const listing = JSON.stringify(entries.map(({ path }, index) => [path, files[index].size]));
  const whole = new File([listing, "\n", ...files], name, { type: "application/x.pressmark-bundle" });
  if (whole.size > MAX_BYTES) throw new RangeError("These files are larger than 4 GB.");
  return whole;
}

export function bundleInto(zone) {
  const field = zone.querySelector("input[type=file]");
  const status = zone.querySelector("[data-chosen]");
  // Still focusable, so that the browser can point at it when it is left empty.
  field.classList.add("visually-hidden");
  field.tabIndex = -1;

  onFiles(zone, async (entries) => {
    const transfer = new DataTransfer();
    field.setCustomValidity("Wait until the files are ready.");
    status.textContent = "Getting the files ready…";
    try {
      if (!entries.length) throw new RangeError("There are no files in that folder.");
      const isOneFile = entries.length === 1;
      const folder = folderOf(entries);
      transfer.items.add(await (isOneFile ? entries[0].read() : bundle(entries, folder ?? "files")));
      const many = `${entries.length.toLocaleString("en")} files chosen${folder ? ` from ${folder}` : ""}`;
      status.textContent = isOneFile ? `${entries[0].path} chosen` : many;
    } catch (error) {
      status.textContent = error instanceof RangeError ? error.message : "One of the files cannot be read.";
    }
    field.files = transfer.files;
    field.setCustomValidity("");
  });
}
