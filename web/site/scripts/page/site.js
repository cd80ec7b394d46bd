// Finds the site's files. An embed can be on a page of another site, so no URL is relative to the page.

/** The URL of the folder that holds `index.html`. */
export const SITE = new URL("../..", import.meta.url);

/**
 * Fetches the version of the built-in model, and the list of the files to keep for offline use.
 * @returns {Promise<{model: import("../download.js").Version, files: string[]}>}
 */
export async function fetchManifest() {
  const response = await fetch(new URL("static/manifest.json", SITE), { cache: "no-cache" }).catch(() => undefined);
  if (!response?.ok) throw new Error("the site could not be reached");
  return response.json();
}
