import { expect, test } from 'vitest';
import { hideSecrets } from '../../../src/base/secrets.js';
import { refillSecrets } from '../../../src/run/repeat/hidden-values.js';

const app = { name: 'app', env: { API_TOKEN: 'first-secret' }, args: ['--password', 'second-secret', '-v'] };
const other = { name: 'other', env: { API_TOKEN: 'third-secret' } };
const JOB = { workloads: [app, other], binaries: { mirror: 'http://me:fourth@mirror.example/a' } };
const STORED = hideSecrets(JOB);

test('every secret comes back, also after its workload or its argument has moved', () => {
  expect(JSON.stringify(STORED)).not.toMatch(/-secret|fourth/);
  const moved = { ...JOB, workloads: [other, { ...app, args: ['-q', ...app.args] }] };
  for (const today of [JOB, moved])
    expect(refillSecrets(STORED, today)).toEqual({ data: JOB, changed: [], unknown: [], missing: [] });
});

test('a replaced secret is taken and named', () => {
  const today = { ...JOB, workloads: [{ ...app, args: ['--password', 'new', '-v'] }, other] };
  expect(refillSecrets(STORED, today)).toMatchObject({ data: today, changed: ['workloads[0].args[1]'] });
});

test('nothing is taken from another workload, another argument or another address', () => {
  const today = {
    workloads: [
      { ...app, args: ['--user', 'root', '-v'] },
      { ...other, name: 'renamed' },
    ],
    binaries: { mirror: 'http://me:fourth@elsewhere.example/a' },
  };
  expect(refillSecrets(STORED, today).missing).toEqual([
    'workloads[0].args[1]',
    'workloads[1].env.API_TOKEN',
    'binaries.mirror',
  ]);
});
