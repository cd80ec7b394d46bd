// The public interface: the `<polyaspect-demo>` element and the function `analyze`. `types.d.ts` has their types.

import { Engine } from "./scripts/page/engine.js";
import { Host } from "./scripts/page/host.js";
import { mount } from "./scripts/page/mount.js";
import { SITE } from "./scripts/page/site.js";

const STYLE_SHEETS = ["theme", "summary", "style"];

/** @type {typeof import("./types.js").analyze} */
export async function analyze(text, { aspects, domain, trace, model, backend } = {}) {
  if (typeof text !== "string") throw new TypeError("the text must be a string");
  const engine = Engine.shared(model, backend);
  engine.retry();
  // Rust cannot read half of a surrogate pair. One code point replaces each half, so the offsets stay right.
  const request = { text: text.toWellFormed(), aspects, domain, trace };
  const [analysis] = JSON.parse(await engine.call("ask", JSON.stringify({ analyze: [request] })));
  return analysis;
}

/** @param {string} name */
function styleSheetLink(name) {
  const link = document.createElement("link");
  link.rel = "stylesheet";
  link.href = new URL(`static/${name}.css`, SITE).href;
  return link;
}

class Demo extends HTMLElement {
  #root = document.createElement("div");
  #host = new Host(this.#root, {}, () => {});
  /** Resolves to the function that unmounts the app. @type {Promise<() => void> | undefined} */
  #mounted;

  constructor() {
    super();
    this.#root.className = "polyaspect";
    this.attachShadow({ mode: "open" }).append(...STYLE_SHEETS.map(styleSheetLink), this.#root);
    const observer = new MutationObserver((changes) => {
      this.#applyAttributes(changes.map((change) => change.attributeName ?? ""));
    });
    observer.observe(this, { attributes: true });
  }

  /** Copies the attributes that have changed into the settings. @param {string[]} names */
  #applyAttributes(names) {
    this.#applyTheme();
    const settings = { ...this.#host.settings };
    for (const name of names) delete settings[name];
    this.#host.update({ ...settings, ...this.#readAttributes(names) });
  }

  #applyTheme() {
    this.#root.dataset.theme = this.getAttribute("theme") ?? "";
  }

  /** @param {string[]} names */
  #readAttributes(names) {
    /** @type {Record<string, string>} */
    const values = {};
    for (const name of names) {
      const value = this.getAttribute(name);
      if (value !== null) values[name] = value.toWellFormed();
    }
    return values;
  }

  connectedCallback() {
    if (this.#mounted) return;
    this.#applyTheme();
    this.#host.settings = { ...this.#readAttributes(this.getAttributeNames()), ...this.#host.settings };
    this.#mounted = mount(this.#root, this.#host);
  }

  async disconnectedCallback() {
    const unmount = await this.#mounted;
    // A slide show may remove the element only to insert it elsewhere. Then the app keeps running.
    if (this.isConnected || !this.#mounted) return;
    this.#mounted = undefined;
    unmount?.();
  }
}

if (!customElements.get("polyaspect-demo")) customElements.define("polyaspect-demo", Demo);
