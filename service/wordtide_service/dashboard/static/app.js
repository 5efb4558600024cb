// The frame around every view, and the choice of view by address.

import { isSignedIn, session, signIn, signOut } from "./lib/api.js";
import { button, fill, form, h, select, svg } from "./lib/dom.js";
import { LOCALES, chooseLocale, locale, t } from "./lib/i18n.js";
import { lossBanner } from "./lib/loss.js";
import { empty, linkButton, toasts } from "./lib/parts.js";
import { address, currentRoute } from "./lib/routes.js";
import { wordAddress } from "./lib/text.js";
import coinages from "./views/coinages.js";
import correct from "./views/correct.js";
import dictionary from "./views/dictionary.js";
import emerging from "./views/emerging.js";
import reference from "./views/reference.js";
import review from "./views/review.js";
import sources from "./views/sources.js";
import word from "./views/word.js";

const VIEWS = new Map([
  ["coinages", { draw: coinages, label: t("Coinages") }],
  ["emerging", { draw: emerging, label: t("Emerging") }],
  ["review", { draw: review, label: t("Review") }],
  ["correct", { draw: correct, label: t("Correct") }],
  ["dictionary", { draw: dictionary, label: t("Dictionary") }],
  ["sources", { draw: sources, label: t("Sources") }],
  ["api", { draw: reference, label: "API" }],
  ["word", { draw: word }],
]);

const root = document.documentElement;
const navigation = h("nav.views", { "aria-label": t("Pages") });
const account = h("span");
const main = h("main", { tabindex: -1 });
let shownPath;

function draw() {
  const route = currentRoute();
  fill(
    navigation,
    [...VIEWS].map(
      ([name, { label }]) =>
        label &&
        h("a", { href: address(name), "aria-current": name === route.view && "page" }, label),
    ),
  );
  fill(main, (VIEWS.get(route.view)?.draw ?? notFound)(route));
  document.title = [main.querySelector("h1")?.textContent, "Wordtide"].filter(Boolean).join(" · ");
  if (shownPath !== undefined) main.focus({ preventScroll: true });
  if (route.path !== shownPath) scrollTo(0, 0);
  shownPath = route.path;
}

const notFound = () =>
  empty(t("There is no such page"), location.hash, linkButton(t("Coinages"), address("coinages")));

function lookUp({ text }, element) {
  if (text.trim()) location.hash = wordAddress(text.trim());
  element.reset();
}

/** Choosing what the system already asks for goes back to following the system. */
function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const theme = (root.dataset.theme || system) === "dark" ? "light" : "dark";
  root.dataset.theme = theme === system ? "" : theme;
  localStorage.setItem("wordtide.theme", root.dataset.theme);
}

/** Drawing again takes private text off the screen. */
function leave() {
  signOut();
  draw();
}

async function drawSession() {
  // If the server is away, the view says so, and a refused request still asks for the token.
  const { token_required } = await session().catch(() => ({}));
  const action = isSignedIn() ? button(t("Sign out"), leave) : button(t("Sign in"), signIn);
  fill(account, token_required && action);
}

const halfMoon = svg(
  "svg",
  { viewBox: "0 0 16 16", width: 16, height: 16, "aria-hidden": "true" },
  svg("circle", {
    cx: 8,
    cy: 8,
    r: 6.5,
    fill: "none",
    stroke: "currentColor",
    "stroke-width": 1.5,
  }),
  svg("path", { d: "M8 1.5a6.5 6.5 0 0 0 0 13z", fill: "currentColor" }),
);
const locales = select(LOCALES, locale, {
  "aria-label": t("Interface language"),
  onchange: (event) => chooseLocale(event.target.value),
});
for (const option of locales.options) option.lang = option.value;
const lookUpLabel = t("Look up a word");

root.lang = locale;
root.dataset.theme = localStorage.getItem("wordtide.theme") ?? "";
fill(
  document.body,
  button(t("Skip to the content"), () => main.focus(), { class: "skip" }),
  h(
    "header.masthead",
    h(
      "a.brand",
      { href: "#/" },
      h("img", { src: "static/icon.svg", alt: "" }),
      h("span", "Wordtide"),
    ),
    navigation,
    h(
      "div.tools",
      form(
        "form",
        lookUp,
        h("input", {
          name: "text",
          maxlength: 100,
          placeholder: lookUpLabel,
          "aria-label": lookUpLabel,
        }),
      ),
      locales,
      button(halfMoon, switchTheme, { "aria-label": t("Switch between light and dark") }),
      account,
    ),
  ),
  lossBanner(),
  main,
  toasts,
);
addEventListener("hashchange", draw);
addEventListener("sessionchange", drawSession);
draw();
drawSession();
