import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { expect, onTestFinished, test, vi } from 'vitest';
import { collecting } from '../../src/collect/collector.js';
import { Evidence } from '../../src/collect/evidence.js';
import { profileCollector } from '../../src/collect/profile.js';
import { machineWith, planOf, refusalOf } from '../support/plans.js';
import { pprofOf } from '../support/profiles.js';

const PROFILE = pprofOf({ 'main.main': 3 });

/** Both daemons' debug servers. As Go's does, each answers once it is told that the client has no more to send. */
async function sceneWith(answers = {}) {
  const sockets = [];
  async function connectToDebugServer(program) {
    const { early = false, status = 200, body = PROFILE } = answers[program] ?? {};
    let answer;
    const server = createServer(({ url }, response) => {
      if (url.endsWith('cmdline')) return void response.end(program);
      answer = () => response.writeHead(status).end(body);
      if (early) answer();
    }).listen(0, '127.0.0.1');
    await once(server, 'listening');
    onTestFinished(() => void server.close());
    const socket = connect(server.address().port, '127.0.0.1');
    sockets.push(socket);
    await once(socket, 'connect');
    return { socket, halfClose: () => vi.waitFor(() => early || answer()) };
  }
  return {
    node: { cluster: { connectToDebugServer } },
    evidence: new Evidence(),
    signal: new AbortController().signal,
    collectors: [profileCollector],
    sockets,
  };
}

test('each daemon gives a profile, which ends after the work', async () => {
  const scene = await sceneWith();
  await collecting('work', scene, async () => expect(scene.evidence.files).toEqual({}));
  const bytes = new Uint8Array(PROFILE);
  expect(scene.evidence.files).toEqual({ 'kubelet.pprof': bytes, 'containerd.pprof': bytes });
  expect(scene.evidence.warnings).toEqual([]);
});

test.each([
  [{ early: true, status: 500, body: 'cpu profiling already in use' }, /500: cpu profiling already in use/],
  [{ early: true }, /ended before the work did/],
  [{ body: '<html>' }, /header/],
])('a daemon that gives no whole profile leaves a warning, and the other counts', async (kubelet, reason) => {
  const scene = await sceneWith({ kubelet });
  await collecting('work', scene, async () => {
    if (!kubelet.early) return;
    // Both of its answers have been read.
    await vi.waitFor(() => expect(scene.sockets[0].bytesRead).toBeGreaterThan(250), { timeout: 10_000 });
    await new Promise(setImmediate);
  });
  expect(Object.keys(scene.evidence.files)).toEqual(['containerd.pprof']);
  expect(scene.evidence.warnings).toEqual([
    { code: 'no-kubelet-profile', message: expect.stringMatching(reason) },
  ]);
});

test('a trial that fails hangs up, since a daemon takes one profile at a time', async () => {
  const scene = await sceneWith();
  await expect(collecting('work', scene, () => Promise.reject(new Error('crash')))).rejects.toThrow('crash');
  await vi.waitFor(() => expect(scene.sockets.map(({ destroyed }) => destroyed)).toEqual([true, true]));
});

test('only a job that asks is profiled, and one that cannot be is refused', async () => {
  const kindsOf = async (job) => (await planOf(job)).experiment.collectors.map(({ kind }) => kind);
  expect(await kindsOf({ profile: true })).toContain('profile');
  expect(await kindsOf({})).not.toContain('profile');
  expect(
    await refusalOf(() => planOf({ profile: true, kubelet: { enableProfilingHandler: false } })),
  ).toContain('the kubelet of none serves no profiles');
  const kind = { name: 'kind', capabilities: { kubernetes: true, configuresKubelet: true } };
  expect(await refusalOf(() => planOf({ profile: true }, machineWith(), kind))).toContain(
    'the kind provider cannot profile',
  );
});
