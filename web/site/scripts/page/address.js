// Reads and writes the settings in a URL. The query holds those that choose what the page loads. The
// fragment holds the others, because they include the visitor's text and a browser sends it to no server.

import { SITE } from "./site.js";

/** @typedef {Record<string, string>} Settings */

const QUERY_KEYS = ["view", "backend", "model", "hide", "theme"];

/** @returns {Settings} */
export function fromAddress() {
  const query = new URLSearchParams(location.search);
  const fragment = new URLSearchParams(location.hash.slice(1));
  return Object.fromEntries([...query, ...fragment]);
}

/**
 * @param {Settings} settings
 * @param {URL | string} page
 */
export function toAddress(settings, page = new URL("index.html", SITE)) {
  const query = new URLSearchParams();
  const fragment = new URLSearchParams();
  for (const [key, value] of Object.entries(settings)) {
    if (QUERY_KEYS.includes(key)) query.append(key, value);
    else fragment.append(key, value);
  }
  const url = new URL(page);
  url.search = query.toString();
  url.hash = fragment.toString();
  return url.href;
}
