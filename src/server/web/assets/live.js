// Keeps parts of a page up to date with the server.
import { ApiError } from "./api.js";
import { button, byId, element, emptyState, refill } from "./elements.js";

const INTERVAL_MS = 3000;
const wakers = new EventTarget();

/** Has all parts look again now. */
export function refresh() {
  wakers.dispatchEvent(new Event("wake"));
}

/**
 * Ends early on `refresh`, or when the page is left.
 * @param {AbortSignal} signal
 */
export function pause(signal) {
  return new Promise((resolve) => {
    const ended = new AbortController();
    const end = () => resolve(ended.abort());
    setTimeout(end, INTERVAL_MS);
    wakers.addEventListener("wake", end, { signal: ended.signal });
    signal.addEventListener("abort", end, { signal: ended.signal });
  });
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/**
 * Whether trying again may help.
 * @param {unknown} error
 */
export function isPassing(error) {
  return !(error instanceof ApiError) || [0, 401, 429].includes(error.status) || error.status >= 500;
}

/**
 * @param {unknown} error
 * @param {string} [missing] The title for what does not exist.
 */
export function errorState(error, missing = "Not found") {
  const isMissing = error instanceof ApiError && error.status === 404;
  const shown = emptyState(isMissing ? missing : "This could not be loaded", messageOf(error));
  shown.role = "alert";
  shown.append(
    isMissing ? element("a", { href: "#/" }, "All deployments") : button("Try again", refresh),
  );
  return shown;
}

export function loadingState() {
  return element("p", { class: "loading faint", role: "status" }, "Loading…");
}

/**
 * Calls `show` with what `load` gives, and again whenever that changes. While the server is away,
 * what was shown stays, under a warning. A hidden tab asks nothing.
 * @template T
 * @param {AbortSignal} signal
 * @param {() => Promise<T>} load
 * @param {(data: T) => void} show
 * @param {(error: unknown) => void} fail
 */
export async function watch(signal, load, show, fail) {
  let shown = "";
  for (; !signal.aborted; await pause(signal)) {
    if (shown && document.hidden) continue;
    try {
      const data = await load();
      if (signal.aborted) return;
      byId("trouble").textContent = "";
      const fresh = JSON.stringify(data);
      if (fresh !== shown) show(data);
      shown = fresh;
    } catch (error) {
      if (signal.aborted) return;
      if (shown && shown !== messageOf(error) && isPassing(error)) {
        byId("trouble").textContent = `${messageOf(error)} What you see may be out of date.`;
      } else if (shown !== messageOf(error)) {
        shown = messageOf(error);
        fail(error);
      }
    }
  }
}

/**
 * An element that holds what `render` makes of the newest answer of `load`.
 * @template T
 * @param {AbortSignal} signal
 * @param {() => Promise<T>} load
 * @param {(data: T) => Content[]} render
 */
export function live(signal, load, render) {
  const holder = element("div", { class: "stack" }, loadingState());
  watch(
    signal,
    load,
    (data) => refill(holder, render(data)),
    (error) => refill(holder, [errorState(error)]),
  );
  return holder;
}

/** Holds one view at a time, and ends the work of the one before. */
export class Slot {
  /** @param {AbortSignal} signal */
  constructor(signal) {
    this.element = element("div", { class: "stack" });
    this.key = "";
    this.work = new AbortController();
    signal.addEventListener("abort", () => this.work.abort());
  }

  /**
   * Does nothing if the view for `key` is there already, which keeps its scrolling and paging.
   * @param {string} key
   * @param {(signal: AbortSignal) => Content} make
   */
  show(key, make) {
    if (key === this.key) return;
    this.key = key;
    this.work.abort();
    this.work = new AbortController();
    refill(this.element, [make(this.work.signal)]);
  }
}

/**
 * A page about one record: a summary that is drawn anew with each change, over tabs that are not.
 * @template T
 * @param {Route} route
 * @param {{load: () => Promise<T>, summary: (data: T) => Content[], firstTab: (data: T) => string,
 *   tabs: (data: T) => Record<string, {version?: unknown, make: (signal: AbortSignal) => Content}>}} page
 */
export function recordPage(route, { load, summary, firstTab, tabs }) {
  const top = element("div", { class: "stack" }, loadingState());
  const slot = new Slot(route.signal);
  let chosen = route.query.get("tab") ?? "";

  /** @param {T} data */
  function show(data) {
    const offered = tabs(data);
    if (!Object.hasOwn(offered, chosen)) chosen = firstTab(data);
    const links = Object.keys(offered).map((tab) => {
      const href = `#/${route.name}?tab=${tab}`;
      const made = element("a", { href, "aria-current": String(tab === chosen) }, tab);
      made.addEventListener("click", (event) => {
        if (event.ctrlKey || event.metaKey || event.shiftKey) return;
        event.preventDefault();
        history.replaceState(null, "", href);
        chosen = tab;
        show(data);
      });
      return made;
    });
    refill(top, [...summary(data), element("nav", { class: "tabs", "aria-label": "Views" }, ...links)]);
    const tab = offered[chosen];
    if (tab) slot.show(JSON.stringify([chosen, tab.version]), tab.make);
  }

  watch(route.signal, load, show, (error) => {
    const isGone = slot.key !== "" && error instanceof ApiError && error.status === 404;
    refill(top, [errorState(error, isGone ? "This has been deleted" : undefined)]);
    slot.show("none", () => undefined);
  });
  return [top, slot.element];
}
