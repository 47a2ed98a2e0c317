import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseVariantFlag } from '../../src/job/variant-flag.js';
import { refusalOf } from '../support/plans.js';

const SETTINGS: [string, string[], unknown][] = [
  ['kubernetes=1.30', ['kubernetes'], '1.30'],
  ['threads=4', ['threads'], 4],
  ['kubelet.cpuCFSQuota=false', ['kubelet', 'cpuCFSQuota'], false],
  ['kubelet.maxPods=null', ['kubelet', 'maxPods'], null],
  ['kubelet.reservedSystemCPUs=0,2-3', ['kubelet', 'reservedSystemCPUs'], '0,2-3'],
  ['kubelet.evictionHard.memory.available=5%', ['kubelet', 'evictionHard', 'memory.available'], '5%'],
  ['kubelet.evictionHard.pid.available=1k', ['kubelet', 'evictionHard', 'pid.available'], '1k'],
  ['kubelet.featureGates={A: true, B: false}', ['kubelet', 'featureGates'], { A: true, B: false }],
  ['nodeSelector.kubernetes.io/hostname=n1', ['nodeSelector', 'kubernetes.io/hostname'], 'n1'],
  ['env.OPTS=a=1:b', ['env', 'OPTS'], 'a=1:b'],
];

test('each setting of a variant arrives whole, whatever stands before and after it', () => {
  fc.assert(
    fc.property(
      fc.shuffledSubarray(SETTINGS, { minLength: 1 }),
      fc.constantFrom(',', ', '),
      (chosen, comma) => {
        const variant = parseVariantFlag(`v1.2:${chosen.map(([text]) => text).join(comma)}`);
        expect(variant.name).toBe('v1.2');
        for (const [, path, value] of chosen) expect(variant).toHaveProperty(path, value);
      },
    ),
    { seed: 1 },
  );
});

test.each([
  ['a:static', '"static" is not key=value'],
  ['kubernetes=1.33', 'its name is missing'],
  ['a:cpuManagerPolicy=static', 'Did you mean kubelet.cpuManagerPolicy?'],
  ['a:kubelet.featureGates={A: true', /^--variant a:.* YAML syntax error/],
])('--variant %s is refused as bad input', async (text, message) => {
  expect(await refusalOf(() => parseVariantFlag(text))).toMatch(message);
});
