import { expect, test } from 'vitest';
import { settingDifferences } from '../../src/analysis/settings.js';

test('a comparison names the add-ons that differ between its variants', () => {
  const addon = (version, hex) => ({ version, digest: `sha256:${hex.repeat(64)}` });
  const variants = [
    { name: 'a', addons: { same: addon('1', 'a'), raised: addon('1', 'a'), edited: addon('1', 'a') } },
    {
      name: 'b',
      addons: {
        same: addon('1', 'a'),
        raised: addon('2', 'b'),
        edited: addon('1', 'b'),
        new: addon('1', 'a'),
      },
    },
  ];
  const run = { variants, fingerprint: {} };
  expect(settingDifferences({ run, variant: 'a' }, { run, variant: 'b' })).toMatchObject([
    { key: 'add-on raised', before: '1', after: '2' },
    { key: 'add-on edited', before: '1 (aaaaaaaaaaaa)', after: '1 (bbbbbbbbbbbb)' },
    { key: 'add-on new', before: 'absent', after: '1' },
  ]);
});
