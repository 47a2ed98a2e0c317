import { setTimeout as sleep } from 'node:timers/promises';
import type { z } from 'zod';
import { NodebenchError, type ErrorCode } from '../../base/errors.js';
import { PROGRAM_MISSING } from '../../host/host.js';
import { localHost } from '../../host/local.js';
import { shellQuote } from '../../host/quote.js';

// Bare-metal machines take up to 20 minutes to start or to end.
const CALL_TIMEOUT_MS = 30 * 60_000;
const RETRY_DELAYS_MS = [1000, 2000, 4000, 8000, 15_000, 30_000];
const QUOTED_LINES = 8;

/** A refusal that the user can do something about. */
interface KnownRefusal {
  pattern: RegExp;
  cause: string;
  hint: string;
  code?: ErrorCode;
}

export interface VendorTool {
  program: string;
  installHint: string;
  env: Record<string, string>;
  /** The first match explains a failure. */
  refusals: readonly KnownRefusal[];
}

class VendorError extends NodebenchError {
  /** All that the CLI printed. */
  readonly reply: string;

  constructor({ program, refusals }: VendorTool, args: readonly string[], reply: string) {
    const known = refusals.find(({ pattern }) => pattern.test(reply));
    const action = [program, ...args.slice(0, 3).filter((word) => /^[a-z][a-z0-9-]*$/.test(word))].join(' ');
    // gcloud puts warnings before its error, and the advice of our hint after it.
    const lines = reply.replace(/^.*?(?=^ERROR:)|^Please run:.*/gms, '').split('\n');
    const quoted = lines.filter((line) => line.trim()).slice(0, QUOTED_LINES);
    super(known?.code ?? 'run', [known?.cause ?? `${action} failed.`, ...quoted].join('\n  '), {
      hint: known?.hint,
    });
    this.reply = reply;
  }
}

/** A vendor's CLI, with the flags that every call gets. */
export class VendorCli {
  readonly #tool: VendorTool;
  readonly #flags: readonly string[];

  constructor(tool: VendorTool, flags: readonly string[]) {
    this.#tool = tool;
    this.#flags = flags;
  }

  /** The call as a user would type it. */
  spell(args: readonly string[]): string {
    return shellQuote([this.#tool.program, ...args, ...this.#flags]);
  }

  async text(args: readonly string[], signal?: AbortSignal): Promise<string> {
    const { program, env, installHint } = this.#tool;
    const { exitCode, stdout, stderr } = await localHost.run([program, ...args, ...this.#flags], {
      env,
      signal,
      timeoutMs: CALL_TIMEOUT_MS,
    });
    if (exitCode === 0) return stdout;
    if (exitCode === PROGRAM_MISSING)
      throw new NodebenchError('run', `${program} is not installed.`, { hint: installHint });
    throw new VendorError(this.#tool, args, stderr);
  }

  async json<T>(schema: z.ZodType<T>, args: readonly string[], signal?: AbortSignal): Promise<T> {
    const reply = await this.text(args, signal);
    try {
      return schema.parse(JSON.parse(reply));
    } catch (cause) {
      throw new NodebenchError('run', `Cannot understand the reply to ${this.spell(args.slice(0, 3))}.`, {
        hint: `Update ${this.#tool.program}. Its reply began: ${reply.slice(0, 200)}`,
        cause,
      });
    }
  }
}

/** Undefined when the vendor refuses in these words. */
export async function unlessRefused<T>(pattern: RegExp, call: Promise<T>): Promise<T | undefined> {
  try {
    return await call;
  } catch (error) {
    if (error instanceof VendorError && pattern.test(error.reply)) return undefined;
    throw error;
  }
}

/** For refusals that only mean "not yet": a vendor's API learns of its own changes with a delay. */
export async function retryWhile<T>(pattern: RegExp, call: () => Promise<T>): Promise<T> {
  for (const delayMs of RETRY_DELAYS_MS) {
    const answer = await unlessRefused(
      pattern,
      call().then((value) => ({ value })),
    );
    if (answer) return answer.value;
    await sleep(delayMs);
  }
  return call();
}
