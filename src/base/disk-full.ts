import { constants } from 'node:os';

// A compiler or a package manager can tell us only in words.
const WORDS = /no space left on device|disk quota exceeded/i;

/** Whether this error, or one behind it, comes from a full disk or an exhausted quota. */
export function isDiskFull(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  // By number, since Node.js has no name for it.
  const isOverQuota = 'errno' in error && error.errno === -constants.errno.EDQUOT;
  return isOverQuota || WORDS.test(error.message) || isDiskFull(error.cause);
}
