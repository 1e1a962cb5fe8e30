// Shows the page that the address names, under the bar that all pages share.
import { ApiError, loadCaller, signOut } from "./api.js";
import { deploymentPage } from "./deployment.js";
import { byId, present } from "./elements.js";
import { errorState, loadingState, messageOf, pause, refresh, watch } from "./live.js";
import { approvalsPage, deploymentsPage, loadWaitingRuns, previewsPage } from "./overview.js";
import { ago, idOf } from "./parts.js";
import { runPage } from "./run.js";

const CLOCK_TICK_MS = 30_000;
const LOCATION = "projects/[\\w-]+/locations/[\\w-]+";

/**
 * A name becomes a path of the API, so nothing but a plain name gets through.
 * @type {{pattern: string, section: string, make: (route: Route) => Content[]}[]}
 */
const PAGES = [
  { pattern: "", section: "#/", make: deploymentsPage },
  { pattern: "previews", section: "#/previews", make: previewsPage },
  { pattern: "approvals", section: "#/approvals", make: approvalsPage },
  { pattern: `${LOCATION}/deployments/[\\w-]+`, section: "#/", make: deploymentPage },
  { pattern: `${LOCATION}/deployments/[\\w-]+/revisions/[\\w-]+`, section: "#/", make: runPage },
  { pattern: `${LOCATION}/previews/[\\w-]+`, section: "#/previews", make: runPage },
];

const main = byId("page");
const forever = new AbortController().signal;
let visit = new AbortController();

function showPage() {
  visit.abort();
  visit = new AbortController();
  document.querySelector("dialog")?.close();
  const [name = "", query] = location.hash.replace(/^#\/?/, "").split("?");
  const page = PAGES.find(({ pattern }) => new RegExp(`^${pattern}$`).test(name));
  for (const link of document.querySelectorAll("#top nav a")) {
    link.ariaCurrent = String(link.getAttribute("href") === page?.section);
  }
  const contents = page?.make({ name, query: new URLSearchParams(query), signal: visit.signal });
  main.replaceChildren(...present(contents ?? [errorState(new ApiError(404, "There is no such page."))]));
  main.focus({ preventScroll: true });
  scrollTo(0, 0);
}

/** Pages offer their actions by role, so this comes first. */
async function showCaller() {
  main.replaceChildren(loadingState());
  for (;;) {
    try {
      const { name, role } = await loadCaller();
      byId("caller").textContent = idOf(name) === role ? role : `${idOf(name)} · ${role}`;
      return;
    } catch (error) {
      main.replaceChildren(errorState(error));
      await pause(forever);
    }
  }
}

/** @param {KeyboardEvent} event */
function focusSearch(event) {
  const search = document.getElementById("search");
  if (event.key !== "/" || !search || event.target === search) return;
  event.preventDefault();
  search.focus();
}

function renewTimes() {
  for (const time of document.querySelectorAll("time")) time.textContent = ago(time.dateTime);
}

byId("sign-out").addEventListener("click", () =>
  signOut().catch((error) => (byId("trouble").textContent = messageOf(error))),
);
await showCaller();
addEventListener("hashchange", showPage);
document.addEventListener("keydown", focusSearch);
document.addEventListener("visibilitychange", refresh);
setInterval(renewTimes, CLOCK_TICK_MS);
showPage();
watch(
  forever,
  async () => (await loadWaitingRuns()).length,
  (count) => (byId("waiting").textContent = count > 0 ? String(count) : ""),
  () => (byId("waiting").textContent = ""),
);
