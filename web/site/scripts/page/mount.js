// Starts the app in an element, on the demo page or in an embed.

import { loadModule } from "../builds.js";
import { fromAddress, toAddress } from "./address.js";
import { Host } from "./host.js";
import { fetchManifest, SITE } from "./site.js";

/** @typedef {{mount: (root: Element, host: Host, settings: string, recording: string) => {free: () => void}}} App */

/** The address is updated only after this delay, because browsers limit how often a page may change it. */
const ADDRESS_DELAY_MS = 200;

/** All the embeds share one download of the app and the recording. @type {Promise<[App, string]> | undefined} */
let loading;

/** Holds the handle of each running app. An app would stop if the garbage collector freed its handle. */
const handles = new Set();

/** Returns the recording as JSON, or "null" if it cannot be fetched. The page then waits for the model. */
async function fetchRecording() {
  try {
    const response = await fetch(new URL("static/recorded.json", SITE));
    return response.ok ? await response.text() : "null";
  } catch {
    return "null";
  }
}

/**
 * Starts the app, and returns the function that stops it.
 * @param {HTMLElement} root
 * @param {Host} host
 * @returns {Promise<() => void>}
 */
export async function mount(root, host) {
  try {
    loading ??= Promise.all([loadModule("app"), fetchRecording()]);
    const [app, recording] = await loading;
    root.replaceChildren();
    const handle = app.mount(root, host, JSON.stringify(host.settings), recording);
    handles.add(handle);
    return () => {
      handles.delete(handle);
      host.close();
      handle.free();
    };
  } catch {
    loading = undefined;
    const button = document.createElement("button");
    button.textContent = "Try again";
    root.replaceChildren("The demo could not be loaded. ", button);
    await new Promise((resolve) => button.addEventListener("click", resolve));
    return mount(root, host);
  }
}

/**
 * Starts the service worker, and fills its cache with the files that were fetched before it started.
 * Returns whether the model is cached too.
 * @param {import("./engine.js").Engine} engine
 * @returns {Promise<boolean>}
 */
async function prepareOfflineUse(engine) {
  const build = await engine.ready;
  await navigator.serviceWorker.register(new URL("offline.js", SITE));
  const cache = await caches.open("polyaspect-site");
  const { files } = await fetchManifest();
  for (const path of [...files, "static/manifest.json", `static/wasm/${build}.js`, `static/wasm/${build}_bg.wasm`]) {
    const url = new URL(path, SITE);
    if (!(await cache.match(url))) await cache.add(url);
  }
  return engine.call("cachingSucceeded", null);
}

/** Starts the demo page, which keeps its settings in its address. @param {HTMLElement} root */
export async function mountPage(root) {
  let addressTimer = 0;
  const host = new Host(root, fromAddress(), (settings) => {
    clearTimeout(addressTimer);
    addressTimer = setTimeout(() => history.replaceState(null, "", toAddress(settings, location.href)), ADDRESS_DELAY_MS);
  });
  addEventListener("hashchange", () => {
    clearTimeout(addressTimer);
    host.update(fromAddress());
  });
  const { view = "all", theme = "" } = host.settings;
  document.body.classList.toggle("one-view", view !== "all");
  document.body.dataset.theme = theme;
  await mount(root, host);

  // The engine exists only after the app has been drawn, which happens before this timer ends.
  setTimeout(async () => {
    if (!host.engine) return;
    const worksOffline = await prepareOfflineUse(host.engine).catch(() => false);
    if (worksOffline) root.dataset.offline = "ready";
  });
}
