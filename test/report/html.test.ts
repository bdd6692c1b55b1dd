import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { afterAll, describe, expect, it } from 'vitest';
import { code, codeBlock, list, table } from '../../report/document.ts';
import { sequenceDiagram } from '../../report/sequence.ts';
import { toMarkdown } from '../../report/write.ts';
import { findProgram } from '../../tools/base/process/programs.ts';
import { shownSteps } from '../../tools/gate/shown-steps.ts';
import { needs } from '../support/needs.ts';
import { call, deskFiles, runScripted, writes } from '../support/scripted.ts';

const HOSTILE = '<img src=x onerror="document.title=1"></pre><script>document.title=1</script>';
const QUIET = ['--disable-background-networking', '--disable-component-update', '--disable-sync', '--disable-quic'];

describe('report.html', () => {
  needs('chromium');
  let browser;
  afterAll(() => browser?.close());

  it('leads with the finding, keeps text as text, and fits a phone in light and dark', async () => {
    const files = deskFiles({
      'Desk.tla': [
        ['NoTheft ==', 'Few == loans < 2\nNoTheft =='],
        ['GiveBack(g) ==', `\\* ${HOSTILE}\nGiveBack(g) ==`],
      ],
      'Desk.cfg': [['TypeOK', 'TypeOK Few']],
    });
    const { out } = await runScripted([[...writes(files), call('finish', { findings: { Few: HOSTILE } })]], {
      focus: HOSTILE,
    });
    browser = await chromium.launch({ executablePath: findProgram('chromium'), args: QUIET });

    const backgrounds = [];
    for (const colorScheme of ['light', 'dark']) {
      const page = await browser.newPage({ colorScheme, viewport: { width: 360, height: 740 } });
      const requests = [];
      page.on('request', (request) => requests.push(request.url()));
      await page.goto(pathToFileURL(join(out, 'report.html')).href);
      await page.$$eval('details', (all) => all.map((details) => details.setAttribute('open', '')));

      expect(requests).toHaveLength(1);
      expect(await page.locator('script, img').count()).toBe(0);
      expect(await page.title()).toBe(HOSTILE);
      expect(await page.textContent('.verdict')).toBe('Violation confirmed');
      expect((await page.locator('h2').allTextContents()).slice(0, 3)).toEqual([
        'Findings',
        'What to do next',
        'What was not checked',
      ]);
      expect(await page.textContent('.step.last')).toMatch(/Take\(\d\)src\/desk\/Desk.java:8.*loans: 1 → 2/);
      expect(await page.textContent('main')).toMatch(
        /At every moment, loans is less than 2.*loans < 2 is false.loans is 2/s,
      );
      expect(
        await page.locator('.beside', { hasText: 'holder = guest;' }).locator('.operator').count(),
      ).toBeGreaterThan(0);
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(360);
      backgrounds.push(await page.evaluate(() => getComputedStyle(document.body).backgroundColor));
    }
    expect(backgrounds[0]).not.toBe(backgrounds[1]);

    const page = await browser.newPage({ viewport: { width: 400, height: 900 } });
    await page.goto(pathToFileURL(join(out, 'report.html')).href);
    const lost = () =>
      page.$$eval(
        'pre, .scroll, .step',
        (all) => all.filter((one) => !one.checkVisibility() || one.scrollWidth > one.clientWidth + 1).length,
      );
    expect(await lost()).toBeGreaterThan(0);
    await page.emulateMedia({ media: 'print' });
    expect(await lost()).toBe(0);
  });
});

it('draws an arrow from the lane of a sender to that of its receiver', () => {
  const sent = { $set: [{ from: 2, to: 1, type: 'vote' }] };
  const counterexample = [
    { action: 'Init', state: { term: [0, 0], net: { $set: [] } }, changed: [] },
    { action: 'Ask', arguments: [2], state: { term: [0, 1], net: sent }, changed: ['term', 'net'] },
  ];
  const [html] = sequenceDiagram(shownSteps({ counterexample, steps: [] }));
  const cells = html.children[0].children.map(
    ({ properties }) => `${properties.className.join(' ')}: ${properties.style}`,
  );
  expect(cells).toContain('step last: grid-row: 2; grid-column: 3 / span 2');
  expect(cells).toContain('arrow back: grid-row: 3; grid-column: 4 / 2');
});

it('report.md keeps text as text', () => {
  const blocks = [table([['a'], ['<b>x</b> | [y](z)\n# h']]), codeBlock('```\n<i>')];
  expect(toMarkdown('*t*', blocks)).toBe(
    '# \\*t\\*\n\n| a |\n| - |\n| \\<b>x\\</b> \\| \\[y]\\(z) # h |\n\n````\n```\n<i>\n````\n',
  );
});

it('report.md keeps the spaces of a command', () => {
  const blocks = list([code("tlafit batch 'two  spaces.yaml'"), code('a\n  b')]);
  expect(toMarkdown('t', blocks)).toBe("# t\n\n- `tlafit batch 'two  spaces.yaml'`\n- `a b`\n");
});
