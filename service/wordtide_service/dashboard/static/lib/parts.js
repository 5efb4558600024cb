// Pieces that several views are made of.

import { isSignedIn, signIn } from "./api.js";
import { button, fill, h, later } from "./dom.js";
import { t } from "./i18n.js";
import { CATEGORIES, LANGUAGES, NOVELTIES, STATUSES } from "./labels.js";

const RETRY_SECONDS = 5;
// For an empty state that the daemon may fill at any moment.
const AWAIT_SECONDS = 3;
const TOAST_SECONDS = 6;

export const heading = (title, lead, ...extras) =>
  h("header.heading", h("div", h("h1", title), lead && h("p.muted", lead)), extras);

export const panel = (title, note, ...children) =>
  h("section.panel", h("h2", title), note && h("p.note", note), children);

export const chip = (label, kind) => label && h("span.chip", { "data-kind": kind }, label);

export const statusChip = (status) => chip(STATUSES[status], status);

export const wordChips = ({ category, language, known, novelty }) => [
  !(known && novelty === "established") && chip(NOVELTIES[novelty], novelty),
  known ? chip(t("Known word")) : chip(CATEGORIES[category]),
  language !== "zh" && chip(LANGUAGES[language]),
];

/** Each figure is a label, a value and perhaps a note. */
export const figures = (list) =>
  h(
    "dl.figures",
    list.map(([label, value, note]) =>
      h("div", h("dt", label), h("dd", value), note && h("dd.note", note)),
    ),
  );

export const empty = (title, advice, ...actions) =>
  h("div.empty", h("h2", title), h("p.muted", advice), h("div.row", actions));

export const linkButton = (label, href, attributes) =>
  h("a.button", { href, ...attributes }, label);

/** `links` is a list of labels, addresses and whether each is the current one. */
export const tabs = (links) =>
  h(
    "nav.tabs",
    links.map(([label, href, current]) =>
      h("a", { href, "aria-current": current && "page" }, label),
    ),
  );

/** Each column has a `title`, a `cell` made from an item, and perhaps a `kind` for styling. */
export const table = (selector, columns, items) =>
  h(
    selector,
    h(
      "thead",
      h(
        "tr",
        columns.map((c) => h("th", { scope: "col", class: c.kind }, c.title)),
      ),
    ),
    h(
      "tbody",
      items.map((item) =>
        h(
          "tr",
          columns.map((c) => h("td", { class: c.kind }, c.cell(item))),
        ),
      ),
    ),
  );

/**
 * An element that holds what `load` gives, or why it failed. `refresh()` loads it again, and an
 * answer that a later request has overtaken is dropped. An outage is retried until it ends.
 */
export function region(load) {
  const element = h("div.region");
  let latest = 0;
  element.refresh = async () => {
    const request = ++latest;
    element.ariaBusy = "true";
    let content;
    try {
      content = await load(element);
    } catch (error) {
      if (error.status === undefined) reportError(error);
      content = failure(error, element.refresh);
    }
    if (request !== latest) return;
    fill(element, content).ariaBusy = "false";
    element.dispatchEvent(new Event("drawn"));
  };
  element.refresh();
  return element;
}

addEventListener("sessionchange", () => {
  if (!isSignedIn()) return;
  for (const element of document.querySelectorAll(".region:has(> .locked)")) element.refresh();
});

function failure(error, retry) {
  if (error.status === 401) {
    const element = empty(t("This server is private"), error.message, button(t("Sign in"), signIn));
    element.classList.add("locked");
    return element;
  }
  const element = empty(
    t("This could not be loaded"),
    error.message,
    button(t("Try again"), retry),
  );
  element.role = "alert";
  if (error.status === 0 || error.status >= 502) later(element, RETRY_SECONDS, retry);
  return element;
}

/** Refresh a region every so often, for as long as `element` is on the page. */
export function refreshing(element, results, seconds = AWAIT_SECONDS) {
  later(element, seconds, () => {
    // Redrawing would take away what the pointer or the keyboard is on.
    const isInUse = results.matches(":has(:focus-visible), :active") || `${getSelection()}`;
    if (!isInUse) results.refresh();
    refreshing(element, results, seconds);
  });
  return element;
}

export const toasts = h("div.toasts", { role: "status" });

export function toast(message, { action, failed } = {}) {
  const element = h("div.toast", { "data-failed": failed }, h("span", message), action);
  fill(toasts, element);
  later(element, failed || action ? 2 * TOAST_SECONDS : TOAST_SECONDS, () => element.remove());
}

export const announce = (done, what, options) =>
  toast(t("{done}: {what}", { done, what }), options);

/** A handler whose failed request is told to the person. */
export const attempt =
  (action) =>
  async (...values) => {
    try {
      await action(...values);
    } catch (error) {
      if (error.status === undefined) throw error;
      toast(error.message, { failed: true });
    }
  };

export function snippet(code) {
  const text = h("pre", { tabindex: 0, lang: "en" }, code);
  async function copy() {
    getSelection().selectAllChildren(text);
    // Over plain HTTP there is no clipboard, and the selection is ready for Ctrl-C.
    if (!navigator.clipboard) return;
    await navigator.clipboard.writeText(code);
    toast(t("Copied"));
  }
  return h("div.snippet", text, button(t("Copy"), copy, { class: "small" }));
}
