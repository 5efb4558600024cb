// What is rising, whether or not it is new: the lanes of words and of names.

import { get } from "../lib/api.js";
import { h, update } from "../lib/dom.js";
import { t, times } from "../lib/i18n.js";
import { daysNeeded, isLaneFiltered, laneListing, noText } from "../lib/lane.js";
import { filter, noMatches, noveltyFilter } from "../lib/listing.js";
import { empty, heading, linkButton, refreshing, tabs } from "../lib/parts.js";
import { address, currentRoute } from "../lib/routes.js";

const CERTAINTIES = { "": t("Confirmed or not"), true: t("Confirmed only") };
const GROWTH_COLUMN = {
  title: t("Growth"),
  kind: "growth",
  cell: ({ growth, recent_documents: n, span_days: days }) => [
    h("strong", `×${times(growth)}`),
    h("div.note", t("{n} in {days} {days|day|days}", { n, days })),
  ],
};

export default function emerging() {
  const lanes = h("div", laneTabs());
  const { dateline, bar, results } = laneListing({
    filters: [noveltyFilter(), filter("confirmed", t("Confirmation"), CERTAINTIES)],
    measure: GROWTH_COLUMN,
    async draw(page, rows, self) {
      update(lanes, laneTabs());
      return rows ?? (isLaneFiltered() ? noMatches() : refreshing(await nothingYet(page), self));
    },
  });
  const lead = t("Words that are used far more than their own past would explain.");
  return [heading(t("Emerging"), lead, dateline), lanes, bar, results];
}

function laneTabs() {
  const { lane, category, offset, ...kept } = currentRoute().parameters;
  const isNames = lane ? lane === "names" : category === "name";
  return tabs([
    [t("Words"), address("emerging", kept), !isNames],
    [t("Names"), address("emerging", { ...kept, lane: "names" }), isNames],
  ]);
}

async function nothingYet({ days_of_history: have, days_needed: need }) {
  const { documents, feeds } = await get("api/status");
  if (!documents && !feeds && !have) return noText();
  const toReview = linkButton(t("Review proposed words"), address("review"));
  if (have < need) {
    const toLikeliest = linkButton(t("Likeliest new words"), address("coinages"));
    return empty(t("Still learning what is usual"), daysNeeded(have, need), toLikeliest, toReview);
  }
  const advice = t("Nothing here stands out from its past. More feeds give more to find.");
  return empty(t("All quiet"), advice, linkButton(t("Add a feed"), address("sources")), toReview);
}
