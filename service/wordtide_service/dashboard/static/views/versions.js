// The dictionary's versions, the difference between any two, and rollback.

import { get, write } from "../lib/api.js";
import { saveCsv } from "../lib/csv.js";
import { button, form, h } from "../lib/dom.js";
import { moment, number, t } from "../lib/i18n.js";
import { ACTIONS, CATEGORIES } from "../lib/labels.js";
import { PAGE_SIZE, csvButton, pager } from "../lib/listing.js";
import { attempt, chip, empty, linkButton, panel, region, toast } from "../lib/parts.js";
import { address, redraw, remember } from "../lib/routes.js";
import { quoted, wordLink } from "../lib/text.js";

const PATH = "dictionary/versions";
const CHANGES_SHOWN = 300;
const kindOf = ({ before, after }) => (!before ? "added" : !after ? "removed" : "changed");
const listingOf = ({ before, after }) => after ?? before;
const CSV_COLUMNS = {
  word: (change) => listingOf(change).word,
  change: kindOf,
  category: (change) => listingOf(change).category,
  reason: (change) => change.reason,
};

export default function versions({ from, to, offset }) {
  return region(async () => {
    const page = await get("api/versions", { limit: PAGE_SIZE, offset });
    if (!page.items.length) {
      return empty(
        t("There are no versions yet"),
        t("The first word to be published or accepted makes version 1."),
        linkButton(t("Review proposed words"), address("review")),
      );
    }
    const newer = Number(to ?? page.items[0].number);
    const entries = page.items.map((version) => entry(version, version.number === newer, offset));
    const newest = page.items[0].number + Number(offset ?? 0);
    return h(
      "div.versions",
      h("div", h("ol", entries), pager(page)),
      difference(Number(from ?? newer - 1), newer, newest),
    );
  });
}

function entry(version, isShown, offset) {
  const { action, by, time, added, removed, changed } = version;
  const tally = (sign, count, kind) => count > 0 && chip(sign + number(count), kind);
  return h(
    "li",
    h(
      "a",
      { href: address(PATH, { to: version.number, offset }), "aria-current": isShown && "true" },
      h("strong", t("Version {n}", { n: `${version.number}` })),
      h(
        "span.chips",
        tally("+", added, "added"),
        tally("−", removed, "removed"),
        tally("~", changed),
      ),
      h("span.note", `${ACTIONS[action]} · ${by} · ${moment(time)}`),
    ),
  );
}

function difference(from, to, newest) {
  const bound = (label, name, value) =>
    h(
      "label.row",
      label,
      h("input", { name, value, type: "number", min: 0, max: newest, required: true }),
    );
  const compare = form(
    "form.row",
    (values) => (location.hash = address(PATH, values)),
    bound(t("From"), "from", from),
    bound(t("To"), "to", to),
    h("button", t("Compare")),
    csvButton(async () => {
      const { items } = await get("api/diff", { from, to, limit: 100_000 });
      saveCsv(`changes-${from}-${to}`, CSV_COLUMNS, items);
    }),
  );
  const changes = region(async () => {
    const { items, total } = await get("api/diff", { from, to, limit: CHANGES_SHOWN });
    const more = total - items.length;
    return [
      total
        ? h("ul.changes", items.map(change))
        : h("p.muted", t("These versions hold the same words.")),
      more > 0 && h("p.note", t("The CSV has {n} more.", { n: more })),
    ];
  });
  // The newest version is already in force, so from there the way back is to the older one.
  const target = to === newest ? from : to;
  const label = t("Roll back to version {n}", { n: `${target}` });
  return panel(
    t("Changes"),
    null,
    compare,
    changes,
    target !== newest && button(label, () => rollBack(target), { class: "danger" }),
  );
}

function change(item) {
  const { word, category, spellings } = listingOf(item);
  const kind = kindOf(item);
  const label = { added: t("Added"), removed: t("Removed"), changed: t("Changed") }[kind];
  return h(
    "li",
    chip(label, kind),
    wordLink(word),
    h(
      "span.muted",
      CATEGORIES[category],
      spellings.length > 1 && [" · ", quoted(spellings.join(" / "))],
    ),
    h("span.note", quoted(item.reason)),
  );
}

const rollBack = attempt(async (target) => {
  const { total } = await get("api/diff", { from: target, limit: 0 });
  const question = t(
    "Roll back to version {version}? This changes {n} {n|word|words}, as a new version. Words that it takes out wait for a person.",
    { version: `${target}`, n: total },
  );
  if (!confirm(question)) return;
  const { version } = await write("POST", `api/versions/${target}/rollback`, { by: "dashboard" });
  toast(t("Rolled back"));
  remember({ to: version });
  redraw();
});
