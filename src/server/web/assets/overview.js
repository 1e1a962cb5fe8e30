// The three sections: deployments, previews and approvals.
import { EVERYWHERE, get } from "./api.js";
import { element, emptyState, table } from "./elements.js";
import { Slot, live } from "./live.js";
import * as parts from "./parts.js";
import { pagedTable, previewsTable, runColumns } from "./tables.js";

const TYPING_PAUSE_MS = 200;

/** @type {Record<string, string>} */
const STATUS_FILTERS = {
  "Any status": "",
  Active: "state=ACTIVE",
  "In progress": "(state=CREATING OR state=UPDATING OR state=DELETING)",
  Failed: "state=FAILED",
  Drifted: "drift.state=DRIFTED",
  Locked: "lockState=LOCKED",
};

/** @type {Record<string, (deployment: Deployment) => Content>} */
const DEPLOYMENT_COLUMNS = {
  Deployment: (deployment) => {
    const place = parts.locationOf(deployment.name);
    return element("span", {}, parts.link(deployment.name), place && element("small", {}, place));
  },
  Status: (deployment) =>
    element(
      "span",
      {},
      element("span", { class: "chips" }, parts.badge(deployment.state), parts.lockBadge(deployment)),
      deployment.state !== "FAILED" && deployment.stateDetail && element("small", {}, deployment.stateDetail),
    ),
  Drift: parts.driftView,
  Revision: ({ latestRevision }) => latestRevision && parts.link(latestRevision),
  Source: parts.sourceView,
  Labels: parts.labelsView,
  Updated: ({ updateTime }) => parts.timeView(updateTime),
};

/**
 * Each word must be in the deployment's id or, as KEY=VALUE, among its labels.
 * @param {string} search
 * @param {string} status
 */
function filterFor(search, status) {
  const terms = search.match(/\S+/g)?.map((word) => {
    const [, key, value] = /^([\w-]+)[=:](.+)$/.exec(word) ?? [];
    if (key) return `labels.${key}=${JSON.stringify(value)}`;
    return `name=${JSON.stringify(`*/deployments/*${word.toLowerCase()}*`)}`;
  });
  return [...(terms ?? []), STATUS_FILTERS[status]].filter(Boolean).join(" AND ");
}

/**
 * @param {AbortSignal} signal
 * @param {string} filter
 */
function deploymentsTable(signal, filter) {
  return pagedTable(signal, {
    path: `${EVERYWHERE}/deployments`,
    query: { filter, orderBy: "name" },
    columns: DEPLOYMENT_COLUMNS,
    empty: () =>
      filter
        ? emptyState("No deployment matches", "Search by a part of a name, or by a label: team=shop.")
        : emptyState(
            "No deployments yet",
            "Create the first from a folder with a configuration:",
            parts.command("loam deployments apply NAME -local-source=."),
          ),
  });
}

/** @param {Route} route */
export function deploymentsPage({ query, signal }) {
  const search = element("input", {
    id: "search",
    type: "search",
    value: query.get("search") ?? "",
    placeholder: "Search by name or label=value",
    "aria-label": "Search deployments",
    "aria-keyshortcuts": "/",
    autocomplete: "off",
    spellcheck: "false",
  });
  const options = Object.keys(STATUS_FILTERS).map((name) => element("option", {}, name));
  const status = element("select", { "aria-label": "Status" }, ...options);
  status.selectedIndex = Math.max(Object.keys(STATUS_FILTERS).indexOf(query.get("status") ?? ""), 0);
  const results = new Slot(signal);

  function update() {
    if (signal.aborted) return;
    const filter = filterFor(search.value, status.value);
    const kept = new URLSearchParams({ search: search.value, status: status.value });
    history.replaceState(null, "", filter ? `#/?${kept}` : "#/");
    results.show(`filter ${filter}`, (work) => deploymentsTable(work, filter));
  }

  let timer = 0;
  search.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(update, TYPING_PAUSE_MS);
  });
  status.addEventListener("change", update);
  update();
  return [parts.heading({ title: "Deployments", actions: [search, status] }), results.element];
}

/** @param {Route} route */
export function previewsPage({ signal }) {
  return [parts.heading({ title: "Previews" }), previewsTable(signal)];
}

/** @returns {Promise<Run[]>} */
export async function loadWaitingRuns() {
  const query = { filter: "state=WAITING_FOR_APPROVAL", pageSize: "1000" };
  const [{ revisions = [] }, { previews = [] }] = await Promise.all([
    get(`${EVERYWHERE}/deployments/-/revisions`, query),
    get(`${EVERYWHERE}/previews`, query),
  ]);
  return [...revisions, ...previews];
}

/** @param {Route} route */
export function approvalsPage({ signal }) {
  const columns = { ...runColumns("Run", true) };
  columns.Status = (run) => run.stateDetail;
  return [
    parts.heading({ title: "Approvals" }),
    live(signal, loadWaitingRuns, (runs) => [
      runs.length > 0
        ? table(columns, runs)
        : emptyState(
            "Nothing waits for approval",
            "A revision waits here if its plan is not the one that was reviewed, and so does the " +
              "preview of a pull request from a fork.",
          ),
    ]),
  ];
}
