// Makes one file field take many files or a folder, by sending them as one ZIP.

import { onFiles } from "./dropzone.js";
import { zip } from "./zip.js";

// The folder that holds them all, if one does.
function folderOf(entries) {
  const [folder] = entries[0].path.split("/");
  return entries.every(({ path }) => path.startsWith(`${folder}/`)) ? folder : null;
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
      transfer.items.add(await (isOneFile ? entries[0].read() : zip(entries, `${folder ?? "files"}.zip`)));
      const many = `${entries.length.toLocaleString("en")} files chosen${folder ? ` from ${folder}` : ""}`;
      status.textContent = isOneFile ? `${entries[0].path} chosen` : many;
    } catch (error) {
      status.textContent = error instanceof RangeError ? error.message : "One of the files cannot be read.";
    }
    field.files = transfer.files;
    field.setCustomValidity("");
  });
}
