// The form works without this. With it, a refusal is shown in place and the address is kept.
export {};

const form = /** @type {HTMLFormElement} */ (document.querySelector("form"));
const token = /** @type {HTMLInputElement} */ (document.getElementById("token"));
const problem = /** @type {HTMLElement} */ (document.getElementById("problem"));

async function signIn() {
  const body = new URLSearchParams({ token: token.value.trim() });
  const headers = { "X-Loam-Web": "1" };
  const reply = await fetch(form.action, { method: "POST", headers, body, redirect: "manual" });
  if (reply.ok || reply.type === "opaqueredirect") return location.reload();
  problem.textContent =
    reply.status === 401
      ? "This token is unknown, or has expired."
      : `The server refused with status ${reply.status}. Try again in a minute.`;
  token.select();
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  signIn().catch(() => (problem.textContent = "The server cannot be reached."));
});

// A link from another site, such as a pull request, comes without the session's cookie.
const [visit] = /** @type {PerformanceNavigationTiming[]} */ (
  performance.getEntriesByType("navigation")
);
if (visit?.type === "navigate" && (await fetch("/v1/caller")).ok) location.reload();
