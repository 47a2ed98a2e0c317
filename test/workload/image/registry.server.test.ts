import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { beforeEach, expect, test, vi } from 'vitest';
import { digestOf } from '../../../src/base/digest.js';
import { pullImage } from '../../../src/workload/image/registry.js';
import { blobName, freshCache, ociArchive, ociLayout } from '../../support/images.js';
import { LOGIN, loopbackRegistry, loopbackServer } from '../../support/registry.js';

let dockerFolder;
beforeEach(async () => {
  dockerFolder = await freshCache();
});

const pull = (reference, options = {}) => pullImage(reference, { architecture: 'amd64', ...options });
const entryPoint = async (reference, options?) => (await pull(reference, options)).config.Entrypoint![0];
const logIn = (host, login = LOGIN) =>
  writeFile(join(dockerFolder, 'config.json'), JSON.stringify({ auths: { [host]: { auth: btoa(login) } } }));

/** A stand-in, for what a real registry will not do on request. `intercept` returns true when it has answered. */
async function scriptedRegistry(intercept) {
  const { files, index, images } = await ociLayout();
  const serve = ({ url }, response) =>
    response.end(files[blobName(/sha256:\w+/.exec(url)?.[0] ?? index.digest)]);
  const layer = images[0].layer.digest;
  const host = await loopbackServer(
    (request, response) => intercept(request, response, { layer }) || serve(request, response),
  );
  return { host, serve, reference: `${host}/app:1` };
}

test("OCI indexes and Docker manifest lists give the node's architecture", async (context) => {
  const { push } = await loopbackRegistry(context);
  const archive = await ociArchive(['linux/arm64', 'linux/amd64']);
  for (const format of ['oci', 'v2s2']) {
    const reference = await push(archive, `team/app:${format}`, `--format=${format}`);
    expect(await entryPoint(reference, { architecture: 'arm64' })).toBe('linux/arm64');
    const { config, layers } = await pull(reference);
    expect(config.Entrypoint).toEqual(['linux/amd64']);
    expect(layers[0].mediaType).toBe('application/vnd.oci.image.layer.v1.tar+gzip');
    expect(digestOf(await readFile(layers[0].path))).toBe(layers[0].digest);
    await expect(pull(reference, { architecture: 's390x' })).rejects.toThrow(
      'built for linux/arm64, linux/amd64',
    );
  }
});

test('a tag follows a new push, a digest does not, and both work once the registry is gone', async (context) => {
  const { host, push, stop } = await loopbackRegistry(context);
  const tagged = await push(await ociArchive(), 'app:1');
  const pinned = `${tagged}@${(await ociLayout()).index.digest}`;
  expect(await entryPoint(tagged)).toBe('linux/amd64');
  await push(await ociArchive(['linux/amd64/v2']), 'app:1');
  expect([await entryPoint(tagged), await entryPoint(pinned)]).toEqual(['linux/amd64/v2', 'linux/amd64']);
  await expect(pull(`${host}/app:2`)).rejects.toMatchObject({
    code: 'input',
    message: `${host} has no image ${host}/app:2.`,
  });

  await stop();
  const onProgress = vi.fn();
  expect(await entryPoint(pinned, { onProgress })).toBe('linux/amd64');
  expect(onProgress).not.toHaveBeenCalled();
  expect(await entryPoint(tagged, { onProgress })).toBe('linux/amd64/v2');
  expect(onProgress).toHaveBeenLastCalledWith(expect.stringContaining('as it was last pulled'));
  await expect(pull(`${host}/other`)).rejects.toMatchObject({
    code: 'run',
    message: expect.stringContaining('ECONNREFUSED'),
  });
});

test("a registry with passwords takes the one in Docker's configuration", async (context) => {
  const { host, push } = await loopbackRegistry(context, { auth: 'basic' });
  const reference = await push(await ociArchive(), 'app');
  const refused = { code: 'input', message: `${host} refuses ${reference} (HTTP 401).` };
  await expect(pull(reference)).rejects.toMatchObject(refused);
  await logIn(host, 'ada:wrong');
  await expect(pull(reference)).rejects.toMatchObject(refused);
  await logIn(host);
  expect(await entryPoint(reference)).toBe('linux/amd64');
});

test('a bearer challenge is answered once, with the login if there is one', async (context) => {
  let asked: unknown[] = [];
  const tokens = await loopbackServer(({ url, headers }, response) => {
    asked.push([decodeURIComponent(url), headers.authorization]);
    response.end('{"access_token":"t"}');
  });
  const { host, push } = await loopbackRegistry(context, { auth: { realm: `http://${tokens}/token` } });
  const reference = await push(await ociArchive(), 'app');
  asked = [];
  await pull(reference);
  await logIn(host);
  await pull(reference);
  const url = '/token?service=test&scope=repository:app:pull';
  expect(asked).toEqual([
    [url, undefined],
    [url, `Basic ${btoa(LOGIN)}`],
  ]);
});

test('a token that expires during a pull is renewed, and does not follow a redirect', async () => {
  let token = 0;
  const atStorage: unknown[] = [];
  const storage = await loopbackServer((request, response) => {
    atStorage.push(request.headers.authorization);
    registry.serve(request, response);
  });
  const registry = await scriptedRegistry(({ url, headers }, response) => {
    if (url.startsWith('/token')) return response.end(`{"token":"${token}"}`);
    if (headers.authorization !== `Bearer ${token}`)
      return response
        .writeHead(401, { 'www-authenticate': `Bearer realm="http://${headers.host}/token"` })
        .end();
    token++;
    return url.includes('/blobs/') && response.writeHead(307, { location: `http://${storage}${url}` }).end();
  });
  expect(await entryPoint(registry.reference)).toBe('linux/amd64');
  expect(atStorage).toEqual([undefined, undefined]);
});

test('an identity token is exchanged by a form, and no redirect gets it', async (context) => {
  const forms = [];
  let status = 200;
  const tokens = await loopbackServer(async (request, response) => {
    forms.push([request.method, request.url, Object.fromEntries(new URLSearchParams(await text(request)))]);
    response.writeHead(status, { location: '/elsewhere' }).end('{"access_token":"open-sesame"}');
  });
  const { host, push } = await loopbackRegistry(context, { auth: { realm: `http://${tokens}/token` } });
  const reference = await push(await ociArchive(), 'app');
  [forms.length, status] = [0, 307];
  const auths = { [host]: { auth: btoa('nobody:'), identitytoken: 'refresh me' } };
  await writeFile(join(dockerFolder, 'config.json'), JSON.stringify({ auths }));
  await expect(pull(reference)).rejects.toThrow('307');
  status = 200;
  await pull(reference);
  const form = {
    grant_type: 'refresh_token',
    refresh_token: 'refresh me',
    scope: expect.stringMatching(/:pull$/),
  };
  expect(forms).toMatchObject([
    ['POST', '/token', form],
    ['POST', '/token', form],
  ]);
});

test('a host that the registry redirects to cannot ask for the login', async () => {
  const asked: string[] = [];
  const storage = await loopbackServer(({ url, headers }, response) => {
    asked.push(url);
    response.writeHead(401, { 'www-authenticate': `Bearer realm="http://${headers.host}/token"` }).end();
  });
  const { host, reference } = await scriptedRegistry((_, response) =>
    response.writeHead(307, { location: `http://${storage}/moved` }).end(),
  );
  await logIn(host);
  await expect(pull(reference)).rejects.toThrow('HTTP 401');
  expect(asked).toEqual(['/moved']);
});

test('a layer that arrives changed is refused and not cached', async () => {
  let corrupt = true;
  const { reference } = await scriptedRegistry(
    ({ url }, response, { layer }) => corrupt && url.endsWith(layer) && response.end('other'),
  );
  await expect(pull(reference)).rejects.toMatchObject({
    code: 'run',
    message: expect.stringContaining('does not match its digest'),
  });
  corrupt = false;
  const [layer] = (await pull(reference)).layers;
  expect(digestOf(await readFile(layer.path))).toBe(layer.digest);
});

test('a web page in place of a manifest is no image', async () => {
  const { reference } = await scriptedRegistry((_, response) => response.end('<html>'));
  await expect(pull(reference)).rejects.toThrow('is not a usable image');
});

test('an interrupt ends a stalled pull with its own reason', async () => {
  const controller = new AbortController();
  const reason = new Error('interrupted');
  const { reference } = await scriptedRegistry(({ url }, response, { layer }) => {
    if (url.endsWith(layer)) response.write('a', () => controller.abort(reason));
    return url.endsWith(layer);
  });
  await expect(pull(reference, { signal: controller.signal })).rejects.toBe(reason);
});
