import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { renderHistoryPage } from '../../../src/report/html/history-page.js';
import { renderPlots } from '../../../src/report/html/plots.js';
import { renderReport } from '../../../src/report/html/report-page.js';
import { CHROMIUM, launchChromium } from '../../support/browser.js';
import { sweepSet } from '../../support/result-sets.js';
import { bigMachineSet, eventfulHistory, fullSet, HOSTILE, hostileSet, sixVariantSet } from './examples.js';

const PAGES = {
  'two variants': () => renderReport(fullSet()),
  'six variants': () => renderReport(sixVariantSet()),
  'a sweep of long values': () =>
    renderReport(
      sweepSet(Object.fromEntries([1, 2, 3, 4, 5].map((at) => [`a-rather-long-value-${at}`, at]))),
    ),
  '64 CPUs': () => renderReport(bigMachineSet()),
  'names full of markup': () => renderReport(hostileSet()),
  'a history': () => renderHistoryPage(eventfulHistory()),
  'a history full of markup': () => renderHistoryPage(eventfulHistory(HOSTILE)),
};

describe.skipIf(!CHROMIUM)('in Chromium (skipped unless chromium is on PATH)', { timeout: 60_000 }, () => {
  let browser;
  beforeAll(async () => {
    browser = await launchChromium();
  }, 60_000);
  afterAll(() => browser?.close());

  async function open(context, html: string) {
    const page = await browser.newPage({ offline: true });
    context.onTestFinished(() => page.close());
    const events: string[] = [];
    page.on('request', (request) => events.push(request.url()));
    page.on('console', (message) => events.push(message.text()));
    // Without its policy, the page has only its escaping to rely on.
    await page.setContent(html.replace(/<meta http-equiv[^>]+>/, ''));
    return { page, events };
  }

  test.for(Object.entries(PAGES))(
    'the page of %s fetches nothing, runs nothing and fits the screen',
    async ([, render], context) => {
      const { page, events } = await open(context, await render());
      for (const width of [360, 800, 1280]) {
        await page.setViewportSize({ width, height: 800 });
        expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
        expect(await page.evaluate(illegibleLabels)).toEqual([]);
      }
      expect(await page.locator('svg:visible').count()).toBeGreaterThan(2);
      expect(await page.locator('script, img, i').count()).toBe(0);
      expect(await page.evaluate('window.hit')).toBeUndefined();
      expect(events).toEqual([]);
    },
  );

  test('markup in a name is shown as typed, less its control characters', async (context) => {
    const { page } = await open(context, await renderReport(hostileSet()));
    const shown = `${HOSTILE.slice(0, HOSTILE.indexOf('\u001b'))}reason`;
    expect(await page.locator('#trials-left-out').innerText()).toContain(shown);
  });

  test.for(['light', 'dark'])(
    'all text has a contrast of 4.5 or more in the %s theme',
    async (colorScheme, context) => {
      const { page } = await open(context, await renderReport(sixVariantSet()));
      await page.emulateMedia({ colorScheme });
      const [paper, ...inks] = await page.evaluate(() => [
        getComputedStyle(document.body).backgroundColor,
        ...new Set(
          [...document.querySelectorAll('h1, a, dt, p, .good, .bad, .doubt')].map(
            (each) => getComputedStyle(each).color,
          ),
        ),
      ]);
      expect(luminance(paper) > 0.5).toBe(colorScheme === 'light');
      for (const ink of inks) {
        const [darker, lighter] = [luminance(ink), luminance(paper)].sort((a, b) => a - b);
        expect((lighter + 0.05) / (darker + 0.05), ink).toBeGreaterThanOrEqual(4.5);
      }
    },
  );

  test('plots with markup in their names are well-formed images', async (context) => {
    const { page } = await open(context, '');
    const plots = renderPlots(hostileSet());
    expect(plots).toHaveLength(5);
    for (const { svg } of plots) {
      const strangers = await page.evaluate(
        (text) =>
          new DOMParser().parseFromString(text, 'image/svg+xml').querySelectorAll('parsererror, script, img')
            .length,
        svg,
      );
      expect(strangers).toBe(0);
    }
  });
});

/** Runs in the page: the labels that are cut off, and the ticks that run into the next one. */
function illegibleLabels() {
  return [...document.querySelectorAll('svg text')]
    .filter((text) => {
      const [own, outer] = [text.getBoundingClientRect(), text.closest('svg')!.getBoundingClientRect()];
      const next =
        text.closest('[aria-label="x-axis tick label"]') && text.nextElementSibling?.getBoundingClientRect();
      const collides = next && next.left < own.right && own.left < next.right;
      return collides || own.left < outer.left - 1 || own.right > outer.right + 1;
    })
    .map((text) => text.textContent);
}

/** WCAG 2's relative luminance of an rgb() colour. */
function luminance(colour: string) {
  const [red, green, blue] = colour.match(/\d+/g)!.map((byte) => {
    const share = Number(byte) / 255;
    return share <= 0.04045 ? share / 12.92 : ((share + 0.055) / 1.055) ** 2.4;
  });
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}
