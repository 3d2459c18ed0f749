// Numbers, times and names, in words. Scores follow src/terminal/style.cpp, and tests/report/wording.json holds both to it.

/**
 * Only a perfect score shows as 100%, and only nothing as 0%.
 * @param {number | null} rate
 */
export function percent(rate) {
  if (rate === null) return "–";
  const value = rate * 100;
  if (value > 99 && value < 100) return `${Math.min(value, 99.9).toFixed(1)}%`;
  if (value > 0 && value < 1) return `${Math.max(value, 0.1).toFixed(1)}%`;
  return `${Math.round(value)}%`;
}

/** @param {number | null} pValue */
export function isSignificant(pValue) {
  return pValue !== null && pValue < 0.05;
}

/** @param {number} pValue */
export function describeP(pValue) {
  return pValue < 0.001 ? "p < 0.001" : `p = ${Number(pValue.toPrecision(isSignificant(pValue) ? 2 : 3))}`;
}

/** @param {number | null} effect */
export function signedPercent(effect) {
  if (!effect) return percent(effect);
  return (effect > 0 ? "+" : "−") + percent(Math.abs(effect));
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function countOf(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds < 60) return `${seconds.toFixed(seconds < 10 ? 1 : 0)} s`;
  const rest = Math.floor(seconds % 60);
  return `${Math.floor(seconds / 60)} min${rest > 0 ? ` ${rest} s` : ""}`;
}

const dateFormat = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** @param {string} stamp */
export function moment(stamp) {
  const date = new Date(stamp);
  return Number.isNaN(date.getTime()) ? stamp : dateFormat.format(date);
}

/** @param {Usage} usage */
export function spending({ input_tokens, output_tokens, cost, cache_saving }) {
  const tokens = countOf(input_tokens + output_tokens, "token");
  const saved = cache_saving && cache_saving > 0 ? ` · caching saved ${cache_saving.toPrecision(3)}` : "";
  return cost ? `${tokens} · cost ${cost.toPrecision(3)}${saved}` : tokens;
}

/**
 * @param {string[]} names
 * @param {number} [count] Of all, when `names` has only the first.
 */
export function nameSome(names, count = names.length) {
  const most = 8;
  return names.slice(0, most).join(", ") + (count > most ? ` and ${count - most} more` : "");
}

/**
 * The server's messages start in lower case, as a terminal's do. One that starts with a name is left alone.
 * @param {string} message
 */
export function asSentence(message) {
  return message.replace(/^[a-z](?=[a-z]* )/, (first) => first.toUpperCase());
}

const variantTitles = new Map([
  ["guides", "Guides on"],
  ["no-guides", "Guides off"],
  ["no-docs", "Docs off"],
  ["current-guides", "Current guides"],
]);

/** @param {string} name */
export function variantTitle(name) {
  return variantTitles.get(name) ?? name.replace(/^without-/, "Without ").replace(/^model-/, "Model ");
}
