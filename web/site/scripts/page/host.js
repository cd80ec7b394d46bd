// Everything that the Yew app needs from the browser. `web/src/host.rs` declares these methods for Rust,
// and `web/src/events.rs` declares the events that a host sends.

import { toAddress } from "./address.js";
import { Engine } from "./engine.js";
import { asPng, save } from "./saving.js";
import { SITE } from "./site.js";

/** @typedef {import("./address.js").Settings} Settings */

let lastEmbedId = 0;

export class Host {
  /** Identifies this embed's lab and file in a worker that several embeds share. */
  #embedId;
  #root;
  /** @type {(event: string) => void} */
  #listener = () => {};
  #stopListeningToEngine = () => {};
  /** The answer to the newest question of each topic. @type {Map<string, Promise<unknown>>} */
  #newestAnswers = new Map();
  /** @type {File | undefined} */
  #reviewsFile;
  /** Numbers the analyses of files, so that late progress reports of an earlier one can be ignored. */
  #fileRun = 0;
  #resizeObserver = new ResizeObserver(([{ contentRect }]) => this.#send({ width: Math.floor(contentRect.width) }));
  /** @type {Engine | undefined} */
  engine;

  /**
   * @param {HTMLElement} root
   * @param {Settings} settings
   * @param {(settings: Settings) => void} onChange
   */
  constructor(root, settings, onChange) {
    lastEmbedId += 1;
    this.#embedId = lastEmbedId;
    this.#root = root;
    this.settings = settings;
    this.onChange = onChange;
  }

  /** @param {object} event */
  #send(event) {
    this.#listener(JSON.stringify(event));
  }

  /**
   * The app calls this once it is on the screen. Only then does the model start to load.
   * @param {(event: string) => void} listener
   */
  listen(listener) {
    this.#listener = listener;
    this.#resizeObserver.observe(this.#root);
    this.#useModel(this.settings.model);
  }

  close() {
    this.cancelFile();
    this.#listener = () => {};
    this.#resizeObserver.disconnect();
    this.#stopListeningToEngine();
  }

  /** @param {string | File | undefined} model */
  #useModel(model) {
    this.cancelFile();
    this.#fileRun += 1;
    this.#stopListeningToEngine();
    const engine = Engine.shared(model, this.settings.backend);
    this.engine = engine;
    this.#stopListeningToEngine = engine.listen((field) => this.#send({ [field]: engine[field] }));
    const name = model instanceof File ? model.name : model;
    this.#send({ model: engine.isBuiltIn ? null : name });
    this.#send({ status: engine.status });
    this.#send({ backend: engine.backend });
    this.#send({ note: engine.note });
  }

  /** Takes settings that changed outside the app, in the address or in an attribute. @param {Settings} settings */
  update(settings) {
    const needsOtherEngine = settings.model !== this.settings.model || settings.backend !== this.settings.backend;
    this.settings = settings;
    this.#send({ settings });
    if (this.engine && needsOtherEngine) this.#useModel(settings.model);
  }

  /** Takes settings that the app changed. @param {string} json */
  settingsChanged(json) {
    this.settings = JSON.parse(json);
    this.onChange(this.settings);
  }

  retry() {
    this.engine?.retry();
  }

  /**
   * Asks the model, after the previous question of the same topic has been answered. If a newer question
   * arrives during that wait, this one is skipped and its answer is `undefined`.
   * @param {string} topic
   * @param {string} question
   */
  ask(topic, question) {
    const engine = this.engine;
    const previous = this.#newestAnswers.get(topic) ?? Promise.resolve();
    /** @type {Promise<string | undefined>} */
    const answer = previous.catch(() => {}).then(() => {
      const isNewest = this.#newestAnswers.get(topic) === answer;
      return isNewest ? engine?.call("ask", question) : undefined;
    });
    this.#newestAnswers.set(topic, answer);
    return answer;
  }

  /** @param {string} requestJson */
  async trainLab(requestJson) {
    return this.engine?.call("trainLab", { ...JSON.parse(requestJson), embedId: this.#embedId });
  }

  /**
   * Takes the file from an input or a drop. A model is opened. Any other file is kept for `summariseFile`,
   * and only then is the result true.
   * @param {Event} event
   */
  takeFile(event) {
    event.preventDefault();
    const input = event.target instanceof HTMLInputElement ? event.target : undefined;
    const files = event instanceof DragEvent ? event.dataTransfer?.files : input?.files;
    const file = files?.[0];
    // An emptied input reports a change even if the visitor chooses the same file again.
    if (input) input.value = "";
    if (!file) return false;
    if (input?.accept === ".safetensors" || file.name.endsWith(".safetensors")) {
      this.#useModel(file);
      return false;
    }
    this.#reviewsFile = file;
    return true;
  }

  useBuiltInModel() {
    this.#useModel(undefined);
  }

  /** @param {string} optionsJson */
  async summariseFile(optionsJson) {
    this.#fileRun += 1;
    const run = this.#fileRun;
    const file = this.#reviewsFile;
    if (!file) return;
    const report = (/** @type {object} */ state) => {
      if (run === this.#fileRun) this.#send({ file: { name: file.name, ...state } });
    };
    report({ is_running: true });
    const request = { embedId: this.#embedId, file, options: JSON.parse(optionsJson) };
    const onProgress = (/** @type {string} */ progress) => report({ is_running: true, ...JSON.parse(progress) });
    await this.engine?.call("summariseFile", request, onProgress).then(
      (progress) => report({ is_running: false, ...JSON.parse(progress ?? "{}") }),
      (error) => report({ is_running: false, error: error.message }),
    );
  }

  cancelFile() {
    if (this.#reviewsFile) this.engine?.call("cancelFile", this.#embedId).catch(() => {});
  }

  /** @param {string} extension */
  async saveResults(extension) {
    const stem = this.#reviewsFile?.name.replace(/\.[^.]*$/, "");
    const results = await this.engine?.call("fileResults", { embedId: this.#embedId, extension });
    save(`${stem}-results.${extension}`, results);
  }

  /**
   * @param {string} name ends in `.svg` or `.png`.
   * @param {string} svg
   */
  async saveFigure(name, svg) {
    save(name, name.endsWith(".png") ? await asPng(svg) : new Blob([svg], { type: "image/svg+xml" }));
  }

  /** @param {string} text */
  async copy(text) {
    await navigator.clipboard.writeText(text);
  }

  /** Returns the URL of the demo page with these settings. @param {string} settingsJson */
  pageUrl(settingsJson) {
    return toAddress(JSON.parse(settingsJson));
  }

  scriptUrl() {
    return new URL("polyaspect.js", SITE).href;
  }

  /** Makes a model's URL absolute, so that it works on any page where it is pasted. @param {string} model */
  modelUrl(model) {
    return model && URL.canParse(model, document.baseURI) ? new URL(model, document.baseURI).href : this.scriptUrl();
  }

  /** Returns the name of a language in that language, such as "Español" for `es`. @param {string} tag */
  languageName(tag) {
    try {
      const name = new Intl.DisplayNames([tag], { type: "language" }).of(tag) ?? tag;
      return name[0].toUpperCase() + name.slice(1);
    } catch {
      return tag;
    }
  }

  /** @param {string} id */
  scrollTo(id) {
    this.#root.querySelector(`#${id}`)?.scrollIntoView({ block: "start" });
  }

  /** @param {string} id */
  focus(id) {
    const element = /** @type {HTMLElement | null} */ (this.#root.querySelector(`#${id}`));
    element?.focus({ preventScroll: true });
  }
}
