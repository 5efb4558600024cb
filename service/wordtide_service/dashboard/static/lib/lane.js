// A lane of /api/emerging as a list with filters, for the Coinages and Emerging pages.

import { session } from "./api.js";
import { sparkline } from "./charts.js";
import { fields } from "./csv.js";
import { h, setChoices, update } from "./dom.js";
import { day, t } from "./i18n.js";
import { filter, isFiltered, listing, pager, wordFilters } from "./listing.js";
import { chip, empty, linkButton, refreshing, table, wordChips } from "./parts.js";
import { address, currentRoute, query } from "./routes.js";
import { citation, exampleText, sentence, wordLink } from "./text.js";

const REFRESH_SECONDS = 60;
const MIN_SPARKLINE_DAYS = 14;
const PERIODS = {
  "": t("Last 30 days"),
  "7d": t("Last 7 days"),
  "3d": t("Last 3 days"),
  "1d": t("Latest day"),
};

export const EXAMPLE_FIELDS = {
  example: (item) => item.example && exampleText(item.example),
  url: (item) => item.example?.url,
};
const CSV = {
  ...fields("word", "lane", "category", "language", "status", "entered", "first_seen"),
  ...fields("growth", "span_days", "recent_documents", "expected_documents", "z", "documents"),
  sources: (item) => item.sources.map((source) => source.name),
  ...EXAMPLE_FIELDS,
  ...fields("confirmed", "novelty", "novelty_score"),
};

/**
 * Without `lane`, the address chooses it. `filters` are shown among those of every lane.
 * `measure` is the column that says how strong a word is.
 * `draw(page, rows, results)` is given the page's table, or null if the page is empty.
 */
export function laneListing({ lane, filters, measure, draw }) {
  const dateline = h("p.dateline");
  const sources = filter("source", t("Source"), { "": t("Any source") });
  const { bar, results } = listing({
    path: "api/emerging",
    defaults: { lane },
    filters: [filter("period", t("Period"), PERIODS), wordFilters(), sources, filters],
    csv: { name: lane ?? "emerging", columns: CSV },
    async draw(page, self) {
      const { feed_key: key } = await session();
      const {
        lane: chosen = lane,
        category,
        language,
        novelty,
        source,
      } = currentRoute().parameters;
      const href = `emerging.atom${query({ lane: chosen, category, language, novelty, source, key })}`;
      update(
        dateline,
        page.as_of && h("span", t("As of {date}", { date: day(page.as_of) })),
        h("a", { href }, t("Subscribe (Atom)")),
      );
      const names = Object.fromEntries(page.sources.map((name) => [name, name]));
      setChoices(sources, { "": t("Any source"), ...names });
      const rows = table("table.emerging", columns(page, measure), withPiecesFolded(page.items));
      return draw(page, page.items.length ? [rows, pager(page)] : null, self);
    },
  });
  return { dateline, bar, results: refreshing(results, results, REFRESH_SECONDS) };
}

export const isLaneFiltered = () => isFiltered("period", "source", "confirmed");

export const daysNeeded = (have, need) =>
  t(
    "Trends need {need} days of text, and there {have|is|are} {have} so far. To start sooner, load an archive with “wordtide ingest”.",
    { have, need },
  );

export const noText = () =>
  empty(
    t("There is no text yet"),
    t("Add a news or forum feed, or load files with “wordtide ingest”."),
    linkButton(t("Add a feed"), address("sources")),
  );

export const EXAMPLE_COLUMN = {
  title: t("Example"),
  kind: "example",
  cell: ({ example }) => example && [sentence(example), citation(example)],
};

/** A word that rose only as a piece of a longer one is named in that one's row, not repeated. */
function withPiecesFolded(items) {
  const isPiece = (piece, whole) =>
    piece !== whole &&
    whole.key.includes(piece.key) &&
    piece.span_days === whole.span_days &&
    piece.recent_documents <= whole.recent_documents;
  return items
    .filter((item) => !items.some((whole) => isPiece(item, whole)))
    .map((item) => ({ ...item, pieces: items.filter((piece) => isPiece(piece, item)) }));
}

/** After a first load of old text every word entered today, and the mark would say nothing. */
const isJustIn = (item, { as_of, items }) =>
  item.entered === as_of && items.some((other) => other.entered !== as_of);

function confirmedChip(date) {
  const element = chip(t("Confirmed"), "confirmed");
  element.title = t("Its rise has been clear of chance since {date}.", { date: day(date) });
  return element;
}

const columns = (page, measure) => [
  {
    title: t("Word"),
    kind: "word",
    cell: (item) => [
      wordLink(item.word),
      h(
        "div.chips",
        isJustIn(item, page) && chip(t("Just in"), "recent"),
        // Every coinage is confirmed and new.
        item.lane === "coinages"
          ? wordChips({ ...item, novelty: null })
          : [item.confirmed && confirmedChip(item.confirmed), wordChips(item)],
        item.pieces.map((piece) => wordLink(piece.word, "a.chip")),
      ),
    ],
  },
  {
    title: t("Documents a day"),
    kind: "trend",
    cell: (item) =>
      sparkline(
        item.sparkline.slice(-Math.max(page.days_of_history, MIN_SPARKLINE_DAYS)),
        item.span_days,
      ),
  },
  measure,
  {
    title: t("First seen"),
    kind: "seen",
    cell: (item) => [
      h("time", { datetime: item.first_seen }, day(item.first_seen)),
      h(
        "div.note",
        { title: item.sources.map((source) => `${source.name} ${source.documents}`).join("\n") },
        t("{n} {n|source|sources}", { n: item.sources.length }),
      ),
    ],
  },
  EXAMPLE_COLUMN,
];
