import { expect, test } from 'vitest';
import { judgeRun } from '../../src/run/bisect-judgement.js';
import { syntheticSet } from '../support/result-sets.js';

const pair = (seconds, options = {}) => syntheticSet({ variants: { old: 1, new: seconds }, ...options });
const judge = (set, criteria = {}) => judgeRun(set, criteria).judgement;
const losesQuota = ({ variant }) => ({
  placement: { cpus: '1', exclusive: true, quotaCpus: variant === 'old' ? 1 : null },
});

test('an equal or a faster kubelet is good', () => {
  expect([judge(pair(1)), judge(pair(0.5))]).toEqual(['good', 'good']);
});

test('a slower kubelet is bad, and its workload’s owners are named', () => {
  expect(judgeRun(pair(1.5), {})).toEqual({ judgement: 'bad', reasons: [expect.stringContaining('alice')] });
  expect(judge(pair(1.5), { threshold: 0.6 })).toBe('good');
  expect(judge(pair(1.5), { only: 'behaviour' })).toBe('good');
});

test('a change of quota is bad, unless only regressions count', () => {
  const set = pair(1, { trial: losesQuota });
  expect(judgeRun(set, {})).toEqual({ judgement: 'bad', reasons: [expect.stringContaining('CFS quota')] });
  expect(judge(set, { only: 'regression' })).toBe('good');
});

test('failing to pin is both a regression and a change of behaviour', () => {
  const unpinned = { status: 'invalid', cause: 'placement', reason: 'it ran on CPUs 0-1' };
  const set = pair(1, { trial: ({ variant }) => (variant === 'new' ? unpinned : undefined) });
  expect([judge(set, { only: 'regression' }), judge(set, { only: 'behaviour' })]).toEqual(['bad', 'bad']);
});

test('changed defaults alone do not make a kubelet bad', () => {
  const variants = { old: { kubeletConfig: { maxPods: 110 } }, new: { kubeletConfig: { maxPods: 120 } } };
  expect(judge(pair(1, { run: { fingerprint: { variants } } }))).toBe('good');
});

test('noise that could hide a regression is not taken for good', () => {
  expect(judgeRun(pair(1, { noise: 0.3 }), {})).toEqual({
    judgement: 'unknown',
    reasons: [expect.stringContaining('could be hiding')],
  });
});

test('two rounds can clear behaviour, and not speed', () => {
  const set = pair(1, { rounds: 2 });
  expect([judge(set), judge(set, { only: 'behaviour' })]).toEqual(['unknown', 'good']);
});

test('without valid trials it cannot tell', () => {
  const set = pair(1, { trial: () => ({ status: 'failed', reason: 'it crashed' }) });
  expect(judge(set, { only: 'behaviour' })).toBe('unknown');
});

test('a limit makes a kubelet bad only when the good one keeps it', () => {
  const limited = (max) =>
    pair(1.3, { run: { gate: { threshold: 0.5, limits: [{ metric: 'time_s', max }] } } });
  expect([judge(limited(1.1)), judge(limited(0.5))]).toEqual(['bad', 'unknown']);
});
