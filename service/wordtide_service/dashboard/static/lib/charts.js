// Charts in SVG. Widths are percentages, so they fit any screen without scaling their text.

import { h, svg } from "./dom.js";
import { day, number, t } from "./i18n.js";

const percent = (share) => `${(100 * share).toFixed(3)}%`;

/** A column per value, against `top`. Null is unknown, and leaves a gap where 0 leaves a stub. */
function columns(values, top, height, recent = 0) {
  const slot = 1 / values.length;
  const width = Math.min(slot * 0.72, 0.05);
  return values.map((value, index) => {
    if (value === null) return null;
    const size = value ? Math.max((value / top) * height, 2.5) : 1;
    return svg("rect", {
      class: !value ? "zero" : index >= values.length - recent ? "recent" : null,
      x: percent((index + 0.5) * slot - width / 2),
      width: percent(width),
      y: height - size,
      height: size,
      rx: 1,
    });
  });
}

/** The last `recent` days stand out. */
export function sparkline(values, recent) {
  const top = Math.max(...values, 1);
  const label = t("Documents a day, at most {top}", { top });
  return svg(
    "svg.sparkline",
    { role: "img", "aria-label": label, height: 34 },
    svg("title", label),
    columns(values, top, 34, recent),
  );
}

/** The least round number that is no less than the value, and whose half is whole. */
function ceiling(value) {
  const power = 10 ** Math.floor(Math.log10(Math.max(value, 1)));
  const tops = [12, 16, 20, 30, 40, 50, 60, 80, 100].map((step) => (step * power) / 10);
  return tops.find((top) => top >= value && top % 2 === 0);
}

/** `days` have a `date` and `documents`, which is null where unknown. */
export function dailyChart(days) {
  const HEIGHT = 140;
  const values = days.map((each) => each.documents);
  const top = ceiling(Math.max(...values));
  const peak = days[values.lastIndexOf(Math.max(...values))] ?? days.at(-1);
  const describe = ({ date, documents }) =>
    documents === null
      ? t("{date}: not counted", { date: day(date) })
      : t("{date}: {n} {n|document|documents}", { date: day(date), n: documents });
  const summary = t("Peak on {peak}", { peak: describe(peak) });
  const readout = h("figcaption.note", summary);
  const rules = [0, 0.5, 1].map((share) => {
    const y = HEIGHT * (1 - share);
    return [
      svg("line", { x1: 0, x2: "100%", y1: y, y2: y }),
      svg("text", { x: -8, y: y + 4, "text-anchor": "end" }, number(top * share)),
    ];
  });
  const last = days.length - 1;
  const dates = [...new Set([0, last >> 1, last])].map((index) => {
    const edge = last < 8 ? null : { 0: ["start", 0], [last]: ["end", 1] }[index];
    const [anchor, x] = edge ?? ["middle", (index + 0.5) / days.length];
    return svg(
      "text",
      { x: percent(x), y: HEIGHT + 18, "text-anchor": anchor },
      day(days[index].date),
    );
  });
  const targets = days.map((each, index) =>
    svg("rect.target", {
      x: percent(index / days.length),
      width: percent(1 / days.length),
      height: HEIGHT,
      onpointerenter: () => (readout.textContent = describe(each)),
    }),
  );
  return h(
    "figure.daily",
    { onpointerleave: () => (readout.textContent = summary) },
    readout,
    svg(
      "svg",
      { role: "img", "aria-label": summary, height: HEIGHT + 24 },
      rules,
      columns(values, top, HEIGHT),
      dates,
      targets,
    ),
  );
}

export const meter = (share) =>
  svg(
    "svg.meter",
    { "aria-hidden": "true", height: 6 },
    svg("rect.zero", { width: "100%", height: 6, rx: 3 }),
    svg("rect", { width: percent(Math.min(Math.max(share, 0), 1)), height: 6, rx: 3 }),
  );

/** `rows` is a list of labels and counts, the largest first. */
export const ranking = (rows) =>
  h(
    "ol.ranking",
    rows.map(([label, count]) =>
      h("li", h("span", label), meter(count / rows[0][1]), h("span.number", number(count))),
    ),
  );

/** Neighbours as lines that fan out to one `side`: the more entropy, the more and the wider. */
export function fan(bits, mostBits, side) {
  const [near, far] = side === "left" ? [48, 2] : [0, 46];
  const count = 1 + Math.round((8 * bits) / mostBits);
  const lines = Array.from({ length: count }, (_, index) => {
    const y = 36 + (index - (count - 1) / 2) * 8;
    return svg("path", { d: `M${near} 36C24 36 24 ${y} ${far} ${y}` });
  });
  const drawing = svg("svg", { viewBox: "0 0 48 72", "aria-hidden": "true" }, lines);
  return h("span.fan", drawing, h("span", number(bits, 1)));
}
