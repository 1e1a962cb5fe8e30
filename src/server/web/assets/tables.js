// The lists that several pages show.
import { EVERYWHERE, get } from "./api.js";
import { button, code, element, emptyState, faint, table } from "./elements.js";
import { live, refresh } from "./live.js";
import * as parts from "./parts.js";

const PAGE_SIZE = 25;
const NEWEST_FIRST = "createTime desc";

/**
 * One page of a collection at a time.
 * @template T
 * @param {AbortSignal} signal
 * @param {{path: string, query?: Record<string, string>, columns: Record<string, (item: T) => Content>,
 *   empty: () => Content}} list
 */
export function pagedTable(signal, { path, query, columns, empty }) {
  /** @type {string[]} The tokens of this page and of those before it, but for the first. */
  let tokens = [];

  async function load() {
    const asked = tokens;
    const paging = { pageSize: String(PAGE_SIZE), pageToken: asked.at(-1) ?? "" };
    const page = await get(path, { ...query, ...paging }, signal);
    /** @type {T[]} */
    const items = page[parts.idOf(path)] ?? [];
    return { items, asked, next: /** @type {string} */ (page.nextPageToken ?? "") };
  }

  /**
   * @param {string} label
   * @param {string[] | false} target
   */
  function turner(label, target) {
    const made = button(label, () => {
      if (target) tokens = target;
      refresh();
    });
    made.disabled = !target;
    return made;
  }

  return live(signal, load, ({ items, asked, next }) => [
    items.length > 0 ? table(columns, items) : empty(),
    (asked.length > 0 || next) &&
      element(
        "nav",
        { class: "pager", "aria-label": "Pages" },
        faint(`Page ${asked.length + 1}`),
        turner("Previous", asked.length > 0 && asked.slice(0, -1)),
        turner("Next", next !== "" && [...asked, next]),
      ),
  ]);
}

/** @param {Run} run */
function deploymentCell(run) {
  const deployment = parts.deploymentOf(run);
  return deployment ? parts.link(deployment) : faint("None");
}

/**
 * @param {string} kind
 * @param {boolean} namesDeployment
 * @returns {Record<string, (run: Run) => Content>}
 */
export function runColumns(kind, namesDeployment) {
  return {
    [kind]: (run) => {
      const destroys = run.action === "DELETE" || run.previewMode === "DELETE";
      return element("span", {}, parts.link(run.name), destroys && element("small", {}, "Destroys all"));
    },
    ...(namesDeployment ? { Deployment: deploymentCell } : {}),
    Status: parts.runBadge,
    Changes: parts.countsView,
    Commit: parts.commitView,
    "Started by": parts.originView,
    Started: (run) => parts.timeView(run.createTime),
  };
}

/**
 * @param {AbortSignal} signal
 * @param {string} deployment
 */
export function historyTable(signal, deployment) {
  return pagedTable(signal, {
    path: `${deployment}/revisions`,
    query: { orderBy: NEWEST_FIRST },
    columns: runColumns("Revision", false),
    empty: () => emptyState("No revisions"),
  });
}

/**
 * @param {AbortSignal} signal
 * @param {string} [deployment]
 */
export function previewsTable(signal, deployment) {
  return pagedTable(signal, {
    path: `${deployment ? parts.parentOf(deployment) : EVERYWHERE}/previews`,
    query: { orderBy: NEWEST_FIRST, filter: deployment ? `deployment="${deployment}"` : "" },
    columns: runColumns("Preview", !deployment),
    empty: () =>
      emptyState(
        "No previews",
        "Each pull request gets one. To make one yourself:",
        parts.command(`loam previews create -deployment=${parts.idOf(deployment ?? "NAME")}`),
      ),
  });
}

/** @param {Resource} resource */
function addressCell({ terraformInfo: { address, unit } }) {
  return element("span", {}, code(address), unit && element("small", {}, unit));
}

/**
 * @param {AbortSignal} signal
 * @param {string | undefined} revision
 */
export function resourcesTable(signal, revision) {
  const empty = () => emptyState("No resources", "They are listed once a revision has been applied.");
  if (!revision) return empty();
  /** @type {Record<string, (resource: Resource) => Content>} */
  const columns = {
    Address: addressCell,
    Action: ({ intent }) => (intent === "UNCHANGED" ? faint("None") : parts.badge(intent)),
    Status: ({ state }) => parts.badge(state),
    ID: ({ terraformInfo: { id } }) => id && code(id),
  };
  return pagedTable(signal, { path: `${revision}/resources`, columns, empty });
}

/**
 * @param {unknown} value
 * @param {string[] | undefined} sensitivePaths
 */
function valueText(value, sensitivePaths) {
  return sensitivePaths?.length ? "(sensitive)" : JSON.stringify(value ?? null);
}

/**
 * @param {AbortSignal} signal
 * @param {string} run
 */
export function driftTable(signal, run) {
  /** @param {PropertyChange} change */
  const line = ({ path, before, after, beforeSensitivePaths, afterSensitivePaths }) =>
    element(
      "pre",
      {},
      element("b", {}, `${path}  `),
      element("del", { class: "bad" }, valueText(before, beforeSensitivePaths)),
      " → ",
      element("ins", { class: "good" }, valueText(after, afterSensitivePaths)),
    );
  /** @type {Record<string, (resource: Resource) => Content>} */
  const columns = {
    Address: addressCell,
    "Changed outside": ({ propertyDrifts = [] }) => element("div", {}, ...propertyDrifts.map(line)),
  };
  const empty = () => emptyState("No drift", "The resources were as the state has them.");
  return pagedTable(signal, { path: `${run}/resourceDrifts`, columns, empty });
}

/**
 * The value of a sensitive output is not shown to any role.
 * @param {Run | undefined} revision
 */
export function outputsTable(revision) {
  const outputs = Object.entries(revision?.applyResults?.outputs ?? {});
  if (outputs.length === 0) return emptyState("No outputs");
  return table(
    {
      Output: ([name]) => code(name),
      Value: ([, { value = null, sensitive }]) =>
        sensitive ? faint("Sensitive") : element("pre", {}, JSON.stringify(value, null, 2)),
    },
    outputs,
  );
}
