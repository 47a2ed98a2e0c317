import { messageOf, NodebenchError } from '../base/errors.js';
import type { Reporter } from '../base/reporter.js';

/** An interrupted run ends on the interruption, so what it could not remove must be said separately. */
export async function tearDown(
  remove: () => Promise<void>,
  { signal, onWarning }: Reporter,
  code = 'teardown-failed',
): Promise<void> {
  try {
    await remove();
  } catch (error) {
    const hint = error instanceof NodebenchError && error.hint ? `\n${error.hint}` : '';
    if (signal.aborted) onWarning({ code, message: `${messageOf(error)}${hint}` });
    throw error;
  }
}
