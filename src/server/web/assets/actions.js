// What a person may do with a run. Each action asks first.
import { mayActAs, post } from "./api.js";
import { button, element } from "./elements.js";
import { messageOf, refresh } from "./live.js";
import * as parts from "./parts.js";

/**
 * @typedef {object} Question
 * @property {string} title
 * @property {Content[]} lines
 * @property {string} verb
 * @property {boolean} isRisky
 * @property {() => Promise<Partial<Operation>>} act
 */

/**
 * After a yes, shows the log of the run that it started, if any.
 * @param {Question} question
 */
function ask({ title, lines, verb, isRisky, act }) {
  const problem = element("p", { class: "bad", role: "alert" });
  const yes = button(verb, agree, isRisky ? "danger" : "primary");
  /** @type {HTMLDialogElement} */
  const dialog = element(
    "dialog",
    { class: "card", "aria-labelledby": "question" },
    element("h2", { id: "question" }, title),
    ...lines.map((line) => line && element("p", {}, line)),
    problem,
    element("div", { class: "actions" }, button("Go back", () => dialog.close()), yes),
  );

  async function agree() {
    yes.disabled = true;
    try {
      const run = (await act()).metadata?.run;
      dialog.close();
      if (run) location.hash = parts.routeTo(run, "log");
    } catch (error) {
      problem.textContent = messageOf(error);
      yes.disabled = false;
    }
    refresh();
  }

  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
}

/**
 * @param {Run} run
 * @returns {Omit<Question, "title" | "act">}
 */
function applying(run) {
  const deletes = run.action === "DELETE" || run.previewMode === "DELETE";
  return {
    lines: [
      element("b", {}, `${parts.countsText(run)}.`),
      deletes && "The deployment is then deleted, with its state and history.",
    ],
    verb: deletes ? "Destroy" : "Apply",
    isRisky: deletes || Boolean(run.counts?.destroy),
  };
}

/**
 * The digest is that of the plan on the page, so the approval cannot fall on a newer one.
 * @param {Run} revision
 */
function approveRevision(revision) {
  ask({
    ...applying(revision),
    title: `Apply ${parts.idOf(revision.name)} to ${parts.idOf(parts.parentOf(revision.name))}?`,
    act: () => post(`${revision.name}:approve`, { planDigest: revision.planDigest }),
  });
}

/** @param {Run} preview */
function approvePreview(preview) {
  ask({
    title: "Run this preview?",
    lines: [
      "Planning runs the pull request’s code with the deployment’s credentials. Read the code first.",
      preview.commit && element("span", {}, "Commit ", parts.commitView(preview)),
    ],
    verb: "Run",
    isRisky: false,
    act: () => post(`${preview.name}:approve`),
  });
}

/** @param {Run} preview */
function applyPreview(preview) {
  const question = applying(preview);
  question.lines.push(
    preview.trigger?.pullRequest
      ? "This does not merge the pull request. A merge would apply this plan by itself."
      : preview.previewMode !== "DELETE" && "The preview’s source and inputs become the deployment’s.",
    "If the plan no longer holds, nothing is changed until the new one is approved.",
  );
  ask({
    ...question,
    title: `Apply this preview to ${parts.idOf(preview.deployment ?? "")}?`,
    act: () => post(`${preview.name}:apply`),
  });
}

/** @param {Run} run */
function cancel(run) {
  const mayHaveBegun = parts.isRevision(run) && run.state === "APPLYING";
  ask({
    title: `Cancel ${parts.idOf(run.name)}?`,
    lines: [
      mayHaveBegun
        ? "Changes that have been made stay, and are recorded in the state. No more are begun."
        : "Nothing will be changed.",
    ],
    verb: "Cancel the run",
    isRisky: true,
    act: () => post(`${run.operation}:cancel`),
  });
}

/**
 * @param {Run} run
 * @param {Operation | undefined} operation Only if it has not ended.
 */
export function actionsFor(run, operation) {
  const isRevision = parts.isRevision(run);
  const approve = isRevision ? approveRevision : approvePreview;
  return [
    operation &&
      !operation.metadata.requestedCancellation &&
      mayActAs(isRevision ? "applier" : "planner") &&
      button("Cancel", () => cancel(run)),
    run.state === "WAITING_FOR_APPROVAL" &&
      mayActAs("applier") &&
      button("Approve", () => approve(run), "primary"),
    run.state === "SUCCEEDED" &&
      run.deployment &&
      mayActAs("applier") &&
      button("Apply", () => applyPreview(run), "primary"),
  ];
}
