import { expect, test } from 'vitest';
import { unprovedNotice } from '../../src/analysis/doubts.js';

function noticeOf(names, settings, kubeletConfig = {}) {
  const run = { fingerprint: { variants: { a: { kubeletConfig }, b: { kubeletConfig } } } };
  const sides = ['a', 'b'].map((name) => ({
    name,
    variant: name,
    run,
    features: names[name].map((each) => ({ name: each, status: 'configured' })),
  }));
  return unprovedNotice(sides, [{ settings }]).map(({ message }) => message);
}

test('a flag that both variants have is named when its value differs', () => {
  const flags = ['--v', '--housekeeping-interval'];
  const [before, after] = [2, 4].map((level) =>
    JSON.stringify([`--v=${level}`, '--housekeeping-interval=1s']),
  );
  expect(noticeOf({ a: flags, b: flags }, [{ key: 'kubeletArgs', before, after }])).toEqual([
    'Configured, not proved: --v.',
  ]);
});

test('a setting that both kubelets report alike is not named, though only one was given it', () => {
  const settings = [{ key: 'maxPods', before: '110', after: '50' }];
  expect(
    noticeOf({ a: [], b: ['maxPods', 'eventBurst'] }, settings, { maxPods: 50, eventBurst: 100 }),
  ).toEqual(['Configured, not proved: maxPods under b.']);
});
