import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { CHROMIUM, launchChromium } from '../../support/browser.js';
import { nodebench } from '../../support/cli.js';
import { folderWith } from '../../support/folder.js';
import { savedNights } from '../../support/nights.js';
import { MACHINE } from '../../support/result-sets.js';

const WORKLOAD = 'payments-ledger-reconciliation-with-a-warm-page-cache';

/** Ninety nights without reports, of which the 60th got a slower kubelet. Only the site is left. */
async function publishedSite() {
  const root = savedNights(90, (night) => ({
    variants: { none: 1, static: night < 60 ? 0.7 : 0.8, ...(night < 30 && { retired: 0.9 }) },
    workloads: [WORKLOAD],
    run: {
      fingerprint: {
        machine: MACHINE,
        variants: { static: { kubelet: { version: night < 60 ? '1.34.0' : '1.34.1' } } },
      },
    },
    trial: ({ round, variant }) => ({ log: `logs/round-${round}/${variant}.log` }),
  }));
  const { exitCode, stderr } = await nodebench([
    'history',
    root,
    '--check',
    '--html',
    join(root, '../site/index.html'),
  ]);
  expect(exitCode, stderr).toBe(1);
  const published = folderWith();
  cpSync(join(root, '../site'), published, { recursive: true });
  rmSync(root, { recursive: true });
  return pathToFileURL(join(published, 'index.html')).href;
}

test.skipIf(!CHROMIUM)(
  'clicks alone lead from a regression in 90 nights to a log (needs chromium)',
  { timeout: 240_000 },
  async () => {
    const site = await publishedSite();
    const browser = await launchChromium();
    onTestFinished(() => browser.close());
    const page = await browser.newPage();
    const follow = async (link, url) => {
      await link.first().click();
      await page.waitForURL(url);
    };

    for (const width of [1280, 360]) {
      await page.setViewportSize({ width, height: 800 });
      await page.goto(site);
      expect(await page.locator('#answer').innerText()).toMatch(/FAIL.*At night-60/s);
      expect(await page.locator('#change-points').innerText()).toContain(
        'from night-59: static kubelet: 1.34.0 → 1.34.1',
      );
      expect(await page.evaluate(overflowing), `at ${width}`).toEqual([]);

      await follow(page.getByRole('link', { name: 'Log of a typical trial' }), /\.log$/);
      expect(await page.locator('body').innerText()).toMatch(/^night-60 wrote logs\/round-\d\/static\.log/);

      await page.goto(site);
      await follow(page.locator('#trends svg:visible a', { hasText: '✗' }), /night-60\/report\.html$/);
      await follow(page.locator('#trials svg:visible a'), /#/);
      expect(await page.locator(':target').innerText()).toContain('night-60 wrote logs/');
      await follow(page.locator(':target a[href$=".log"]'), /night-60\/logs\/.*\.log$/);
    }

    await page.setViewportSize({ width: 1280, height: 800 });
    await page.goto(site);
    await follow(page.locator('#trends svg:visible a', { hasText: /^night-42/ }), /night-42\/report\.html$/);

    await page.goto(site);
    await page.goto((await page.locator('#trends a[download]').first().getAttribute('href'))!);
    expect(await page.locator('parsererror').count()).toBe(0);
    expect(await page.locator('svg').first().textContent()).toContain('retired, stopped after night-29');
  },
);

/** Runs in the page: whatever must be scrolled sideways, and the labels of charts that overlap or are cut off. */
function overflowing() {
  const wide = [document.documentElement, ...document.querySelectorAll('.table')].filter(
    (each) => each.scrollWidth > each.clientWidth,
  );
  const labels = [...document.querySelectorAll('svg')].flatMap((svg) => {
    const outer = svg.getBoundingClientRect();
    const texts = [...svg.querySelectorAll('text')].filter((text) =>
      /^night-|^stopped/.test(text.textContent!),
    );
    return texts.filter((text) => {
      const own = text.getBoundingClientRect();
      const touches = (other) =>
        own.left < other.right && other.left < own.right && own.top < other.bottom && other.top < own.bottom;
      return (
        own.left < outer.left ||
        own.right > outer.right ||
        texts.some((other) => other !== text && touches(other.getBoundingClientRect()))
      );
    });
  });
  return [...wide, ...labels].map((each) => each.textContent!.slice(0, 40));
}
