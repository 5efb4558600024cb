// What the language has just gained: the home page.

import { get } from "../lib/api.js";
import { fields, saveCsv } from "../lib/csv.js";
import { h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import {
  EXAMPLE_COLUMN,
  EXAMPLE_FIELDS,
  daysNeeded,
  isLaneFiltered,
  laneListing,
  noText,
} from "../lib/lane.js";
import { MAX_PAGE_SIZE, csvButton, noMatches } from "../lib/listing.js";
import { chance } from "../lib/novelty.js";
import { empty, heading, linkButton, refreshing, table, wordChips } from "../lib/parts.js";
import { address, currentRoute } from "../lib/routes.js";
import { wordLink } from "../lib/text.js";

const LIKELY_SHOWN = 30;
const LIKELY_CSV = {
  ...fields("word", "novelty", "novelty_score", "category", "language", "status", "documents"),
  ...EXAMPLE_FIELDS,
};

export default function coinages() {
  const { dateline, bar, results } = laneListing({
    lane: "coinages",
    measure: SPREAD_COLUMN,
    async draw(page, rows, self) {
      const likely = await likelyWords(LIKELY_SHOWN);
      const section = likely.total > 0 && likelySection(likely);
      if (rows || section) return [!rows && whyNone(page), shortPast(page), rows, section];
      return isLaneFiltered() ? noMatches() : refreshing(await nothingYet(page), self);
    },
  });
  const lead = t("Words and phrases that are new to the language, and spreading.");
  return [heading(t("Coinages"), lead, dateline), bar, results];
}

/** None under a filter that only the lane has, since they would seem to match it. */
function likelyWords(limit) {
  const { q, category, language, period, source, offset } = currentRoute().parameters;
  if (period || source || offset) return { items: [], total: 0 };
  return get("api/likely-coinages", { q, category, language, limit });
}

const shortPast = ({ days_of_history: have, days_needed_for_past: need }) =>
  have <= need &&
  h(
    "p.note.short-past",
    t(
      "Until it has over {need} days of text, Wordtide cannot tell which words these sources have long used. It has {have}, so older words may be listed.",
      { have, need },
    ),
  );

function whyNone({ days_of_history: have, days_needed: need }) {
  const notice = (title, ...text) => h("div.notice", h("h2", title), h("p.muted", text));
  if (have < need) return notice(t("Too early to tell what is spreading"), daysNeeded(have, need));
  return notice(
    isLaneFiltered() ? t("No coinage matches these filters") : t("No coinage is spreading now"),
    t("Even a busy source gives only a few a week."),
    " ",
    h("a", { href: address("emerging") }, t("See what is in the news")),
  );
}

async function nothingYet(page) {
  const { documents, feeds } = await get("api/status");
  if (!documents && !feeds && !page.days_of_history) return noText();
  const state = empty(
    t("No word looks new yet"),
    t(
      "A word must be used in several sentences before it can be judged. More feeds give more to find.",
    ),
    linkButton(t("Add a feed"), address("sources")),
    linkButton(t("Review proposed words"), address("review")),
  );
  return h("div", whyNone(page), state);
}

/** A coinage need not surge, so its growth would say less than how long it has lasted. */
const SPREAD_COLUMN = {
  title: t("Last 30 days"),
  kind: "use",
  cell: ({ sparkline }) => [
    t("{n} {n|document|documents}", { n: sparkline.reduce((sum, n) => sum + n, 0) }),
    h("div.note", t("on {n} {n|day|days}", { n: sparkline.filter(Boolean).length })),
  ],
};

function likelySection({ items, total }) {
  const download = async () =>
    saveCsv("likely-coinages", LIKELY_CSV, (await likelyWords(MAX_PAGE_SIZE)).items);
  const caveat = t("These are not yet seen to spread. Some will be old words or passing news.");
  return h(
    "section.likely",
    h(
      "header",
      h("div", h("h2", t("Likeliest new words")), h("p.note", caveat)),
      csvButton(download),
    ),
    table("table.emerging", LIKELY_COLUMNS, items),
    h("p.pager.muted", t("{first}–{last} of {total}", { first: 1, last: items.length, total })),
  );
}

const LIKELY_COLUMNS = [
  {
    title: t("Word"),
    kind: "word",
    cell: (item) => [wordLink(item.word), h("div.chips", wordChips(item))],
  },
  {
    title: t("Chance that it is new"),
    kind: "trend",
    cell: (item) => chance(item.novelty_score),
  },
  {
    title: t("Used in"),
    kind: "use",
    cell: ({ documents, sources }) => [
      t("{n} {n|document|documents}", { n: documents }),
      h("div.note", t("{n} {n|source|sources}", { n: sources })),
    ],
  },
  EXAMPLE_COLUMN,
];
