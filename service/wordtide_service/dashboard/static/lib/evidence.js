// What the Word and Review pages both show of a word.

import { get } from "./api.js";
import { h } from "./dom.js";
import { t } from "./i18n.js";
import { region } from "./parts.js";
import { scriptOf } from "./text.js";

export const wordPath = (word) => `api/words/${encodeURIComponent(word)}`;

const CONTEXT_CHARACTERS = 10;

/** jieba's cut of some examples, without the word in its dictionary and with it. */
export const cuts = (word, examples) =>
  region(async () => {
    const excerpts = examples.map(({ before, match, after }) => ({
      before: [...before].slice(-CONTEXT_CHARACTERS).join(""),
      match,
      after: [...after].slice(0, CONTEXT_CHARACTERS).join(""),
    }));
    const text = excerpts.map(({ before, match, after }) => before + match + after);
    const found = await get("api/cuts", { word, text });
    return found.map(({ before, after }, index) =>
      h(
        "dl.cut",
        h("dt", t("Without")),
        tokens(before, excerpts[index]),
        h("dt", t("With")),
        tokens(after, excerpts[index]),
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
