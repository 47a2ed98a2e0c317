import { join } from 'node:path';
import { execaNode } from 'execa';
import { CLI } from './cli.js';

/** The built command in one process that takes line after line. For commands that start and leave nothing. */
export function reusedCli({ cli = CLI, nodeOptions = [], env = {} } = {}) {
  const child = execaNode(join(import.meta.dirname, 'reused-cli-child.mjs'), [cli], {
    nodeOptions,
    env: { GITHUB_STEP_SUMMARY: undefined, ...env },
    reject: false,
  });
  return {
    async run(line, cwd) {
      const [answer] = await Promise.all([
        child.getOneMessage(),
        child.sendMessage({ args: line.split(' '), cwd }),
      ]);
      return answer;
    },
    async close() {
      child.kill();
      await child;
    },
  };
}
