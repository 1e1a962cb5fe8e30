// Small pieces of records, as all pages show them.
import { code, element, faint, notice } from "./elements.js";

/** @type {Record<string, string>} */
const TONES = {
  ACTIVE: "good",
  APPLIED: "good",
  SUCCEEDED: "good",
  RECONCILED: "good",
  CREATE: "good",
  APPLYING: "busy",
  CREATING: "busy",
  DELETING: "busy",
  UPDATING: "busy",
  WAITING_FOR_APPROVAL: "waiting",
  IN_PROGRESS: "waiting",
  LOCKED: "waiting",
  UPDATE: "waiting",
  RECREATE: "risky",
  DELETE: "bad",
  FAILED: "bad",
};

/** @param {string} name */
export const idOf = (name) => name.slice(name.lastIndexOf("/") + 1);
/** @param {string} name */
export const parentOf = (name) => name.split("/").slice(0, -2).join("/");
/** @param {Run} run */
export const isRevision = (run) => run.action !== undefined;
/** @param {Run} run */
export const deploymentOf = (run) => (isRevision(run) ? parentOf(run.name) : run.deployment);

/**
 * "WAITING_FOR_APPROVAL" gives "Waiting for approval".
 * @param {string} constant
 */
export function inWords(constant) {
  return constant.charAt(0) + constant.slice(1).toLowerCase().replaceAll("_", " ");
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * @param {string} state
 * @param {string} [text]
 * @param {string} [tone]
 */
export function badge(state, text = inWords(state), tone = TONES[state] ?? "") {
  return element("span", { class: `badge ${tone}` }, text);
}

/** @param {Run} run */
export function runBadge(run) {
  const wasStopped = run.errorCode === "CANCELLED" || run.errorCode === "SUPERSEDED";
  if (wasStopped) return badge(run.errorCode ?? "");
  return run.state === "CREATING" ? badge(run.state, "Planning") : badge(run.state);
}

/** @param {Deployment} deployment */
export function lockBadge({ lockState }) {
  return lockState === "LOCKED" && badge(lockState);
}

/** @param {Deployment} deployment */
export function driftView({ drift }) {
  if (!drift) return faint("Not checked");
  if (drift.state === "NONE") return faint("None");
  const shown =
    drift.state === "DRIFTED"
      ? badge(drift.state, `${drift.resourceCount ?? 0} drifted`, "drift")
      : badge(drift.state, "Check failed", "bad");
  if (!drift.preview) return shown;
  return link(drift.preview, shown, drift.state === "DRIFTED" ? "drift" : "log");
}

/**
 * @param {string} name
 * @param {string} [tab]
 */
export function routeTo(name, tab) {
  return `#/${name}${tab ? `?tab=${tab}` : ""}`;
}

/**
 * @param {string} name
 * @param {Content} [label]
 * @param {string} [tab]
 */
export function link(name, label = idOf(name), tab) {
  return element("a", { href: routeTo(name, tab) }, label);
}

/**
 * Empty for the one that commands use by default.
 * @param {string} name
 */
export function locationOf(name) {
  const [, project, , place] = name.split("/");
  return project === "default" && place === "local" ? "" : `${project} / ${place}`;
}

/** @param {string} time */
export function ago(time) {
  const seconds = (Date.now() - Date.parse(time)) / 1000;
  /** @type {[Intl.RelativeTimeFormatUnit, number][]} */
  const units = [["year", 31_536_000], ["month", 2_592_000], ["day", 86_400], ["hour", 3600], ["minute", 60]];
  const [unit, length] = units.find(([, size]) => seconds >= size) ?? [];
  if (!unit || !length) return "just now";
  return new Intl.RelativeTimeFormat("en").format(-Math.floor(seconds / length), unit);
}

/** @param {string | undefined} time */
export function timeView(time) {
  return time && element("time", { datetime: time, title: new Date(time).toString() }, ago(time));
}

/** @param {Run} run */
export function countsText({ counts = {} }) {
  const { add = 0, change = 0, destroy = 0, other = 0 } = counts;
  if (add + change + destroy + other === 0) return "No changes";
  const rest = other > 0 ? `, ${counted(other, "other change")}` : "";
  return `${add} to add, ${change} to change, ${destroy} to destroy${rest}`;
}

/** @param {Run} run */
export function countsView(run) {
  if (!run.counts) return undefined;
  const { add, change, destroy, other } = run.counts;
  if (!add && !change && !destroy) return faint(other ? counted(other, "other change") : "No changes");
  /** @type {(sign: string, count: number | undefined, tone: string) => Content} */
  const part = (sign, count, tone) => Boolean(count) && element("b", { class: tone }, `${sign}${count}`);
  const text = countsText(run);
  return element(
    "span",
    { class: "counts", role: "img", "aria-label": text, title: text },
    part("+", add, "good"),
    part("~", change, "waiting"),
    part("−", destroy, "bad"),
  );
}

/** @param {Settings} record */
export function commitView({ commit }) {
  return commit && element("code", { title: commit }, commit.slice(0, 10));
}

/** @param {Settings} record */
export function sourceView({ terraformBlueprint: { gitSource, uploadSource } = {} }) {
  const directory = (gitSource ?? uploadSource)?.directory;
  const repository = gitSource?.repo?.replace(/^[a-z+]+:\/\/|\.git$/g, "");
  const details = [directory, gitSource?.ref && `at ${gitSource.ref}`].filter(Boolean).join(" ");
  return element("span", {}, repository ?? "Uploaded folder", details && element("small", {}, details));
}

/**
 * What started a run. A forge's address is followed only if it is a web page's.
 * @param {Run} run
 */
export function originView({ trigger, createdBy = "", driftCheck }) {
  if (driftCheck) return "Drift check";
  if (!trigger) return createdBy.replace(/^tokens\//, "");
  const kind = trigger.forge === "gitlab" ? "Merge request !" : "Pull request #";
  const label = trigger.pullRequest ? `${kind}${trigger.pullRequest}` : "Push";
  const href = trigger.url ?? "";
  return element(
    "span",
    {},
    /^https?:\/\//.test(href) ? element("a", { href, rel: "noreferrer" }, label) : label,
    trigger.author && faint(` by ${trigger.author}`),
  );
}

/** @param {string[]} texts */
export function chips(texts) {
  const items = texts.map((text) => element("span", { class: "chip" }, text));
  return items.length > 0 && element("span", { class: "chips" }, ...items);
}

/** @param {Settings} record */
export function labelsView({ labels = {} }) {
  return chips(Object.entries(labels).map(([key, value]) => `${key}: ${value}`));
}

/** @param {Settings} record */
export function errorsView({ state, stateDetail, tfErrors = [], errorCode }) {
  if (state !== "FAILED") return undefined;
  if (errorCode === "CANCELLED" || errorCode === "SUPERSEDED") {
    const title = inWords(errorCode);
    return stateDetail === `${title}.` ? undefined : notice("", title, element("p", {}, stateDetail));
  }
  return notice(
    "bad",
    "Failed",
    element("p", {}, stateDetail),
    ...tfErrors.map(({ resourceAddress, errorDescription }) =>
      element("pre", {}, resourceAddress && element("b", {}, `${resourceAddress}\n`), errorDescription),
    ),
  );
}

/** @param {string} text */
export function command(text) {
  return element("span", { class: "command" }, code(text));
}

/**
 * Also names the browser's tab.
 * @param {{title: string, above?: Content[], badges?: Content[], actions?: Content[]}} parts
 */
export function heading({ title, above = [], badges = [], actions = [] }) {
  document.title = `${title} · Loam`;
  const steps = above.filter(Boolean).map((step) => element("li", {}, step));
  return element(
    "header",
    { class: "heading" },
    steps.length > 0 && element("nav", { "aria-label": "Above" }, element("ul", {}, ...steps)),
    element("h1", {}, title),
    ...badges,
    element("div", { class: "actions" }, ...actions),
  );
}
