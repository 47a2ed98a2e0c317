import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { renderReport } from '../../../src/report/html/report-page.js';
import { CHROMIUM, launchChromium } from '../../support/browser.js';
import { probed, savedSet, syntheticSet } from '../../support/result-sets.js';
import { fullSet } from './examples.js';

const LOG = 'logs/round 7/#odd.log';

/** In round 7, the hypervisor takes a second from `static`. */
function setWithOutlier() {
  return syntheticSet({
    trial: (trial, normal) => {
      const seen = probed(trial, normal);
      if (trial.round !== 7 || trial.variant !== 'static') return seen;
      return { ...seen, log: LOG, metrics: { ...seen.metrics, time_s: 2, steal_s: 1 } };
    },
    run: { status: 'incomplete' },
  });
}

describe.skipIf(!CHROMIUM)('a report file in Chromium (skipped unless chromium is on PATH)', () => {
  let browser;
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser?.close());

  async function open(context, set, width = 1200) {
    const directory = await savedSet(context, set);
    await mkdir(join(directory, 'logs/round 7'), { recursive: true });
    await writeFile(join(directory, LOG), 'step 41 took <b>long</b>');
    await writeFile(join(directory, 'report.html'), await renderReport({ ...set, directory }));
    const page = await browser.newPage({ offline: true, viewport: { width, height: 800 } });
    context.onTestFinished(() => page.close());
    await page.goto(pathToFileURL(join(directory, 'report.html')).href);
    return page;
  }

  test.for([360, 1200])(
    'at %i pixels, one click on an outlier shows its reason, placement and log',
    async (width, context) => {
      const page = await open(context, setWithOutlier(), width);
      expect(await page.locator('.trial:visible').count()).toBe(0);
      await page.locator('#trials svg a', { hasText: '2.00 s' }).first().click();
      const scrolled = await page.evaluate('scrollY');
      expect(await page.locator('.trial:visible').innerText()).toMatch(
        /static, round 7[^]*Its steal was 1\.00 s, against a median of 0\.[^]*CPUs 1 exclusive[^]*step 41 took <b>long<\/b>/,
      );
      const log = await page.getByRole('link', { name: LOG }).evaluate((link) => link.href);
      expect(await readFile(new URL(log), 'utf8')).toContain('step 41');
      await page.getByRole('link', { name: 'Close' }).click();
      expect([await page.locator('.trial:visible').count(), await page.evaluate('scrollY')]).toEqual([
        0,
        scrolled,
      ]);
    },
  );

  test('a chart is saved as an image that opens alone, with its title and the caveats', async (context) => {
    const page = await open(context, setWithOutlier());
    const [download] = await Promise.all([
      page.waitForEvent('download'),
      page.locator('#trials .save').first().click(),
    ]);
    expect(download.suggestedFilename()).toBe('npb-cg-aggressor-box.svg');
    const svg = await readFile(await download.path(), 'utf8');
    expect(svg).toMatch(/npb-cg\/aggressor: time_s[^]*The run is incomplete/);
    const width = await page.evaluate(async (text) => {
      const image = Object.assign(new Image(), { src: `data:image/svg+xml,${encodeURIComponent(text)}` });
      await image.decode();
      return image.naturalWidth;
    }, svg);
    expect(width).toBeGreaterThan(300);
  });

  test('on a phone, the gate is on the first screen, no table scrolls sideways, and long names differ', async (context) => {
    const [first, second] = ['1.33', '1.34'].map(
      (version) => `patched-kubelet-${version}-with-static-policy`,
    );
    const page = await open(context, fullSet({ none: 1, [first]: 1, [second]: 1 }), 360);
    expect((await page.getByText('Gate:').boundingBox()).y).toBeLessThan(750);
    const overflows = await page
      .locator('.table:visible')
      .evaluateAll((all) => all.map((each) => each.scrollWidth - each.clientWidth));
    expect(new Set(overflows)).toEqual(new Set([0]));
    for (const axis of [
      '#trials figure >> nth=0 >> [aria-label="y-axis tick label"] text',
      '#where-it-ran svg >> nth=0 >> [aria-label="fy-axis tick label"] text',
    ]) {
      const labels = await page.locator(axis).allTextContents();
      expect(labels.length).toBeGreaterThan(2);
      expect(new Set(labels).size).toBe(labels.length);
    }
  });
});
