// A list from the API, with its filters and its page kept in the address.

import { get } from "./api.js";
import { saveCsv } from "./csv.js";
import { button, form, h, select } from "./dom.js";
import { t } from "./i18n.js";
import { CATEGORIES, LANGUAGES, NOVELTIES } from "./labels.js";
import { attempt, empty, linkButton, region } from "./parts.js";
import { address, currentRoute, redraw, remember } from "./routes.js";

export const PAGE_SIZE = 50;
export const MAX_PAGE_SIZE = 100_000;
const TYPING_PAUSE_MS = 150;

export const filter = (name, label, choices) =>
  select(choices, currentRoute().parameters[name] ?? "", { name, "aria-label": label });

export const wordFilters = () => [
  filter("category", t("Category"), { "": t("Any category"), ...CATEGORIES }),
  filter("language", t("Language"), { "": t("Any language"), ...LANGUAGES }),
];

export const noveltyFilter = () =>
  filter("novelty", t("Novelty"), { "": t("Any novelty"), ...NOVELTIES });

export const isFiltered = (...names) =>
  [...names, "q", "category", "language", "novelty", "offset"].some(
    (n) => currentRoute().parameters[n],
  );

export const noMatches = () =>
  empty(
    t("Nothing matches these filters"),
    t("Search matches part of a word, in Simplified or Traditional."),
    linkButton(t("Clear the filters"), address(currentRoute().path)),
  );

/**
 * `draw(page, results)` shows one page of `path`. `defaults` are filters that the address may
 * override. `csv` has a file's `name`, and `columns` that map each heading to an item's value.
 */
export function listing({ path, defaults, filters, draw, csv }) {
  const request = (extra) => get(path, { ...defaults, ...currentRoute().parameters, ...extra });
  const save = csvButton(download);
  const results = region(async (self) => {
    const page = await request({ limit: PAGE_SIZE });
    save.hidden = !page.total;
    return draw(page, self);
  });

  function apply() {
    if (!bar.isConnected) return;
    const { offset, ...kept } = currentRoute().parameters;
    remember({ ...kept, ...Object.fromEntries(new FormData(bar)) });
    results.refresh();
  }
  async function download() {
    saveCsv(csv.name, csv.columns, (await request({ limit: MAX_PAGE_SIZE, offset: 0 })).items);
  }
  const search = h("input", {
    type: "search",
    name: "q",
    value: currentRoute().parameters.q,
    placeholder: t("Search in either script"),
    "aria-label": t("Search in either script"),
  });
  const bar = form("form.filters", apply, search, filters, save);
  bar.role = "search";
  let typing;
  function changed(event) {
    clearTimeout(typing);
    // At once, since an answer that arrives meanwhile may redraw a list from the address.
    if (event.target !== search) apply();
    // Half-typed pinyin is not a search.
    else if (!event.isComposing) typing = setTimeout(apply, TYPING_PAUSE_MS);
  }
  bar.addEventListener("input", changed);
  bar.addEventListener("compositionend", changed);
  return { bar, results };
}

export const csvButton = (download) =>
  button(t("Download CSV"), attempt(download), { class: "csv" });

/** `left()` is how many of this page's items have since left the list, which moves the rest up. */
export function pager({ items, total }, left = () => 0) {
  const { parameters } = currentRoute();
  const offset = Number(parameters.offset ?? 0);
  function go(to) {
    remember({ ...parameters, offset: to > 0 ? to : null });
    redraw();
    scrollTo(0, 0);
  }
  const last = offset + items.length;
  return h(
    "div.pager",
    h("span.muted", t("{first}–{last} of {total}", { first: offset + 1, last, total })),
    offset > 0 && button(t("Previous"), () => go(offset - PAGE_SIZE)),
    last < total && button(t("Next"), () => go(last - left())),
  );
}
