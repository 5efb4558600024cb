// CSV by the rules of wordtide/spreadsheet.py: Excel reads its Chinese, and text stays text.

import { h } from "./dom.js";

const FORMULA = /^\s*[=+\-@＝＋－＠]/;

function cell(value) {
  if (value == null || typeof value === "number") return value ?? "";
  const text = [value].flat().join(" | ");
  return `"${FORMULA.test(text) ? "'" : ""}${text.replaceAll('"', '""')}"`;
}

/** Columns that show the fields of these names as they are. */
export const fields = (...names) =>
  Object.fromEntries(names.map((name) => [name, (item) => item[name]]));

export function saveCsv(name, columns, items) {
  const rows = items.map((item) => Object.values(columns).map((value) => cell(value(item))));
  const lines = [Object.keys(columns), ...rows].map((row) => `${row.join(",")}\r\n`);
  const href = URL.createObjectURL(new Blob(["\ufeff", lines.join("")], { type: "text/csv" }));
  h("a", { href, download: `wordtide-${name}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
