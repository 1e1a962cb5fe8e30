// The server's text enters a page only through these functions, and only as text.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {...Content} children
 */
export function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...present(children));
  return made;
}

/** @param {Content[]} contents */
export function present(contents) {
  return /** @type {(Node | string)[]} */ (contents.filter(Boolean));
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {string} label
 * @param {() => unknown} press
 * @param {string} [look]
 */
export function button(label, press, look = "") {
  const made = element("button", { type: "button", class: look }, label);
  made.addEventListener("click", press);
  return made;
}

/** @param {...Content} children */
export function faint(...children) {
  return element("span", { class: "faint" }, ...children);
}

/** @param {string} text */
export function code(text) {
  return element("code", {}, text);
}

/**
 * What stands in the place of content that is missing.
 * @param {string} title
 * @param {...Content} hint
 */
export function emptyState(title, ...hint) {
  return element(
    "div",
    { class: "card empty" },
    element("h2", {}, title),
    element("p", { class: "faint" }, ...hint),
  );
}

/**
 * @param {string} tone
 * @param {Content} title
 * @param {...Content} body
 */
export function notice(tone, title, ...body) {
  return element("section", { class: `notice ${tone}` }, element("h2", {}, title), ...body);
}

/**
 * Leaves out the facts that have no value.
 * @param {Record<string, Content>} facts
 */
export function factList(facts) {
  const items = Object.entries(facts)
    .filter(([, value]) => value)
    .map(([name, value]) => element("div", {}, element("dt", {}, name), element("dd", {}, value)));
  return element("dl", { class: "card facts" }, ...items);
}

/**
 * On a narrow screen each row becomes a card, whose cells carry their headings.
 * @template T
 * @param {Record<string, (item: T) => Content>} columns
 * @param {T[]} items
 */
export function table(columns, items) {
  const entries = Object.entries(columns);
  const headings = entries.map(([name]) => element("th", { scope: "col" }, name));
  const rows = items.map((item) =>
    element(
      "tr",
      {},
      ...entries.map(([name, cell]) => element("td", { "data-heading": name }, cell(item))),
    ),
  );
  return element(
    "div",
    { class: "card table" },
    element(
      "table",
      {},
      element("thead", {}, element("tr", {}, ...headings)),
      element("tbody", {}, ...rows),
    ),
  );
}

/**
 * Replaces what `parent` holds, and keeps the keyboard's focus on the like of what had it.
 * @param {HTMLElement} parent
 * @param {Content[]} contents
 */
export function refill(parent, contents) {
  const focused = parent.contains(document.activeElement) ? document.activeElement : null;
  parent.replaceChildren(...present(contents));
  if (!focused) return;
  const like = [...parent.querySelectorAll(focused.tagName)].find((other) =>
    focused.hasAttribute("href")
      ? other.getAttribute("href") === focused.getAttribute("href")
      : other.textContent === focused.textContent,
  );
  if (like instanceof HTMLElement) like.focus({ preventScroll: true });
}
