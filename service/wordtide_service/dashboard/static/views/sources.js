// The feeds, and the health of the whole system.

import { get, write } from "../lib/api.js";
import { dailyChart } from "../lib/charts.js";
import { fields, saveCsv } from "../lib/csv.js";
import { ask } from "../lib/dialog.js";
import { button, h, select } from "../lib/dom.js";
import { compact, duration, number, quantity, relative, t } from "../lib/i18n.js";
import { csvButton } from "../lib/listing.js";
import {
  announce,
  attempt,
  chip,
  empty,
  figures,
  heading,
  panel,
  refreshing,
  region,
  table,
} from "../lib/parts.js";
import { quoted } from "../lib/text.js";

const REFRESH_SECONDS = 5;
// Ten cycles, at the default interval.
const OVERDUE_SECONDS = 600;
const INTERVALS = { "5m": 300, "15m": 900, "1h": 3600, "6h": 21_600 };
const CSV_COLUMNS = fields(
  "name",
  "url",
  "result",
  "error",
  "failures",
  "documents",
  "interval_seconds",
);
const megabytes = (bytes) => quantity(bytes / 1e6, "megabyte");

export default function sources() {
  const content = region(async (self) => {
    const paths = ["api/status", "dashboard/intake", "api/feeds"];
    const [status, intake, { items }] = await Promise.all(paths.map((path) => get(path)));
    return [
      warnings(status),
      overview(status, intake),
      intake.length > 0 && panel(t("Documents a day"), null, dailyChart(intake)),
      items.length ? feedTable(items, self) : noFeeds(self),
    ];
  });
  refreshing(content, content, REFRESH_SECONDS);
  const lead = t("Where the text comes from, and whether it is flowing.");
  return [heading(t("Sources"), lead, addButton(content)), content];
}

const addButton = (content) =>
  button(t("Add a feed"), () => addFeed(content), { class: "primary" });

const noFeeds = (content) =>
  empty(
    t("There are no feeds yet"),
    t("Add the address of an RSS or Atom feed, or of a page that links to one."),
    addButton(content),
  );

const feedTable = (feeds, content) => [
  table(
    "table.feeds",
    columns(content),
    feeds.toSorted((a, b) => b.failures - a.failures),
  ),
  h(
    "div.pager",
    csvButton(() => saveCsv("feeds", CSV_COLUMNS, feeds)),
  ),
];

function warnings(status) {
  const { cycle_age_seconds: age, failing_feeds: failing, failed } = status;
  const messages = [
    failing > 0 && t("{n} {n|feed is|feeds are} failing. The list below says why.", { n: failing }),
    failed > 0 &&
      t("{n} {n|document|documents} could not be counted. Restart Wordtide to try again.", {
        n: failed,
      }),
    status.window_capped &&
      t("The window is at its limit, so text leaves it early. Raise max_window_characters."),
    status.recounting && t("The base dictionary has changed, and the window is being recounted."),
    age > OVERDUE_SECONDS &&
      (status.queued > 0 || status.documents !== status.scored_documents) &&
      t("New text is waiting to be scored. Check that the workers and the scheduler are running."),
    age === null && status.documents > 0 && t("No scoring cycle has finished yet."),
  ];
  return messages.map((message) => message && h("p.warning", message));
}

function overview(status, intake) {
  // The newest day is still filling up.
  const week = intake.length > 1 ? intake.slice(-8, -1) : intake;
  const rate = week.reduce((sum, day) => sum + day.documents, 0) / (week.length || 1);
  const { cycle_age_seconds: age, redis_memory_limit_bytes: limit } = status;
  return figures([
    [
      t("Documents"),
      number(status.documents),
      t("in a window of {length}", { length: duration(status.window_seconds) }),
    ],
    [t("Characters"), compact(status.characters)],
    [t("Documents a day"), number(rate), t("mean of {n} {n|day|days}", { n: week.length })],
    [t("Queued"), number(status.queued)],
    [
      t("Last cycle"),
      age === null ? "–" : relative(-age),
      age !== null && t("took {time}", { time: duration(status.cycle_duration_seconds) }),
    ],
    [
      t("Redis memory"),
      megabytes(status.redis_memory_bytes),
      limit > 0 && t("of {limit}", { limit: megabytes(limit) }),
    ],
  ]);
}

function addFeed(content) {
  const intervals = Object.fromEntries(
    Object.entries(INTERVALS).map(([value, seconds]) => [value, duration(seconds)]),
  );
  const url = { name: "url", type: "url", required: true, placeholder: "https://" };
  ask({
    title: t("Add a feed"),
    action: t("Add"),
    fields: [
      h("label.field", t("Address"), h("input", url)),
      h(
        "div.pair",
        h("label.field", t("Name (optional)"), h("input", { name: "name" })),
        h("label.field", t("Read every"), select(intervals, "15m", { name: "interval" })),
      ),
      h(
        "label.row",
        h("input", { type: "checkbox", name: "full_text" }),
        t("Fetch whole articles"),
      ),
    ],
    async submit(values) {
      const feed = await write("POST", "api/feeds", {
        ...values,
        full_text: "full_text" in values,
      });
      announce(t("Added"), feed.name);
      content.refresh();
    },
  });
}

function state({ failures, error, result }) {
  if (failures) {
    return [
      chip(t("Failed {n} {n|time|times}", { n: failures }), "failing"),
      h("div.problem", { lang: "en" }, error),
    ];
  }
  return result === "pending" ? chip(t("Not read yet")) : chip(t("Working"), "working");
}

function columns(content) {
  const remove = attempt(async ({ name, origin }) => {
    const question = t("Stop reading {name}? What it gave stays counted.", { name });
    const note = t(
      "It is in the configuration file, so it returns at the next start unless you remove it there.",
    );
    if (!confirm(origin === "file" ? `${question}\n${note}` : question)) return;
    await write("DELETE", `api/feeds/${encodeURIComponent(name)}`);
    announce(t("Removed"), name);
    await content.refresh();
  });
  const when = (seconds) => (seconds ? relative(seconds - Date.now() / 1000) : "–");
  return [
    {
      title: t("Feed"),
      kind: "feed",
      cell: (feed) => [quoted(feed.name, "strong"), h("div.note", feed.url)],
    },
    { title: t("Status"), kind: "state", cell: state },
    { title: t("Documents"), kind: "number optional", cell: (feed) => number(feed.documents) },
    { title: t("Last read"), kind: "when optional", cell: (feed) => when(feed.polled) },
    { title: t("Next read"), kind: "when optional", cell: (feed) => when(feed.next_poll) },
    {
      title: h("span.unseen", t("Actions")),
      kind: "actions",
      cell: (feed) =>
        button(t("Remove"), () => remove(feed), {
          class: "small",
          "aria-label": `${t("Remove")} ${feed.name}`,
        }),
    },
  ];
}
