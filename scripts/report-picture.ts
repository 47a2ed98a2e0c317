// Redraws the manual's picture from the example result set. Needs chromium on PATH:
//   npx tsx scripts/report-picture.ts
import { packagePath } from '../src/base/package.js';
import { renderReport } from '../src/report/html/report-page.js';
import { readResultSet } from '../src/result/reader.js';
import { launchChromium } from '../test/support/browser.js';

const WIDTH = 1200;

const browser = await launchChromium();
try {
  const page = await browser.newPage({ viewport: { width: WIDTH, height: 800 } });
  await page.setContent(await renderReport(await readResultSet(packagePath('results/example'))));
  // From the top down to the first workload's charts.
  const { y, height } = (await page.locator('#trials .charts').first().boundingBox())!;
  const clip = { x: 0, y: 0, width: WIDTH, height: y + height + 12 };
  await page.screenshot({ path: packagePath('docs/report.png'), fullPage: true, clip });
} finally {
  await browser.close();
}
