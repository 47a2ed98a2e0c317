import { execaSync } from 'execa';
import { packagePath } from '../../src/base/package.js';

export const PRINT_PEAK =
  'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))';

/** Wall time and peak memory of one command of the built CLI. */
export function measureCommand(...args: string[]) {
  const main = packagePath('dist/cli/main.js');
  const { durationMs, stderr } = execaSync(process.execPath, ['--import', PRINT_PEAK, main, ...args], {
    stdout: 'ignore',
  });
  return { seconds: durationMs / 1000, megabytes: (Number(stderr.split('\n').at(-1)) * 1024) / 1e6 };
}
