import { hideSecretsInText } from './secrets.js';

/** `input`: the user can fix a file or an argument. `run`: the run failed, or the data cannot answer. */
export type ErrorCode = 'input' | 'run';

export interface ErrorDetails {
  /** What to do about it. */
  hint?: string;
  cause?: unknown;
}

export class NodebenchError extends Error {
  override readonly name = 'NodebenchError';
  readonly code: ErrorCode;
  readonly hint: string | undefined;

  constructor(code: ErrorCode, message: string, { hint, cause }: ErrorDetails = {}) {
    super(hideSecretsInText(message), { cause });
    this.code = code;
    this.hint = hint;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function hasErrno(error: unknown, code: string): boolean {
  return error instanceof Error && 'code' in error && error.code === code;
}
