import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { nodebench, readTrials } from '../support/cli.js';
import { folderWith } from '../support/folder.js';
import { NONE, requireNode, TINY_WORKLOAD } from '../support/node.js';

const TOKEN = 'correct-horse-battery';
const KEY = 'staple-in-a-mounted-file';

// Prints what it was given. With an argument it then fails, so that its last line becomes the trial's reason.
const SHOW = String.raw`#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static void show(const char *path) {
  char text[64] = "";
  size_t length = fread(text, 1, sizeof text - 1, fopen(path, "r"));
  printf("%s: %zu bytes from %d: %s\n", path, length, (unsigned char)text[0], text + (text[0] == (char)255));
}
int main(int count, char **words) {
  show("/etc/app/conf");
  show("/etc/app/blob");
  show("/keys/key");
  printf("mode %s, %zu in token %s\n", getenv("MODE"), strlen(getenv("TOKEN")), getenv("TOKEN"));
  return count > 1;
}`;

const DEFINITION = {
  name: 'show',
  build: { sources: ['show.c'] },
  cpus: 1,
  configMaps: {
    files: { mountPath: '/etc/app', data: { conf: 'größe', blob: { file: 'blob' } } },
    settings: { data: { MODE: 'slow' } },
  },
  secrets: {
    keys: { mountPath: '/keys', data: { key: { file: 'key' } } },
    login: { data: { TOKEN: { env: 'MY_TOKEN' } } },
  },
};

test('objects reach the pod and no secret reaches the results, and a failed dry run costs only its target', async (context) => {
  await requireNode(context);
  const halfADevice = { 'npb-cg': { resources: { 'vendor.example/device': '0.5' } } };
  const cwd = folderWith({
    'show/workload.yaml': DEFINITION,
    'show/show.c': SHOW,
    'show/blob': Buffer.from([255, 65]),
    'show/key': KEY,
    'job.yaml': {
      rounds: 1,
      variants: [NONE],
      scenarios: ['alone'],
      workloads: [
        { path: 'show', configMaps: { settings: { data: { MODE: '$(fast)' } } } },
        { path: 'show', as: 'fails', args: ['fail'] },
        TINY_WORKLOAD,
      ],
      targets: [{ name: 'refused', overrides: { workloads: halfADevice } }, { name: 'good' }],
    },
  });
  const { exitCode, stdout, stderr } = await nodebench(['run', 'job.yaml', '--out', 'out'], {
    cwd,
    env: { MY_TOKEN: TOKEN },
  });
  expect(exitCode, stderr).toBe(3);
  expect(stderr).toMatch(
    /^refused: error: The cluster refused the pod of npb-cg in a dry run: .*must be an integer/m,
  );
  expect(existsSync(join(cwd, 'out/refused/run.json'))).toBe(false);

  const trials = Object.fromEntries(
    readTrials(join(cwd, 'out/good')).map((trial) => [trial.workload, trial]),
  );
  expect(trials.show.status, stderr).toBe('ok');
  expect(
    readFileSync(join(cwd, 'out/good', trials.show.log), 'utf8')
      .trim()
      .split('\n'),
  ).toEqual([
    '/etc/app/conf: 7 bytes from 103: größe',
    '/etc/app/blob: 2 bytes from 255: A',
    `/keys/key: ${KEY.length} bytes from 115: (hidden)`,
    `mode $(fast), ${TOKEN.length} in token (hidden)`,
  ]);
  expect(trials.fails.reason).toBe(`it exited with code 1: mode slow, ${TOKEN.length} in token (hidden)`);

  const files = readdirSync(join(cwd, 'out'), { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  const written =
    stdout + stderr + files.map((file) => readFileSync(join(file.parentPath, file.name), 'utf8')).join();
  for (const secret of [TOKEN, KEY, btoa(TOKEN), btoa(KEY)])
    expect(written.includes(secret), secret).toBe(false);
});
