import { NodebenchError } from '../base/errors.js';
import { printNote } from './output.js';

const EXIT_CODES = { SIGHUP: 129, SIGINT: 130, SIGTERM: 143 } as const;
// npm and sudo pass on a Ctrl-C that the terminal has already sent us.
const ECHO_WINDOW_MS = 1000;

/** The first signal aborts the work, which then tears down. A later one exits at once. */
export function interruptSignal(): AbortSignal {
  const controller = new AbortController();
  let firstAtMs = 0;
  for (const [name, exitCode] of Object.entries(EXIT_CODES)) {
    process.on(name, () => {
      if (controller.signal.aborted) {
        if (performance.now() - firstAtMs <= ECHO_WINDOW_MS) return;
        printNote('\nStopped at once. `nodebench cleanup` removes whatever is left.');
        process.exit(exitCode);
      }
      firstAtMs = performance.now();
      process.exitCode = exitCode;
      printNote('\nStopping and cleaning up. Interrupt again to skip that.');
      controller.abort(new NodebenchError('run', `Interrupted by ${name}.`));
    });
  }
  return controller.signal;
}
