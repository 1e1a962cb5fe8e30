/** Ties the filters, the list, the detail and the graph together. */
class Page {
  /** @param {PageData} data */
  constructor(data) {
    this.data = data;
    this.detail = byId("detail", HTMLElement);
    this.overview = byId("graph", HTMLElement);
    this.graph = new Graph(data, (change) => this.open(change));
    this.filters = new Filters(data, () => this.refresh());
    this.list = new ChangeList(
      (change) => this.describe(change),
      (change) => this.showDetail(change),
    );
  }

  start() {
    this.showHeader();
    byId("show-changes", HTMLElement).addEventListener("click", () => this.showGraph(false));
    byId("show-graph", HTMLElement).addEventListener("click", () => this.showGraph(true));
    byId("theme", HTMLElement).addEventListener("click", Page.switchTheme);
    document.addEventListener("keydown", (event) => {
      const isPlain = !event.ctrlKey && !event.metaKey && !event.altKey;
      if (isPlain && this.press(event.key, event.target)) event.preventDefault();
    });
    this.refresh();
    if (window === parent) this.list.box.focus(); // In a frame, it would scroll the outer page.
  }

  showHeader() {
    const { plans } = this.data;
    byId("verdict", HTMLElement).textContent = document.title;
    const [only] = plans.length === 1 ? plans : [];
    const facts = only
      ? [only.title, only.workspace && `workspace ${only.workspace}`, only.timestamp]
      : [counted(plans.length, "plan")];
    byId("origin", HTMLElement).textContent = ["Loam", ...facts].filter(Boolean).join(" · ");
    for (const { title, cautions } of plans) {
      const lines = cautions.map((caution) => (only ? caution : `${title}: ${caution}`));
      byId("cautions", HTMLElement).append(...lines.map((line) => element("li", "", line)));
    }
  }

  /** @param {PageChange} change */
  describe(change) {
    const title = this.data.plans.length > 1 ? this.data.plans[change.plan]?.title : "";
    return [title, change.note].filter(Boolean).join(" · ");
  }

  /** @param {PageChange} [wanted] */
  refresh(wanted) {
    const changes = this.filters.matches();
    this.list.show(changes, wanted);
    const all = counted(this.data.changes.length, "change");
    byId("tally", HTMLElement).textContent =
      changes.length < this.data.changes.length
        ? `${changes.length.toLocaleString("en")} of ${all}`
        : all;
    if (this.overview.hidden) return;
    this.overview.replaceChildren(...this.graph.unitOverview(), ...this.graph.overview(changes));
  }

  /** @param {PageChange | undefined} change */
  showDetail(change) {
    this.detail.scrollTop = 0;
    if (!change) {
      const text = this.data.changes.length > 0 ? "No change matches." : "Nothing to review.";
      this.detail.replaceChildren(element("p", "empty", text));
      return;
    }
    this.detail.replaceChildren(
      element("h2", "", badge(change.effect), element("span", "name", change.name)),
      element("p", "hint", this.describe(change)),
      diffView(change.diff),
      ...this.graph.neighbourhood(change),
    );
  }

  /**
   * Selects a change, even if the filters hide it.
   * @param {PageChange} change
   */
  open(change) {
    if (!this.list.changes.includes(change)) this.filters.clear();
    this.showGraph(false, change);
  }

  /**
   * @param {boolean} shown
   * @param {PageChange} [wanted]
   */
  showGraph(shown, wanted) {
    this.overview.hidden = !shown;
    byId("changes", HTMLElement).hidden = shown;
    byId("show-graph", HTMLElement).ariaPressed = String(shown);
    byId("show-changes", HTMLElement).ariaPressed = String(!shown);
    this.refresh(wanted);
    this.focusView();
  }

  focusView() {
    (this.overview.hidden ? this.list.box : this.overview).focus();
  }

  static switchTheme() {
    const { dataset } = document.documentElement;
    const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    dataset.theme = (dataset.theme ?? preferred) === "dark" ? "light" : "dark";
  }

  /**
   * @param {string} key
   * @param {EventTarget | null} target
   * @returns {boolean} Whether the key was for the page.
   */
  press(key, target) {
    if (key === "Escape") {
      this.filters.clear();
      this.refresh();
      this.focusView();
      return true;
    }
    if (target === this.filters.search) {
      if (key !== "Enter" && key !== "ArrowDown") return false;
      this.focusView();
      return true;
    }
    if (target instanceof HTMLSelectElement) return false;
    /** @type {Record<string, () => unknown>} */
    const shortcuts = {
      "/": () => this.filters.search.focus(),
      j: () => this.list.press("ArrowDown"),
      k: () => this.list.press("ArrowUp"),
      g: () => this.showGraph(this.overview.hidden),
      t: Page.switchTheme,
    };
    shortcuts[key]?.();
    return key in shortcuts || (target === this.list.box && this.list.press(key));
  }
}

new Page(JSON.parse(byId("data", HTMLElement).textContent ?? "")).start();
