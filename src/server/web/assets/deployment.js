// The page of one deployment.
import { find, get } from "./api.js";
import { element, factList, notice } from "./elements.js";
import { recordPage } from "./live.js";
import * as parts from "./parts.js";
import * as tables from "./tables.js";

/** @typedef {{deployment: Deployment, waiting: Run[], applied: Run | undefined}} View */

/**
 * @param {string} name
 * @returns {Promise<View>}
 */
async function load(name) {
  /** @type {Deployment} */
  const deployment = await get(name);
  const [{ revisions: waiting = [] }, applied] = await Promise.all([
    get(`${name}/revisions`, { filter: "state=WAITING_FOR_APPROVAL" }),
    deployment.appliedRevision ? find(deployment.appliedRevision) : undefined,
  ]);
  return { deployment, waiting, applied };
}

/** @param {Deployment} deployment */
function driftFact(deployment) {
  const checked = deployment.drift?.checkTime;
  return element(
    "span",
    {},
    parts.driftView(deployment),
    checked && element("small", {}, "checked ", parts.timeView(checked)),
  );
}

/** @param {Deployment} deployment */
function dependenciesFact({ terraformBlueprint: { externalValues = {} } = {} }) {
  const lines = Object.entries(externalValues).map(([name, { deploymentSource: source }]) =>
    element("div", {}, `${name} ← `, parts.link(source.deployment), `.${source.outputName}`),
  );
  return lines.length > 0 && element("div", {}, ...lines);
}

/** @param {View} view */
function summary({ deployment, waiting }) {
  const { name, appliedRevision, latestRevision } = deployment;
  const failure = parts.errorsView(deployment);
  if (latestRevision) failure?.append(parts.link(latestRevision, "See the log", "log"));
  return [
    parts.heading({
      title: parts.idOf(name),
      above: [parts.link("", "Deployments"), parts.locationOf(name)],
      badges: [parts.badge(deployment.state), parts.lockBadge(deployment)],
    }),
    ...waiting.map((run) =>
      notice(
        "waiting",
        `Revision ${parts.idOf(run.name)} waits for approval`,
        element("p", {}, run.stateDetail, " ", parts.link(run.name, "Review it")),
      ),
    ),
    failure,
    factList({
      Source: parts.sourceView(deployment),
      Commit: parts.commitView(deployment),
      "Last applied": appliedRevision && parts.link(appliedRevision),
      Drift: driftFact(deployment),
      Updated: parts.timeView(deployment.updateTime),
      Labels: parts.labelsView(deployment),
      Inputs: parts.chips(Object.keys(deployment.terraformBlueprint?.inputValues ?? {})),
      "From other deployments": dependenciesFact(deployment),
      Environment: parts.chips(Object.keys(deployment.environment ?? {})),
      "Worker pool": deployment.workerPool,
    }),
  ];
}

/**
 * A later revision may have failed halfway, so this says whose view it is.
 * @param {string | undefined} revision
 * @param {Content} view
 */
function asOf(revision, view) {
  const note = revision && element("p", { class: "faint" }, "As of revision ", parts.link(revision));
  return element("div", { class: "stack" }, view, note);
}

/** @param {Route} route */
export function deploymentPage(route) {
  const { name } = route;
  return recordPage(route, {
    load: () => load(name),
    summary,
    firstTab: () => "history",
    tabs: ({ deployment, applied }) => {
      const current = deployment.appliedRevision ?? deployment.latestRevision;
      return {
        history: { make: (signal) => tables.historyTable(signal, name) },
        previews: { make: (signal) => tables.previewsTable(signal, name) },
        resources: { version: current, make: (signal) => asOf(current, tables.resourcesTable(signal, current)) },
        outputs: { version: applied?.name, make: () => asOf(applied?.name, tables.outputsTable(applied)) },
      };
    },
  });
}
