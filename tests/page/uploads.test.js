// An eval set goes from someone with the write scope to an admin, and into the workspace.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { utimesSync } from "node:fs";
import { pageTest, suite } from "./harness.js";

const environment = { DATACHARTER_TOKEN_WRITE: "writer", DATACHARTER_TOKEN_ADMIN: "admin" };
const files = {
  "set/charter.yaml": "version: 1\n",
  "set/data.bin": randomBytes(9 << 20),
  "set/evals/more.yaml": suite,
  "set/evals/shop.yaml": `${suite}# theirs\n`,
  "set/evals/wrong.yaml": "cases: [{question: Q, expect: [{type: result_scalar, sql: SELECT nope FROM orders}]}]\n",
};

const zipSet = (site) => execFileSync("python3", ["-m", "zipfile", "-c", "set.zip", "set"], { cwd: site.workspace });

async function upload(tab, file) {
  await tab.page.getByLabel("Zip of an eval set").setInputFiles(file);
  await tab.press("Upload");
}

pageTest("an upload is resumed, checked and taken in", { environment, files }, async (site, tab) => {
  zipSet(site);
  await tab.signIn("writer");
  await tab.follow("Uploads");
  await upload(tab, site.path("orders.csv"));
  await tab.see("[role=alert]", "it is not a zip file");

  await tab.page.route("**/parts/2", (route) => route.abort());
  await upload(tab, site.path("set.zip"));
  await tab.see("[role=alert]", "cannot be reached");
  await tab.page.unroute("**/parts/2");
  await tab.page.reload();
  await tab.see("[role=progressbar]", "The server has 1 of 2 parts of set.zip");
  const sent = [];
  tab.page.on("request", (request) => request.method() === "PUT" && sent.push(request.url().split("/").at(-1)));
  await upload(tab, site.path("set.zip"));
  await tab.see(".card", "2 other files will not be used: set/charter.yaml, set/data.bin");
  assert.deepEqual(sent, ["2"]);
  assert.equal(await tab.button("Check").count(), 0);
  assert.equal(site.has("evals/more.yaml"), false);

  await tab.press("Sign out");
  await tab.signIn("admin");
  await tab.press("Check");
  await tab.see(".reviewed li", /wrong.yaml1 case1 error.*nope/);
  await tab.see(".reviewed .lines .pass", "# theirs");
  await tab.press("Take in");
  await tab.see(".reviewed a", "In the workspace");
  assert.equal(await tab.button("Take in").count(), 0);
  assert.equal(site.read("evals/more.yaml"), suite);
  assert.equal(site.read("evals/shop.yaml"), suite);
  await tab.press("Replace the suite");
  await tab.seeNo(".reviewed .lines");
  assert.match(site.read("evals/shop.yaml"), /theirs/);

  await tab.press("Delete");
  await tab.seeNo("h2", "set.zip");
  assert.equal((await site.call("/runs")).total, 0);
});

pageTest(
  "a file is uploaded once, and a stop has its time and its true reason",
  { environment, files },
  async (site, tab) => {
    zipSet(site);
    await tab.signIn("writer");
    await tab.follow("Uploads");
    await tab.page.route("**/upload/complete", (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await upload(tab, site.path("set.zip"));
    await tab.see("[role=alert]", /The upload of set.zip stopped at .*cannot be reached/);
    await tab.see(".badge", "complete");
    await tab.press("Upload");
    await tab.see(".notice", "has arrived");
    assert.equal((await site.call("/uploads")).uploads.length, 1);

    const changeFile = (route) => {
      site.write("set/data.bin", "Shorter.");
      return route.continue();
    };
    await tab.page.route("**/parts/1", changeFile, { times: 1 });
    await upload(tab, site.path("set/data.bin"));
    await tab.see("[role=alert]", "The file has changed");
    await tab.press("Sign out");
    await tab.signIn("admin");
    await tab.see("h2", "set.zip");
    assert.deepEqual(await tab.texts("[role=alert]"), []);
  },
);

pageTest("two zips of one name, size and time are two uploads", { environment }, async (site, tab) => {
  await tab.signIn("writer");
  await tab.follow("Uploads");
  for (const name of ["one.yaml", "two.yaml"]) {
    site.write(name, suite);
    execFileSync("python3", ["-m", "zipfile", "-c", "set.zip", name], { cwd: site.workspace });
    utimesSync(site.path("set.zip"), 1000, 1000);
    await upload(tab, site.path("set.zip"));
    await tab.see(".card", `Suites: ${name}`);
  }
});

pageTest("a suite that changed after the check is shown again first", { environment, files }, async (site, tab) => {
  zipSet(site);
  await tab.signIn("admin");
  await tab.follow("Uploads");
  await upload(tab, site.path("set.zip"));
  await tab.press("Check");
  await tab.see(".reviewed", "more.yaml");
  site.write("evals/more.yaml", `${suite}# ours\n`);
  await tab.press("Take in");
  await tab.see("[role=alert]", "evals/more.yaml changed on disk after the check");
  await tab.see(".lines .fail", "# ours");
  assert.match(site.read("evals/more.yaml"), /ours/);
  await tab.press("Replace the suite");
  await tab.see(".reviewed a", "In the workspace");
  assert.equal(site.read("evals/more.yaml"), suite);
});
