import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { chromium } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { TEAM } from "./api.ts";
import { folder, test } from "./places.ts";
import { chromiumPath } from "./programs.ts";

export const browserTest = chromiumPath ? test : test.skip;

export const DESKTOP = { width: 1280, height: 800 };
export const PHONE = { width: 390, height: 800 };

/** Runs a test on a laptop's screen and on a phone's. It is given the options for `openApp`. */
export function atBothWidths(name, run) {
  browserTest(`${name}, on a laptop`, () => run({ viewport: DESKTOP }));
  browserTest(`${name}, on a phone`, () => run({ viewport: PHONE, hasTouch: true }));
}

const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

/** A real Chromium window, signed in by a link or with `token`. A script error or a request to anywhere else fails the test. */
export async function openApp(world, path = "", { token, signedOut, ...options } = {}) {
  const browser = await chromium.launch({
    executablePath: chromiumPath,
    args: ["--disable-gpu"],
    env: { PATH: process.env.PATH, HOME: folder() },
  });
  const context = await browser.newContext({
    baseURL: world.url,
    viewport: DESKTOP,
    ...options,
  });
  context.setDefaultTimeout(15_000);
  const faults = [];
  context.on("weberror", (event) => faults.push(event.error().stack));
  context.on("console", (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()));
  context.on("request", (request) => request.url().startsWith(world.url) || faults.push(request.url()));
  onTestFinished(async () => {
    await browser.close();
    expect(faults).toEqual([]);
  });
  if (!signedOut) {
    const data = token ? { token } : { code: (await world.call("sign_in_link_create")).path.split("#")[1] };
    await context.request.post("/api/session", { data });
  }
  const page = await context.newPage();
  const go = (to) =>
    page.goto(to.startsWith("/") ? to : `/projects/${TEAM}${to && !to.startsWith("?") ? "/" : ""}${to}`);
  await go(path);
  return Object.assign(page, handsIn(page), { go, within: handsIn, dialog: handsIn(page.getByRole("dialog").last()) });
}

const uncovered = (page) => page.locator("[data-shield]").waitFor({ state: "detached" });

/** It runs in the page. */
const someAreInView = (elements) =>
  elements.some((element) => {
    const { left, top, width, height } = element.getBoundingClientRect();
    return width > 1 && element.contains(document.elementFromPoint(left + width / 2, top + Math.min(height / 2, 10)));
  });

/** What a user does, by the words on the screen. */
function handsIn(area) {
  const exact = true;
  const control = (name) =>
    ["button", "link", "tab"]
      .map((role) => area.getByRole(role, { name, exact }))
      .reduce((all, next) => all.or(next))
      .first();
  return {
    control,
    hit: (name) => control(name).click(),
    /** Clicks or taps twice at the place where the control is now, whatever is there by the second time. */
    async hitTwice(name, apart) {
      await control(name).hover();
      const { x, y, width, height } = await control(name).boundingBox();
      const page = control(name).page();
      const pointer =
        page.viewportSize().width === PHONE.width
          ? page.touchscreen.tap.bind(page.touchscreen)
          : page.mouse.click.bind(page.mouse);
      await uncovered(page);
      // A tap is refused until there has been time to aim it.
      await page.waitForTimeout(700);
      await pointer(x + width / 2, y + height / 2);
      await page.waitForTimeout(apart);
      await pointer(x + width / 2, y + height / 2);
      await uncovered(page);
    },
    /** Waits until the text is on the screen, with no scrolling, and nothing covers it. */
    hasInView: (text) =>
      expect
        .poll(() => area.getByText(text).evaluateAll(someAreInView), { timeout: 15_000, message: String(text) })
        .toBe(true),
    field: (label) => area.getByLabel(label, { exact }),
    write: (label, text) => area.getByLabel(label, { exact }).fill(text),
    choose: (label, option) => area.getByLabel(label, { exact }).selectOption(option),
    tick: (label) => area.getByLabel(label).first().click(),
    sees: (text) => area.getByText(text).filter({ visible: true }).first().waitFor(),
    loses: (text) => area.getByText(text).first().waitFor({ state: "detached" }),
    item: (name) => handsIn(area.getByRole("listitem", { name, exact })),
    region: (name) => handsIn(area.getByRole("region", { name, exact })),
  };
}

export async function seriousFindings(page) {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(AXE);
  const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"] }));
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 160)} ${nodes[0].any[0]?.message ?? ""}`);
}
