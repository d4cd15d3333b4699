/** @import { Account } from "../api/types.js" */
import { count, counted, decimal, millis, NONE, seconds, size } from "../core/format.js";
import { figures, section } from "../ui/sections.js";

/** @param {Account["measured"]} measured */
export function filesPerScan(measured) {
  return change(measured["files-per-scan-before"], measured["files-per-scan-after"], decimal);
}

/** @param {Account["measured"]} measured */
export function planningTime(measured) {
  return change(measured["planning-millis-before"], measured["planning-millis-after"], millis);
}

/**
 * The label and figure of a saving. One below zero, as after a split, is told as what was added.
 *
 * @param {string} noun
 * @param {string} verb
 * @param {number} value
 * @param {(value: number) => string} format
 * @returns {[label: string, figure: string]}
 */
export function net(noun, verb, value, format) {
  return [`${noun} ${value < 0 ? "added" : verb}`, format(Math.abs(value))];
}

/**
 * What is measured and what is estimated never share a section.
 *
 * @param {Account} account
 */
export function accountSections({ measured, estimated }) {
  return [
    section(
      { title: "Measured savings" },
      figures([
        net("Data files", "removed", measured["data-files-removed"], count),
        net("Delete files", "removed", measured["delete-files-removed"], count),
        ["Freed in storage", size(measured["bytes-freed"]), "Once snapshots have expired"],
      ]),
    ),
    section(
      { title: "Measured scans", about: "Just before each compaction, and just after it" },
      figures([
        ["Scans on each side", count(measured["scans-compared"])],
        ["Files per scan", filesPerScan(measured)],
        ["Planning time", planningTime(measured)],
      ]),
    ),
    section(
      { title: "Measured costs" },
      figures([
        ["Rewritten", size(measured["bytes-rewritten"])],
        ["CPU time", seconds(measured["cpu-seconds"])],
        [
          "Thrown away",
          size(measured["bytes-thrown-away"]),
          counted(measured["groups-thrown-away"], "group"),
        ],
      ]),
    ),
    section(
      {
        title: "Estimated savings",
        about: "Assuming that every scan improved as much as the measured ones",
      },
      figures([
        net("File opens", "saved", estimated["file-opens-saved"], count),
        net("Planning time", "saved", estimated["planning-seconds-saved"], seconds),
      ]),
    ),
  ];
}

/**
 * @param {number | null} before
 * @param {number | null} after
 * @param {(value: number | null) => string} format
 */
function change(before, after, format) {
  return before === null ? NONE : `${format(before)} → ${format(after)}`;
}
