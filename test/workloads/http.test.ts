import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { portOf } from '../support/loopback.js';
import { builtBinary } from '../support/workloads.js';
import { BUILD_TIMEOUT_MS, definitionOf, run } from './programs.js';

let serverProgram, loadProgram;

beforeAll(async () => {
  [serverProgram, loadProgram] = await Promise.all(['http-server', 'http-load'].map(builtBinary));
}, BUILD_TIMEOUT_MS);

async function startServer({ work = 1000, threads = 2 } = {}) {
  const env = { OMP_NUM_THREADS: String(threads) };
  const server = execa(serverProgram, ['--port', '0', '--work', String(work)], { env, reject: false });
  onTestFinished(() => void server.kill('SIGKILL'));
  const [line] = await once(server.stderr, 'data');
  return { pid: server.pid, port: Number(/port (\d+)/.exec(line)[1]) };
}

const loadArgs = (port, ...more) => ['--server', '127.0.0.1', '--port', port, '--duration', 0.1, ...more];

/** Passes bytes on, and calls `onTimed` at the first request that the load times. For one connection. */
function relayTo(port, { onTimed = () => {}, change = (text) => text }) {
  return portOf(
    createServer({ noDelay: true }, (load) => {
      const server = connect({ port, host: '127.0.0.1', noDelay: true }).setEncoding('latin1');
      let chunks = 0;
      load.on('data', () => ++chunks === 2 && onTimed()).pipe(server);
      server.on('data', (text) => load.write(change(text))).on('close', () => load.destroy());
      for (const socket of [load, server]) socket.on('error', () => {});
    }),
  );
}

async function stall(pid, ms) {
  process.kill(pid, 'SIGSTOP');
  await sleep(ms);
  process.kill(pid, 'SIGCONT');
}

test.each([1, 3])('a server with %i threads answers a load, which prints every metric', async (threads) => {
  const { pid, port } = await startServer({ threads });
  expect(readdirSync(`/proc/${pid}/task`)).toHaveLength(threads);
  const { lines, result } = await run(loadProgram, loadArgs(port, '--server', '127.0.0.2'));
  expect(lines).toMatchObject([{ verified: true, requests: 100 }]);
  for (const metric of Object.keys(definitionOf('http-load').metrics))
    expect(result[metric]).toBeGreaterThan(0);
  expect(result.p99_ms).toBeGreaterThan(Math.max(result.p50_ms, result.send_lag_p99_ms));
  expect(result.requests_per_s).toBeLessThan(1000);
});

test('any HTTP client gets the end of the walk, or 404', async () => {
  const { port } = await startServer({ work: 2 });
  const end = (25173 * (25173 * 7 + 13849) + 13849) % 65536;
  expect(await (await fetch(`http://127.0.0.1:${port}/work/7`)).text()).toBe(`2 ${end}\n`);
  expect((await fetch(`http://127.0.0.1:${port}/`)).status).toBe(404);
});

// The stalls give lower bounds, which a busy machine cannot break.
test('a stalled server counts against every request that fell due meanwhile', async () => {
  const { pid, port } = await startServer();
  const relay = await relayTo(port, { onTimed: () => void stall(pid, 400) });
  const { result } = await run(loadProgram, loadArgs(relay, '--connections', 1));
  expect(result.p99_ms).toBeGreaterThan(350);
  expect(result.p50_ms).toBeGreaterThan(290);
  expect(result.requests_per_s).toBeLessThan(260);
  expect(result.send_lag_p99_ms).toBeLessThan(result.p99_ms);
});

test('a stalled load reports its own lag', async () => {
  const relay = await relayTo((await startServer()).port, { onTimed: () => void stall(load.pid, 300) });
  const load = execa(loadProgram, loadArgs(relay, '--connections', 1, '--duration', 0.5).map(String));
  expect(JSON.parse((await load).stdout).send_lag_p99_ms).toBeGreaterThan(250);
});

test('a burst larger than the sockets hold is answered whole', async () => {
  const { port } = await startServer({ work: 1 });
  const args = loadArgs(
    port,
    '--rate',
    1_000_000,
    '--duration',
    0.15,
    '--burst',
    150_000,
    '--connections',
    1,
  );
  expect((await run(loadProgram, args)).result).toMatchObject({ verified: true, requests: 150_000 });
});

test('a server that claims more work than it did fails the run', async () => {
  const { port } = await startServer();
  const relay = await relayTo(port, { change: (text) => text.replace('\n1000 ', '\n2000 ') });
  expect(await run(loadProgram, loadArgs(relay, '--connections', 1))).toMatchObject({
    exitCode: 1,
    result: { verified: false, reason: 'The server gave a wrong answer.' },
  });
});

test('a server that dies, or is not there, fails the run', async () => {
  const { pid, port } = await startServer();
  const relay = await relayTo(port, { onTimed: () => process.kill(pid, 'SIGKILL') });
  expect((await run(loadProgram, loadArgs(relay, '--connections', 1, '--duration', 5))).result).toEqual({
    verified: false,
    reason: 'The server closed a connection.',
  });
  expect((await run(loadProgram, loadArgs(port))).result.reason).toContain('Connection refused');
});

test.each([
  [['--server', '{{server}}'], 'Use the IP address of an http-server'],
  [['--rate', 1_000_000, '--duration', 2], 'Keep it from 1 to 1000000'],
])('%j is refused', async (args, message) => {
  expect(await run(loadProgram, args)).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining(message),
  });
});
