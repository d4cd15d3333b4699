/** @import { Savings } from "../api/types.js" */
import { count, size } from "../core/format.js";
import { figures, section } from "../ui/sections.js";

/** @param {Savings} saved */
export function savingsSection(saved) {
  return section(
    { title: "What maintenance has saved", about: "Since Sinter first ran" },
    figures([
      ["Files saved", count(saved["files-saved"]), `${count(saved["files-compacted"])} compacted`],
      ["Bytes saved", size(saved["bytes-saved"]), `${size(saved["bytes-rewritten"])} rewritten`],
      [
        "Deleted by cleanup",
        size(saved["bytes-deleted"]),
        `${count(saved["files-deleted"])} files`,
      ],
      ["Runs done", count(saved["runs-done"]), `${count(saved["runs-failed"])} failed`],
      [
        "Writer conflicts avoided",
        count(saved["conflicts-avoided"]),
        `${count(saved["receipts-recovered"])} commit records recovered`,
      ],
    ]),
  );
}
