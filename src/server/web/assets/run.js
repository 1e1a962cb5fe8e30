// The page of one revision or preview.
import { actionsFor } from "./actions.js";
import { addressOf, find, get, mayActAs } from "./api.js";
import { code, element, emptyState, factList, faint, notice } from "./elements.js";
import { recordPage } from "./live.js";
import { logView, toned } from "./log.js";
import * as parts from "./parts.js";
import * as tables from "./tables.js";

/** @typedef {{run: Run, operation: Operation | undefined, difference: string}} View */

/** @type {Record<string, string>} */
const STEPS = {
  QUEUED: "Queued",
  DOWNLOADING_BLUEPRINT: "Fetching the source",
  RUNNING_TF_INIT: "Installing providers and modules",
  RUNNING_TF_PLAN: "Planning",
  RUNNING_TF_APPLY: "Making changes",
  RUNNING_TF_DESTROY: "Destroying",
  RECOVERING: "Recovering the state",
};

/** @param {Run} run */
const waits = (run) => run.state === "WAITING_FOR_APPROVAL";

/**
 * @param {string} name
 * @returns {Promise<View>}
 */
async function load(name) {
  /** @type {Run} */
  const run = await get(name);
  const isRevision = parts.isRevision(run);
  const isOpen = waits(run) || run.state === (isRevision ? "APPLYING" : "CREATING");
  const [operation, difference] = await Promise.all([
    isOpen && run.operation ? get(run.operation) : undefined,
    isRevision && waits(run) ? find(`${name}/difference`) : undefined,
  ]);
  return { run, operation, difference: difference?.text ?? "" };
}

/** @param {View} view */
function approvalNotice({ run, difference }) {
  return notice(
    "waiting",
    "Waiting for approval",
    element("p", {}, run.stateDetail, !mayActAs("applier") && " Only an applier can approve it."),
    difference && element("pre", { tabindex: "0", "aria-label": "Difference" }, toned(difference)),
  );
}

/** @param {Run} run */
function inFlightNotice({ inFlight = [] }) {
  return (
    inFlight.length > 0 &&
    notice(
      "risky",
      "Begun, with no known outcome",
      element("p", {}, "Look these up before the next apply: they may differ from the state."),
      ...inFlight.map(({ address, action }) => element("p", {}, code(address), ` (${action})`)),
    )
  );
}

/** @param {Operation | undefined} operation */
function stepView(operation) {
  if (operation?.metadata.requestedCancellation) return faint("Cancelling…");
  const step = STEPS[operation?.metadata.step ?? ""];
  return step && faint(`${step}…`);
}

/** @param {View} view */
function summary(view) {
  const { run, operation } = view;
  const deployment = parts.deploymentOf(run);
  const destroys = run.action === "DELETE" || run.previewMode === "DELETE";
  return [
    parts.heading({
      title: `${parts.isRevision(run) ? "Revision" : "Preview"} ${parts.idOf(run.name)}`,
      above: deployment
        ? [parts.link("", "Deployments"), parts.link(deployment)]
        : [parts.link("previews", "Previews")],
      badges: [parts.runBadge(run), destroys && parts.badge("DELETE", "Destroys all"), stepView(operation)],
      actions: actionsFor(run, operation),
    }),
    waits(run) && approvalNotice(view),
    run.state === "STALE" &&
      notice("", "Out of date", element("p", {}, "The deployment has changed since this plan was made.")),
    parts.errorsView(run),
    inFlightNotice(run),
    factList({
      Changes: run.counts && parts.countsText(run),
      Source: parts.sourceView(run),
      Commit: parts.commitView(run),
      "Started by": parts.originView(run),
      Started: parts.timeView(run.createTime),
      "Reviewed as": run.reviewed !== run.name && run.reviewed && parts.link(run.reviewed),
      "Approved by": run.approvedBy?.replace(/^tokens\//, ""),
    }),
  ];
}

/**
 * The plan's own page runs in a sandbox, with no access to this one or to the session.
 * @param {Run} run
 */
function planView(run) {
  if (!run.counts) return emptyState("No plan", "It is shown here once planning has succeeded.");
  const src = addressOf(`${run.name}/plan`, { format: "html" });
  return element("iframe", { class: "card", title: "The plan", sandbox: "allow-scripts", src });
}

/** @param {Route} route */
export function runPage(route) {
  const { name } = route;
  return recordPage(route, {
    load: () => load(name),
    summary,
    firstTab: ({ run }) => (run.counts && !["APPLYING", "FAILED"].includes(run.state) ? "plan" : "log"),
    tabs: ({ run }) => ({
      plan: { version: [run.counts, run.planDigest], make: () => planView(run) },
      log: { version: waits(run), make: (signal) => logView(signal, name) },
      ...(parts.isRevision(run) && {
        resources: { make: (/** @type {AbortSignal} */ signal) => tables.resourcesTable(signal, name) },
        outputs: { version: run.applyResults, make: () => tables.outputsTable(run) },
      }),
      ...(Boolean(run.counts?.drift) && {
        drift: { make: (/** @type {AbortSignal} */ signal) => tables.driftTable(signal, name) },
      }),
    }),
  });
}
