import { expect } from "vitest";
import { PASSWORD } from "../rig/gateway.ts";
import { addressOf, button, see, test } from "./rig.ts";

async function signIn(page, password = PASSWORD) {
  await page.getByLabel("Password").fill(password);
  await page.keyboard.press("Enter");
}

test("the set-up link leads to a password, which signs in again later", async ({ newPage, gateway }) => {
  const page = await newPage();
  const { url, token } = await gateway.setupLink();
  await page.goto(url);

  expect(await page.getByLabel("Set-up token").inputValue()).toBe(token);
  await expect.poll(() => addressOf(page)).toBe("/login");

  const password = page.getByLabel("New password");
  async function setUp(first, second = first) {
    await password.fill(first);
    await page.getByLabel("Repeat the password").fill(second);
    await page.keyboard.press("Enter");
  }
  await setUp(PASSWORD, "another");
  await see(page, "The two passwords differ");
  await setUp("short");
  await expect.poll(() => password.getAttribute("aria-invalid")).toBe("true");
  await setUp(PASSWORD);
  await see(page, "No agent is running");

  await page.goto("/settings/account");
  await button(page, "Sign out").click();
  await signIn(page, "not the password");
  await see(page, "The password is wrong");
  await signIn(page);
  await expect.poll(() => addressOf(page)).toBe("/settings/account");
});

test("an address keeps only the values that make sense", async ({ page }) => {
  for (const target of [
    "//elsewhere.invalid/x",
    "/\\elsewhere.invalid",
    "/.//elsewhere.invalid",
    "javascript:alert(1)",
  ]) {
    await page.goto(`/login?return_to=${encodeURIComponent(target)}`);
    await expect.poll(() => addressOf(page)).toBe("/sessions");
  }

  await page.goto("/library?q=1.0&type=nonsense&add=0");
  expect(await page.getByRole("searchbox").inputValue()).toBe("1.0");
  expect(await page.getByLabel("Type").inputValue()).toBe("");
  expect(await page.getByRole("dialog").count()).toBe(0);

  await page.goto("/limits");
  await see(page, "There is no such page");
});

test("a chosen theme outlasts a reload", async ({ page }) => {
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  await page.goto("/settings");
  await expect.poll(() => addressOf(page)).toBe("/settings/general");
  const light = await background();

  await page.getByRole("link", { name: "Appearance" }).click();
  await page.getByRole("radio", { name: "Dark" }).check();
  await page.reload();

  expect(await background()).not.toBe(light);
});

test("the gateway can be stopped from its settings", async ({ page, project }) => {
  await page.goto("/settings/account");
  await button(page, "Stop gateway").click();
  await button(page.getByRole("alertdialog"), "Stop gateway").click();

  await see(page, "The gateway is unreachable");
  await expect.poll(() => project.run("gateway", "status")).toMatchObject({ exitCode: 1 });
});
