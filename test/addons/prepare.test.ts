import { expect, test } from 'vitest';
import { prepareAddons } from '../../src/addons/prepare.js';
import { CRD, daemonSet, objectOf, planWithAddons, SECRET, yamlOf } from '../support/addons.js';
import { freshCache, ociArchive } from '../support/images.js';
import { refusalOf } from '../support/plans.js';

async function prepared(objects, keys = {}, files = {}, version = '1.34.3') {
  const {
    experiment: { variants },
  } = await planWithAddons(keys, { 'agent.yaml': yamlOf(...objects), ...files });
  return prepareAddons(variants, { none: { version }, static: { version } }, { architecture: 'amd64' });
}

test('the controller manager and the scheduler start only for objects that need them', async () => {
  await freshCache();
  const addonImages = { archives: { 'example.test/agent:1': await ociArchive() } };
  expect((await prepared([CRD, SECRET])).controllers).toEqual([]);
  expect((await prepared([objectOf('v1', 'Namespace', 'tools')])).controllers).toEqual([
    'kube-controller-manager',
  ]);
  expect((await prepared([daemonSet()], { addonImages })).controllers).toEqual([
    'kube-controller-manager',
    'kube-scheduler',
  ]);
});

test("an add-on's digest follows its objects, and says nothing of its Secrets' values", async () => {
  const digestWith = async (...objects) => (await prepared(objects)).versions.none.agent.digest;
  expect(await digestWith({ ...SECRET, stringData: { password: 'other' } })).toBe(await digestWith(SECRET));
  expect(await digestWith(SECRET, CRD)).not.toBe(await digestWith(SECRET));
});

test('a kubelet that turns out to be outside the range of the channel is refused', async () => {
  const keys = { addons: [{ name: 'agent', channel: 'channel.yaml' }] };
  const files = {
    'channel.yaml': { versions: [{ version: '1.0.0', kubernetes: '1.34', manifests: 'agent.yaml' }] },
  };
  expect(await refusalOf(() => prepared([CRD], keys, files, '1.36.0-alpha.1'))).toMatch(
    /agent 1.0.0 supports Kubernetes 1.34, and variant none runs kubelet 1.36.0-alpha.1/,
  );
});
