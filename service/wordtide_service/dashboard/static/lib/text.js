// Text from feeds: marked with its script, so that it gets that script's glyphs and voice.

import { h } from "./dom.js";
import { day, locale } from "./i18n.js";
import { address } from "./routes.js";

const SENTENCE_REACH = 16;

/** The characters of a legacy charset's Han rows. The browser already has both tables. */
function repertoire(charset, firstLead, lastLead, firstTrail) {
  const bytes = [];
  for (let lead = firstLead; lead <= lastLead; lead++) {
    for (let trail = firstTrail; trail <= 0xfe; trail++) bytes.push(lead, trail);
  }
  return new Set(new TextDecoder(charset).decode(Uint8Array.from(bytes)));
}

const SIMPLIFIED = repertoire("gbk", 0xb0, 0xf7, 0xa1);
const TRADITIONAL = repertoire("big5", 0xa4, 0xf9, 0x40);

export function scriptOf(text) {
  const han = text.match(/\p{Script=Han}/gu);
  if (!han) return /[a-z]/i.test(text) ? "en" : null;
  const lean = han.reduce((sum, c) => sum + TRADITIONAL.has(c) - SIMPLIFIED.has(c), 0);
  return lean > 0 || (lean === 0 && locale === "zh-Hant") ? "zh-Hant" : "zh-Hans";
}

export const quoted = (text, selector = "span") => h(selector, { lang: scriptOf(text) }, text);

export const wordAddress = (word) => address(`word/${encodeURIComponent(word)}`);

export const wordLink = (word, selector = "a.headword") =>
  h(selector, { href: wordAddress(word), lang: scriptOf(word) }, word);

export const exampleText = ({ before, match, after }) => before + match + after;

/** An example with at most `reach` characters on each side of its word. */
export const excerpt = ({ before, match, after }, reach) => ({
  before: [...before].slice(-reach).join(""),
  match,
  after: [...after].slice(0, reach).join(""),
});

export function sentence(example) {
  const { before, match, after } = excerpt(example, SENTENCE_REACH);
  return h(
    "span.sentence",
    { lang: scriptOf(exampleText(example)) },
    before !== example.before && "…",
    before,
    h("mark", match),
    after,
    after !== example.after && "…",
  );
}

/** An example's source and day. Only a web address becomes a link. */
export function citation({ source, published, url }) {
  const link = { href: url, target: "_blank", rel: "noopener noreferrer" };
  const isLinked = /^https?:\/\//i.test(url);
  return h(
    "span.citation",
    isLinked ? h("a", link, quoted(source), " ↗") : quoted(source),
    published && h("time", { datetime: published }, day(published)),
  );
}
