/** @import { Savings } from "../api/types.js" */
import { count, counted, size } from "../core/format.js";
import { figures, section } from "../ui/sections.js";
import { net } from "./ledger.js";

/** @param {Savings} saved */
export function savingsSection(saved) {
  return section(
    { title: "What maintenance has saved", about: "Since Sinter first ran" },
    figures([
      [
        ...net("Files", "saved", saved["files-saved"], count),
        `${count(saved["files-compacted"])} compacted`,
      ],
      [
        ...net("Bytes", "saved", saved["bytes-saved"], size),
        `${size(saved["bytes-rewritten"])} rewritten`,
      ],
      ["Deleted by cleanup", size(saved["bytes-deleted"]), counted(saved["files-deleted"], "file")],
      ["Runs done", count(saved["runs-done"]), `${count(saved["runs-failed"])} failed`],
      [
        "Writer conflicts avoided",
        count(saved["conflicts-avoided"]),
        `${counted(saved["receipts-recovered"], "commit record")} recovered`,
      ],
    ]),
  );
}
