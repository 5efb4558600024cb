// The interface's language, and numbers and dates in it. Choosing another reloads the page.

import MESSAGES from "./messages.js";

export const LOCALES = { en: "English", "zh-Hans": "简体中文", "zh-Hant": "繁體中文" };

function preferredLocale() {
  const { language, script } = new Intl.Locale(navigator.language).maximize();
  if (language !== "zh" && language !== "yue") return "en";
  return script === "Hant" ? "zh-Hant" : "zh-Hans";
}

const stored = localStorage.getItem("wordtide.locale");
export const locale = Object.hasOwn(LOCALES, stored) ? stored : preferredLocale();

export function chooseLocale(name) {
  localStorage.setItem("wordtide.locale", name);
  location.reload();
}

/** The English is the key. `{name}` takes a value, and `{n|day|days}` the form that fits it. */
export function t(english, values = {}) {
  const message = MESSAGES[english]?.[["zh-Hans", "zh-Hant"].indexOf(locale)] ?? english;
  return message.replace(/\{(\w+)(?:\|(.*?)\|(.*?))?\}/g, (_, name, one, many) => {
    const value = values[name];
    if (one !== undefined) return value === 1 ? one : many;
    return typeof value === "number" ? number(value) : value;
  });
}

export const number = (value, digits = 0) =>
  value.toLocaleString(locale, { minimumFractionDigits: digits, maximumFractionDigits: digits });

export const percentage = (share) => share.toLocaleString(locale, { style: "percent" });

/** A ratio, with a decimal only while it matters. */
export const times = (value) => number(value, value < 10 ? 1 : 0);

export const compact = (value) =>
  value.toLocaleString(locale, { notation: "compact", maximumFractionDigits: 1 });

export const quantity = (value, unit) =>
  value.toLocaleString(locale, { style: "unit", unit, maximumFractionDigits: 1 });

const UNITS = { day: 86400, hour: 3600, minute: 60, second: 1 };
const unitFor = (seconds) => Object.keys(UNITS).find((u) => seconds >= UNITS[u]) ?? "second";

export function duration(seconds) {
  const unit = unitFor(seconds);
  return quantity(seconds / UNITS[unit], unit);
}

/** Negative seconds are in the past. */
export function relative(seconds) {
  const unit = unitFor(Math.abs(seconds));
  const format = new Intl.RelativeTimeFormat(locale, { numeric: "auto" });
  return format.format(Math.round(seconds / UNITS[unit]), unit);
}

function dated(value, options) {
  const date = new Date(value);
  const year = Math.abs(Date.now() - date) > 300 * UNITS.day * 1000 ? "numeric" : undefined;
  return date.toLocaleString(locale, { year, month: "short", day: "numeric", ...options });
}

/** A date such as 2026-03-01 is a day of the server's calendar, the same in every browser. */
export const day = (value) => dated(value, value.length === 10 ? { timeZone: "UTC" } : {});

export const moment = (value) =>
  dated(value, { hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
