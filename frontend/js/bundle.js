// Makes one file field take many files or a folder, by sending them as one ZIP.

import { onFiles } from "./dropzone.js";
import { zip } from "./zip.js";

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
      transfer.items.add(await (isOneFile ? entries[0].read() : zip(entries, "files.zip")));
      status.textContent = `${isOneFile ? entries[0].path : `${entries.length.toLocaleString("en")} files`} chosen`;
    } catch (error) {
      status.textContent = error instanceof RangeError ? error.message : "One of the files cannot be read.";
    }
    field.files = transfer.files;
    field.setCustomValidity("");
  });
}
