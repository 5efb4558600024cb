// Whether a word is new to the language, and why.

import { meter } from "./charts.js";
import { h } from "./dom.js";
import { number, percentage, t } from "./i18n.js";
import { chip, panel } from "./parts.js";

const DIRECTIONS = { new: t("For"), established: t("Against"), neither: t("Against") };

export const chance = (score) => score !== null && h("div.chance", meter(score), percentage(score));

export function noveltyPanel({ novelty, novelty_score: score, novelty_reasons: reasons }) {
  const verdict = {
    new: t("It looks new to the language."),
    established: t("It is already established."),
  };
  return panel(
    t("Is it new?"),
    null,
    h(
      "div.row.verdict",
      h("strong", verdict[novelty] ?? t("The evidence does not tell.")),
      score !== null && h("div.row", h("span.note", t("Chance that it is new")), chance(score)),
    ),
    h(
      "ul.reasons",
      reasons.map((reason) =>
        h("li", chip(DIRECTIONS[reason.points], reason.points), inWords(reason)),
      ),
    ),
  );
}

function inWords({ kind, figure, text }) {
  const n = figure ?? 0;
  const values = { n, bits: number(n, 1), share: percentage(n) };
  const REASONS = {
    in_dictionary: t("A dictionary lists it."),
    in_background: t("It occurs in the older text that Wordtide was built from."),
    not_in_background: t("The older text that Wordtide was built from does not hold it."),
    surprising: t("Its characters seldom meet in ordinary Chinese: {bits} bits a pair.", values),
    ordinary: t("Its characters often meet in ordinary Chinese: {bits} bits a pair.", values),
    name: t("It is taken for a name."),
    informal: t("{share} of its sentences are informal, as those of most coinages are.", values),
    formal: t("Only {share} of its sentences are informal.", values),
    quoted: t("{share} of its uses are in quotation marks or ask what it means.", values),
    one_story: t("{share} of its uses share one other word, as those of an event do.", values),
    varied: t("At most {share} of its uses share any one other word, unlike an event's.", values),
    used_before: t("The sources used it in {n} {n|document|documents} over 90 days ago.", values),
    absent_before: t("The sources hardly used it in {n} earlier {n|day|days} of text.", values),
    revived: t("It is a known word, now used {n} times as often as before.", values),
    spreading: t("It was used on {n} of the last 30 days.", values),
  };
  return REASONS[kind] ? h("span", REASONS[kind]) : h("span", { lang: "en" }, text);
}
