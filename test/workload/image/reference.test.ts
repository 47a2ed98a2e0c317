import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { storedLogin } from '../../../src/workload/image/docker-login.js';
import { DOCKER_HUB, parseReference, registryUrl } from '../../../src/workload/image/reference.js';
import { freshCache } from '../../support/images.js';

const digest = `sha256:${'a'.repeat(64)}`;

test.each([
  ['alpine', DOCKER_HUB, 'library/alpine', 'latest'],
  ['alpine:3.20', DOCKER_HUB, 'library/alpine', '3.20'],
  ['docker.io/alpine', DOCKER_HUB, 'library/alpine', 'latest'],
  ['index.docker.io/team/a__b:V1', DOCKER_HUB, 'team/a__b', 'V1'],
  ['team/app', DOCKER_HUB, 'team/app', 'latest'],
  ['localhost/app', 'localhost', 'app', 'latest'],
  ['localhost:5000/a/b/c', 'localhost:5000', 'a/b/c', 'latest'],
  ['[::1]:5000/app:1', '[::1]:5000', 'app', '1'],
])('%s is read as Docker reads it', (text, registry, repository, tag) => {
  expect(parseReference(text)).toEqual({ registry, repository, tag });
  expect(parseReference(`${text}@${digest}`)).toEqual({ registry, repository, tag, digest });
});

test('a reference that is put together from parts comes apart into the same ones', () => {
  const optional = (part: fc.Arbitrary<string>) => fc.option(part, { nil: undefined });
  const parts = fc.record({
    registry: fc.constantFrom('localhost', 'a.example', 'a.example:5000', 'host:1', '[::1]:5000'),
    repository: fc.stringMatching(/^[a-z0-9]{1,6}((\.|_|__|--?|\/)[a-z0-9]{1,6}){0,4}$/),
    tag: optional(fc.stringMatching(/^\w[\w.-]{0,20}$/)),
    digest: optional(fc.constant(digest)),
  });
  fc.assert(
    fc.property(parts, ({ tag, ...rest }) => {
      const text = `${rest.registry}/${rest.repository}${tag ? `:${tag}` : ''}${rest.digest ? `@${digest}` : ''}`;
      expect(parseReference(text)).toEqual({ ...rest, tag: tag ?? 'latest' });
    }),
    { seed: 1 },
  );
});

test.each([
  '',
  'Alpine',
  'https://a.example/b',
  './image.tar',
  'a:',
  'a//b',
  'a/../b',
  'a@sha256:12',
  'a:99999/b',
])('%j is no reference', (text) => expect(() => parseReference(text)).toThrow('is not an image reference'));

test('only loopback is spoken to without TLS', () => {
  const hosts = [
    'localhost:5000',
    '127.0.0.1',
    '[::1]:1',
    '127.0.0.1.example',
    'localhost.example',
    '10.0.0.1',
  ];
  expect(hosts.filter((host) => registryUrl(host).protocol === 'http:')).toEqual(hosts.slice(0, 3));
});

test('a login is found under any spelling of its own registry, and of no other', async () => {
  const auths = {
    'https://index.docker.io/v1/': { auth: btoa('hub:1') },
    'a.example:5000': { username: 'ada', password: '2' },
    'helper.example': {},
  };
  await writeFile(join(await freshCache(), 'config.json'), `\uFEFF${JSON.stringify({ auths })}`);
  const registries = [DOCKER_HUB, 'a.example:5000', 'a.example', 'helper.example'];
  expect(await Promise.all(registries.map(async (registry) => (await storedLogin(registry)).basic))).toEqual([
    `Basic ${btoa('hub:1')}`,
    `Basic ${btoa('ada:2')}`,
    undefined,
    undefined,
  ]);
});

test('a broken Docker configuration is named but not quoted', async () => {
  const path = join(await freshCache(), 'config.json');
  await writeFile(path, '{"auths": secret}');
  await expect(storedLogin('a.example')).rejects.toMatchObject({
    message: `Cannot read the registry logins in ${path}.`,
  });
});
