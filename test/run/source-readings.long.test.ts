import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { join } from 'node:path';
import { pipeline, Readable } from 'node:stream';
import { execaSync } from 'execa';
import { expect, test } from 'vitest';
import { createCredentials } from '../../src/cluster/credentials.js';
import { nodebench, readRun, readTrials } from '../support/cli.js';
import { folderWith } from '../support/folder.js';
import { portOf } from '../support/loopback.js';
import { TINY_WORKLOAD } from '../support/node.js';

const TOKEN = 'scrape-token-91b7e3';
const metrics = { hits_count: { series: 'hits_total', unit: 'count' } };

async function run(metricSources, files = {}, env = {}) {
  const job = { target: { provider: 'process' }, rounds: 1, variants: [{ name: 'a' }, { name: 'b' }] };
  const folder = folderWith({
    ...files,
    'job.yaml': { ...job, scenarios: ['alone'], workloads: [TINY_WORKLOAD], metricSources },
  });
  const out = join(folder, 'out');
  const { exitCode, stderr } = await nodebench(['run', join(folder, 'job.yaml'), '--out', out], { env });
  return { out, exitCode, stderr };
}

test.runIf(process.platform === 'linux')(
  'each bad source fails alone and says why, while a guarded one is read and its token never stored',
  async () => {
    const { ca, server, 'etcd-ca': otherCa } = await createCredentials();
    let [hits, cachedScrapes] = [0, 0];
    const answers = {
      '/guarded': (response, { authorization }) =>
        authorization === `Bearer ${TOKEN}`
          ? response.end(`hits_total{by="${authorization}"} ${(hits += 7)}\n`)
          : response.writeHead(401).end(),
      // Each trial's second scrape is stale, and its third fresh.
      '/cached': (response) =>
        response.end(`hits_total ${++cachedScrapes} ${cachedScrapes % 3 ? 0 : Date.now()}\n`),
      '/malformed': (response) => response.end('hits_total 1\n\u001b[31m<html>\n'),
      '/million': (response) => response.end('a{n="1"} 1\n'.repeat(1_000_000)),
      '/endless': (response) => {
        const chunk = Buffer.alloc(2 ** 20, '#');
        pipeline(
          new Readable({
            read() {
              this.push(chunk);
            },
          }),
          response,
          () => undefined,
        );
      },
      '/cut': (response) =>
        response.writeHead(200, { 'content-length': 99 }).write('hits_total 1', () => response.destroy()),
      '/moved': (response) => response.writeHead(302, { location: '/guarded' }).end(),
      '/silent': () => undefined,
    };
    const handle = (request, response) => answers[request.url](response, request.headers);
    const plain = `http://127.0.0.1:${await portOf(createServer(handle))}`;
    const tlsPort = await portOf(
      createTlsServer({ key: server.keyPem, cert: server.certificatePem }, handle),
    );
    const guarded = { url: `https://127.0.0.1:${tlsPort}/guarded`, tls: { caFile: 'ca.pem' }, metrics };
    const open = ['cached', 'malformed', 'million', 'endless', 'cut', 'moved'];

    const { out, exitCode, stderr } = await run(
      {
        ...Object.fromEntries(open.map((name) => [name, { url: `${plain}/${name}`, metrics }])),
        silent: { url: `${plain}/silent`, timeout: '200ms', metrics },
        guarded: { ...guarded, tokenFile: 'token' },
        refused: { ...guarded, tokenEnv: 'OTHER_TOKEN' },
        untrusted: { ...guarded, tokenFile: 'token', tls: { caFile: 'other.pem' } },
      },
      { token: `\uFEFF${TOKEN}\r\n`, 'ca.pem': ca.certificatePem, 'other.pem': otherCa.certificatePem },
      { OTHER_TOKEN: 'expired' },
    );
    expect(exitCode, stderr).toBe(0);
    const trials = readTrials(out);
    expect(trials).toHaveLength(2);
    for (const trial of trials) {
      expect(trial).toMatchObject({
        status: 'ok',
        metrics: { 'guarded.hits_count': 7, 'cached.hits_count': 2 },
        missing: { 'million.hits_count': 'its source failed' },
        sources: {
          guarded: { status: 'ok', seriesCount: 1 },
          malformed: { status: 'failed', reason: 'line 2 is not a Prometheus sample: <html>' },
          million: { reason: 'it has more than the limit of 200000 series' },
          endless: { reason: 'it sent more than the limit of 64 MiB' },
          cut: { reason: 'its answer was cut off' },
          moved: { reason: 'it answered HTTP 302' },
          silent: { reason: 'Gave up after 0.2s waiting for its answer.' },
          refused: { reason: 'it answered HTTP 401' },
          untrusted: { reason: expect.stringContaining('unable to verify') },
        },
      });
    }
    expect(readRun(out).warnings.filter(({ code }) => code === 'metric-source-failed')).toHaveLength(8);
    expect(readFileSync(join(out, trials[0].seriesLog), 'utf8')).toContain('Bearer (hidden)');
    expect(execaSync('grep', ['-rl', TOKEN, out], { reject: false })).toMatchObject({
      exitCode: 1,
      stdout: '',
    });
    expect(stderr).not.toContain(TOKEN);
    const { comparisons } = JSON.parse((await nodebench(['compare', out, '--format', 'json'])).stdout);
    expect(comparisons).toContainEqual(expect.objectContaining({ metric: 'guarded.hits_count', change: 0 }));
  },
);

test.runIf(process.platform === 'linux').each([
  [{ tokenFile: TOKEN }, 'cannot read its tokenFile: there is no such file'],
  [{ tokenEnv: TOKEN }, 'the variable that tokenEnv names is not set'],
  [{ tokenFile: 'header' }, 'without "Bearer"'],
  [{ tls: { caFile: 'header' } }, 'holds no certificate'],
])('the secret %j is refused before anything runs, and is not repeated', async (secret, words) => {
  const sources = { a: { url: 'https://127.0.0.1:59999', metrics, ...secret } };
  const { exitCode, stderr } = await run(sources, { header: `Bearer ${TOKEN}` });
  expect(exitCode).toBe(2);
  expect(stderr).toContain(words);
  expect(stderr).not.toContain(TOKEN);
});
