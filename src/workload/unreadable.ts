import { messageOf, NodebenchError } from '../base/errors.js';

export function unreadable(path: string, cause: unknown): NodebenchError {
  return new NodebenchError('input', `Cannot read ${path}: ${messageOf(cause)}.`, { cause });
}
