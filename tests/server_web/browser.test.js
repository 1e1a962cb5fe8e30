// The web interface against a real server. With SCREENSHOTS=DIR, it also saves what it sees.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { chromium } from "playwright-core";
import { Server } from "./server.js";

const LOCATION = "projects/default/locations/local";
const MARKUP = "<img src=x onerror=alert(1)>";
const CONFIGURATION = `
variable "size" { default = "small" }
variable "note" { default = "" }
variable "gate" { default = "/" }
resource "terraform_data" "network" { input = { cidr = "10.0.0.0/16" } }
resource "terraform_data" "server" {
  count = var.size == "large" ? 3 : 1
  input = { size = var.size, network = terraform_data.network.id }
}
resource "terraform_data" "release" {
  triggers_replace = var.gate
  provisioner "local-exec" {
    command = "echo 'begun \${var.note}'; until test -e \${var.gate}; do sleep 0.1; done"
  }
}
output "note" { value = var.note }
output "password" {
  value     = "hush"
  sensitive = true
}
`;

const server = new Server();
let browser;

const deploy = (name, ...flags) =>
  server.loam("deployments", "apply", name, `-git-source-repo=${server.root}/infra`, "-git-source-directory=app", ...flags);

const preview = (name, deployment, inputs) =>
  server.loam("previews", "create", name, `-deployment=${deployment}`, `-input-values=${inputs}`);

const tokenFor = (role) => server.loam("tokens", "create", `-role=${role}`);

async function signIn(page, token) {
  await page.getByLabel("Access token").fill(token.trim());
  await page.keyboard.press("Enter");
}

/** Signs in at `route` and plays `steps`. Fails if the page throws, breaks its policy or goes elsewhere. */
async function visit(route, steps, { token = server.adminToken, ...options } = {}) {
  const page = await browser.newPage({ viewport: { width: 1200, height: 760 }, ...options });
  page.setDefaultTimeout(90_000);
  const noises = [];
  page.on("console", (message) => /^Failed to load/.test(message.text()) || noises.push(message.text()));
  page.on("pageerror", (error) => noises.push(error.message));
  page.on("dialog", (dialog) => noises.push(dialog.message()));
  page.on("request", (request) => new URL(request.url()).port === new URL(server.url).port || noises.push(request.url()));
  try {
    await page.goto(`${server.url}/#/${route}`);
    if (token) await signIn(page, token);
    await steps(page);
    assert.deepEqual(noises, []);
  } finally {
    await page.close();
  }
}

/** Waits until `text` is shown, and then takes the screenshot `name`. */
async function see(place, text, name) {
  const found = place.getByText(text).filter({ visible: true }).first();
  await found.waitFor();
  if (name && process.env.SCREENSHOTS) {
    await found.page().screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png`, animations: "disabled" });
  }
}

const press = (place, name) => place.getByRole("button", { name, exact: true }).click();
const open = (place, name) => place.getByRole("link", { name, exact: true }).first().click();

before(async () => {
  server.write("infra/app/main.tf", CONFIGURATION);
  const git = ["git", "-C", "infra", "-c", "user.name=test", "-c", "user.email=test@example.invalid"];
  for (const words of [["init"], ["add", "."], ["commit", "-m", "Start"]]) await server.run(...git, ...words);
  await server.start();
  browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
});

after(async () => {
  await browser?.close();
  await server.remove();
});

test("signs in, shows empty and missing things, and signs out", () =>
  visit("", async (page) => {
    await signIn(page, "wrong");
    await see(page, "This token is unknown", "sign-in");
    await signIn(page, server.adminToken);
    await see(page, "No deployments yet", "empty");
    await open(page, "Approvals");
    await see(page, "Nothing waits for approval");
    await page.goto(`${server.url}/#/${LOCATION}/deployments/gone`);
    await see(page, "Not found", "missing");
    await page.goto(`${server.url}/#/../tokens`);
    await see(page, "There is no such page.");
    await press(page, "Sign out");
    await see(page, "Access token");
  }, { token: "" }));

test("lists and searches deployments, and keeps their text as text", async () => {
  await deploy("shop", "-labels=team=shop,env=prod", `-input-values=note=${MARKUP}`);
  await deploy("billing", "-labels=team=money");
  await assert.rejects(deploy("broken", "-git-source-directory=nowhere"));
  await server.loam("deployments", "lock", "billing");
  await visit("", async (page) => {
    const rows = page.locator("tbody tr");
    await see(rows, "Locked", "deployments");
    assert.deepEqual(await rows.locator("td:first-child").allInnerTexts(), ["billing", "broken", "shop"]);
    await page.getByLabel("Status").selectOption("Failed");
    await rows.getByText("billing").waitFor({ state: "detached" });
    await open(rows, "broken");
    await see(page.locator(".notice"), "nowhere", "failed");
    await open(page, "Deployments");
    await see(rows, "billing");
    await page.keyboard.press("/");
    await page.keyboard.type("local");
    await see(page, "No deployment matches");
    await page.getByRole("searchbox").fill("sh team=shop");
    await see(rows, "env: prod");
    assert.equal(await rows.count(), 1);
    for (const key of ["Tab", "Tab", "Enter"]) await page.keyboard.press(key);
    await see(page, "Started by", "deployment");
    await open(page, "resources");
    await see(page, "terraform_data.server[0]", "resources");
    await open(page, "outputs");
    await see(page, MARKUP, "outputs");
    assert.doesNotMatch(await page.content(), /hush|<img/);
  });
});

test("applies a preview, follows its log, and approves a plan that has changed", async () => {
  await preview("slow", "shop", `size=medium,gate=${server.root}/gate`);
  await preview("large", "shop", "size=large");
  // With the only worker busy, both are queued. The first changes what the second was planned on.
  await deploy("busy", `-input-values=gate=${server.root}/first-gate`, "-async");
  await visit(`${LOCATION}/previews/slow`, async (page) => {
    await see(page.frameLocator("iframe"), "terraform_data.server[0]", "preview");
    await press(page, "Apply");
    await see(page, "Apply this preview to shop?", "confirm");
    await page.keyboard.press("Escape");
    await press(page, "Apply");
    await press(page.getByRole("dialog"), "Apply");
    await see(page, "Waiting for the run to start", "queued");
    await server.loam("previews", "apply", "large", "-async");
    server.write("first-gate", "");
    await see(page.getByRole("log"), `(local-exec): begun ${MARKUP}`, "live-log");
    server.write("gate", "");
    await see(page, "End of the log.");
    await see(page.locator(".heading"), "Applied");
    await open(page, "Approvals 1");
    await see(page, "r-2", "approvals");
  });
  const revision = `${LOCATION}/deployments/shop/revisions/r-2`;
  await visit(revision, async (page) => {
    await see(page, "Only an applier can approve it.");
    assert.equal(await page.locator("main button").count(), 0);
  }, { token: await tokenFor("viewer") });
  await visit(revision, async (page) => {
    await see(page.getByLabel("Difference"), "terraform_data.server[0]");
    await see(page.frameLocator("iframe"), "terraform_data.server[2]", "waiting-dark");
    await press(page, "Approve");
    await press(page.getByRole("dialog"), "Apply");
    await see(page.getByRole("log"), "Apply complete", "log-dark");
  }, { token: await tokenFor("applier"), colorScheme: "dark" });
});

test("cancels a revision that is applying", async () => {
  await deploy("stuck", `-input-values=gate=${server.root}/never`, "-async");
  await visit(`${LOCATION}/deployments/stuck/revisions/r-0`, async (page) => {
    await see(page.getByRole("log"), "(local-exec): begun");
    await press(page, "Cancel");
    await press(page, "Cancel the run");
    await see(page.locator(".heading .badge"), "Cancelled", "cancelled");
  });
});

test("keeps the session on a link from another site", () =>
  visit("", async (page) => {
    await see(page, "billing");
    await page.goto(`${server.url.replace("127.0.0.1", "localhost")}/healthz`);
    await page.evaluate((url) => (location.href = url), `${server.url}/#/${LOCATION}/deployments/shop`);
    await see(page, "Last applied");
  }));

test("fits a narrow screen", () =>
  visit("", async (page) => {
    for (const [route, text] of [["", "billing"], [`${LOCATION}/deployments/shop`, "r-1"], [`${LOCATION}/previews/large`, "Started by"]]) {
      await page.goto(`${server.url}/#/${route}`);
      await see(page.locator("main"), text, `narrow-${route.split("/").at(-1)}`);
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 375, route);
    }
    await page.locator("iframe").scrollIntoViewIfNeeded();
    await see(page.frameLocator("iframe"), "terraform_data.server[2]", "narrow-plan");
  }, { viewport: { width: 375, height: 760 } }));

test("turns pages, and outlasts a restart of the server", async () => {
  for (let i = 10; i < 40; i++) await deploy(`idle-${i}`, "-worker-pool=none", "-async");
  await visit("", async (page) => {
    await press(page, "Next");
    await see(page, "Page 2");
    await server.stop();
    await see(page, "What you see may be out of date.", "away");
    await server.start(new URL(server.url).host);
    await page.locator("#trouble").waitFor({ state: "hidden" });
    await see(page.locator("tbody"), "idle-39");
    await press(page, "Previous");
    await see(page.locator("tbody"), "billing");
  });
});
