// What the Word and Review pages both show of a word.

import { get } from "./api.js";
import { h } from "./dom.js";
import { t } from "./i18n.js";
import { region } from "./parts.js";
import { exampleText, excerpt, scriptOf } from "./text.js";

export const wordPath = (word) => `api/words/${encodeURIComponent(word)}`;

/** A term or catchphrase is judged as an expression, since a segmenter may well split it. */
export const scoreOf = ({ category, score, term_score }) =>
  ["term", "catchphrase"].includes(category) ? Math.max(score, term_score) : score;

const CUT_REACH = 8;
const CUTS_TRIED = 10;

/** jieba's cut of `count` examples without the word and with it, first those that it changes. */
export const cuts = (word, examples, count) =>
  region(async () => {
    const excerpts = examples.slice(0, CUTS_TRIED).map((example) => excerpt(example, CUT_REACH));
    const found = await get("api/cuts", { word, text: excerpts.map(exampleText) });
    return found
      .map((cut, index) => ({
        ...cut,
        place: excerpts[index],
        same: `${cut.before}` === `${cut.after}`,
      }))
      .sort((a, b) => a.same - b.same)
      .slice(0, count)
      .map(({ before, after, place, same }) =>
        h(
          "dl.cut",
          !same && [h("dt", t("Without")), tokens(before, place)],
          h("dt", same ? t("Either way") : t("With")),
          tokens(after, place),
        ),
      );
  });

function tokens(list, { before, match }) {
  let end = 0;
  return h(
    "dd",
    { lang: scriptOf(list.join("")) },
    list.map((token) => {
      const start = end;
      end += token.length;
      const overlaps = start < before.length + match.length && end > before.length;
      const kind = !overlaps ? null : token === match ? "whole" : "broken";
      return [h("span", { class: kind }, token), " "];
    }),
  );
}
