// The service worker, which lets the page work offline. Each of the site's files comes from the network
// if possible, and otherwise from the cache. `scripts/download.js` keeps the model in another cache.

const scope = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
/** Matches the path of each of the site's files, except a model. */
const SITE_FILE = /^(index\.html|lesson\.html|polyaspect\.js|scripts\/.*|static\/(?!.*\.safetensors$).*)$/;

/**
 * @param {FetchEvent} event
 * @param {URL} cacheKey
 */
async function fromNetworkOrCache(event, cacheKey) {
  try {
    const response = await fetch(event.request);
    if (response.ok) {
      const copy = response.clone();
      const storing = caches.open("polyaspect-site").then((cache) => cache.put(cacheKey, copy));
      event.waitUntil(storing.catch(() => {}));
    }
    return response;
  } catch {
    return (await caches.match(cacheKey)) ?? Response.error();
  }
}

scope.addEventListener("install", () => scope.skipWaiting());
scope.addEventListener("fetch", (event) => {
  // The query and the fragment may hold a visitor's text, so they must stay out of the cache.
  const url = event.request.url.replace(/[?#].*/, "");
  const site = scope.registration.scope;
  const path = url.slice(site.length) || "index.html";
  if (event.request.method === "GET" && url.startsWith(site) && SITE_FILE.test(path)) {
    event.respondWith(fromNetworkOrCache(event, new URL(path, site)));
  }
});
