import { create } from 'xmlbuilder2';
import { expect, test } from 'vitest';
import { renderJunit } from '../../src/report/junit.js';
import { probed, syntheticSet } from '../support/result-sets.js';

function suiteOf(options, checkOptions?) {
  return create(renderJunit(syntheticSet(options), checkOptions)).end({ format: 'object' }).testsuites
    .testsuite;
}

test('a regression is a failure that names the owners, and each property is a bare number', () => {
  const suite = suiteOf({ variants: { none: 1, static: 2 }, trial: probed });
  const values = ({ properties }) =>
    Object.fromEntries(properties.property.map((each) => [each['@name'], Number(each['@value'])]));
  expect(suite).toMatchObject({ '@tests': '4', '@failures': '1', '@errors': '0' });
  expect(suite.testcase.map((each) => each['@name'])).toEqual([
    'run',
    'npb-cg/aggressor trials: none',
    'npb-cg/aggressor trials: static',
    'npb-cg/aggressor time_s: static against none',
  ]);
  expect(values(suite.testcase[2])).toMatchObject({ time_s: expect.closeTo(2, 1), throttled_s: 0 });
  expect(values(suite.testcase[3])).toMatchObject({ change_percent: expect.closeTo(100, -1), n: 10 });
  expect(suite.testcase[3].failure['@message']).toContain('Owners: alice.');
});

test('missing data is an error, unpaired data a skip with a reason, and strictness fails the inconclusive', () => {
  expect(suiteOf({ rounds: 3 })['@errors']).toBe('1');
  expect(suiteOf({ paired: false }).testcase.at(-1).skipped['@message']).toContain('not paired');
  expect(suiteOf({ noise: 0.1 })['@failures']).toBe('0');
  expect(suiteOf({ noise: 0.1 }, { strict: true })['@failures']).toBe('1');
});

test('the suite of a run without Kubernetes says so', () => {
  expect(suiteOf({ run: { provider: 'process' } })['@name']).toBe('synthetic (no Kubernetes)');
});

test('markup, entities and control characters in names stay text', () => {
  const xml = renderJunit(syntheticSet({ workloads: ['<a b="c">&nbsp;&amp;&#1;\x00\x1b[31m'] }));
  expect(xml).toContain('name="&lt;a b=&quot;c&quot;&gt;&amp;nbsp;&amp;amp;&amp;#1;/aggressor trials: none"');
});
