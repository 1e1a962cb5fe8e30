import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { chromium } from "playwright-core";

const MARKUP = "</script><img src=x onerror=alert(1)>";
const SMALL = `
variable "step" {}
variable "password" {
  sensitive = true
  default   = "hush"
}
locals { base = terraform_data.base.id }
resource "terraform_data" "base" { triggers_replace = var.step }
resource "terraform_data" "old" {
  count = 2 - var.step
  input = var.password
}
resource "terraform_data" "odd" {
  for_each = toset(var.step == "2" ? ["${MARKUP}"] : [])
  input    = join("\\n", concat([each.key], range(1000), range(500)))
}
module "app" {
  source = "./app"
  input  = local.base
}
resource "terraform_data" "top" { input = module.app.output }
`;
const MODULE = `
variable "input" {}
resource "terraform_data" "inner" { input = var.input }
output "output" { value = terraform_data.inner.output }
`;
const LARGE = `
variable "step" {}
resource "terraform_data" "many" {
  count = var.step == "2" ? 10000 : 0
  input = "item-\${count.index}."
}
`;

const root = mkdtempSync(join(tmpdir(), "loam-page-"));
let browser;
let small;

/** Applies step 1 of a configuration, and gives the address of the page for step 2. */
function makePage(name, configuration) {
  const cwd = join(root, name);
  mkdirSync(join(cwd, "app"), { recursive: true });
  writeFileSync(join(cwd, "main.tf"), configuration);
  writeFileSync(join(cwd, "app/main.tf"), MODULE);
  const loam = (...words) =>
    execFileSync(process.env.LOAM, words, { cwd, env: { HOME: root }, maxBuffer: 1 << 28 });
  loam("init");
  loam("apply", "-auto-approve", "-var=step=1");
  loam("plan", "-summary", "-var=step=2", "-out=tfplan");
  writeFileSync(join(cwd, "plan.html"), loam("show", "-html", "tfplan"));
  return `file://${cwd}/plan.html`;
}

/** Plays `steps`, and fails if the page logs, throws, loads or opens anything. */
async function visit(url, steps, options = {}) {
  const page = await browser.newPage({ offline: true, ...options });
  const noises = [];
  page.on("console", (message) => noises.push(message.text()));
  page.on("pageerror", (error) => noises.push(error.message));
  page.on("dialog", (dialog) => noises.push(dialog.message()));
  page.on("request", (request) => request.url() === url || noises.push(request.url()));
  await page.goto(url);
  await steps(page);
  await page.close();
  assert.deepEqual(noises, []);
}

const rows = (page) => page.locator(".row .name").allTextContents();
const selected = (page) => page.locator("#detail h2 .name").textContent();

before(async () => {
  small = makePage("small", SMALL);
  browser = await chromium.launch({
    executablePath: process.env.CHROMIUM,
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--no-first-run",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
    ],
  });
});

after(async () => {
  await browser?.close();
  rmSync(root, { recursive: true });
});

test("lists the harmful changes first, and holds no secret", () =>
  visit(small, async (page) => {
    assert.equal(await page.textContent("h1"), "Plan: 2 to add, 2 to change, 2 to destroy.");
    assert.deepEqual(await page.locator(".row .badge").allTextContents(), [
      "destroy",
      "replace",
      "update",
      "update",
      "create",
    ]);
    assert.match(await page.textContent(".diff"), /input += \(sensitive value\)/);
    assert.doesNotMatch(await page.content(), /hush/);
  }));

test("filters by action, module and words", () =>
  visit(small, async (page) => {
    await page.click(".chip.destroy");
    await page.click(".chip.replace");
    assert.deepEqual(await rows(page), ["terraform_data.old[0]", "terraform_data.base"]);
    await page.keyboard.press("Escape");
    await page.selectOption("#modules", "module.app");
    assert.deepEqual(await rows(page), ["module.app.terraform_data.inner"]);
    await page.fill("#search", "TRIGGERS base");
    assert.equal(await page.textContent("#detail"), "No change matches.");
    await page.selectOption("#modules", "");
    assert.deepEqual(await rows(page), ["terraform_data.base"]);
    assert.equal(await page.textContent("#tally"), "1 of 5 changes");
  }));

test("shows markup as text, and a long diff in parts", () =>
  visit(small, async (page) => {
    await page.click(".row.create");
    assert.equal(await selected(page), `terraform_data.odd["${MARKUP}"]`);
    assert.equal(await page.locator("img").count(), 0);
    assert.equal(await page.locator(".line").count(), 1000);
    await page.click(".more");
    assert.ok((await page.locator(".line").count()) > 1500);
  }));

test("draws dependencies through locals and modules, all by keyboard", () =>
  visit(small, async (page) => {
    for (const key of ["j", "ArrowDown", "k"]) await page.keyboard.press(key);
    assert.equal(await selected(page), "terraform_data.base");
    assert.equal(await page.locator("#detail .arrow").count(), 1);
    await page.keyboard.press("g");
    assert.deepEqual(await page.locator("#graph > svg .name").allTextContents(), [
      "terraform_data.base",
      "terraform_data.inner",
      "terraform_data.top",
    ]);
    assert.equal(await page.locator("#graph .arrow").count(), 2);
    for (const key of ["Tab", "Tab", "Enter"]) await page.keyboard.press(key);
    assert.equal(await selected(page), "module.app.terraform_data.inner");
    await page.keyboard.type("/top");
    assert.deepEqual(await rows(page), ["terraform_data.top"]);
  }));

test("draws the units of a tree above their resources", () => {
  const cwd = join(root, "tree");
  const units = { net: [], idle: ["../net"], app: ["../net", "../idle"] };
  for (const [name, paths] of Object.entries(units)) {
    mkdirSync(join(cwd, name), { recursive: true });
    const needs = `dependencies { paths = ${JSON.stringify(paths)} }`;
    writeFileSync(join(cwd, name, "terragrunt.hcl"), needs);
    const resource = name === "idle" ? "" : `resource "terraform_data" "a" {}`;
    writeFileSync(join(cwd, name, "main.tf"), resource);
  }
  const words = ["run", "--all", "--html-out=plan.html", "plan"];
  execFileSync(process.env.LOAM, words, { cwd, env: { HOME: root }, stdio: "ignore" });
  return visit(`file://${cwd}/plan.html`, async (page) => {
    await page.keyboard.press("g");
    const texts = (part) => page.locator(`#graph > svg ${part}`).allTextContents();
    assert.deepEqual(await texts(".name"), ["net", "idle", "app"]);
    assert.deepEqual(await texts(".note"), ["create", "no changes", "create"]);
    assert.equal(await page.locator("#graph .arrow").count(), 3);
    await page.locator("#graph > svg .node").last().click();
    assert.match(await page.locator("#detail").textContent(), /app/);
  });
});

test("follows the system's theme until it is switched", () =>
  visit(
    small,
    async (page) => {
      const paper = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
      const dark = await paper();
      await page.keyboard.press("t");
      const light = await paper();
      assert.ok(Number(dark.match(/\d+/)) < 50 && Number(light.match(/\d+/)) > 200);
    },
    { colorScheme: "dark" },
  ));

test("builds only the rows in sight of 10,000", () =>
  visit(makePage("large", LARGE), async (page) => {
    assert.equal(await page.textContent("#tally"), "10,000 changes");
    await page.keyboard.press("End");
    assert.equal(await selected(page), "terraform_data.many[9999]");
    assert.ok((await rows(page)).includes("terraform_data.many[9999]"));
    assert.ok((await page.locator("*").count()) < 500);
    await page.fill("#search", "item-4321.");
    assert.deepEqual(await rows(page), ["terraform_data.many[4321]"]);
  }));
