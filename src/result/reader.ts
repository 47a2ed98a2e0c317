import { createReadStream, existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { ZodError } from 'zod';
import { hasErrno, messageOf, NodebenchError } from '../base/errors.js';
import type { Warning } from '../base/warning.js';
import { FORMAT_VERSION, RUN_FILE, runSchema, TRIALS_FILE, trialSchema } from './format.js';
import type { ResultSet, Run, Trial } from './format.js';

const REPAIR_HINT = 'Restore the file from a copy, or correct it by hand.';

/** Marks the folder of a job with `targets`, which holds a result set for each. */
export const TARGETS_FILE = 'targets.json';

export function holdsFleet(directory: string): boolean {
  return existsSync(join(directory, TARGETS_FILE));
}

export function holdsRun(directory: string): boolean {
  return existsSync(join(directory, RUN_FILE));
}

export async function readResultSet(directory: string): Promise<ResultSet> {
  const run = await readRun(directory);
  const path = join(directory, TRIALS_FILE);
  try {
    return { directory, run, ...(await readTrials(path)) };
  } catch (error) {
    if (error instanceof NodebenchError) throw error;
    if (!hasErrno(error, 'ENOENT')) throw unreadable(path, error);
    const warning = { code: 'no-trials', message: `${path} does not exist: no trial was recorded.` };
    return { directory, run, trials: [], warnings: [warning] };
  }
}

export async function readRun(directory: string): Promise<Run> {
  const path = join(directory, RUN_FILE);
  let data: unknown;
  try {
    data = JSON.parse(new TextDecoder().decode(await readFile(path)));
  } catch (cause) {
    if (!hasErrno(cause, 'ENOENT') && !hasErrno(cause, 'ENOTDIR')) throw unreadable(path, cause);
    if (holdsFleet(directory)) {
      const hint = "Name one target's folder inside it.";
      throw new NodebenchError('input', `${directory} holds the result sets of several targets.`, { hint });
    }
    throw new NodebenchError(
      'input',
      `${directory} is not a result set: it is not a folder with a ${RUN_FILE}.`,
      {
        hint: `Name the folder that holds ${RUN_FILE}. For a folder of many runs use \`nodebench history\`, and for another tool's results \`nodebench import\`.`,
        cause,
      },
    );
  }
  refuseNewerFormat(path, data);
  const parsed = runSchema.safeParse(data);
  if (parsed.success) return parsed.data;
  throw new NodebenchError('input', `${path}: ${firstIssue(parsed.error)}`, { hint: REPAIR_HINT });
}

function refuseNewerFormat(path: string, data: unknown): void {
  const version = (data as { formatVersion?: unknown } | null)?.formatVersion;
  if (typeof version !== 'number' || version <= FORMAT_VERSION) return;
  throw new NodebenchError(
    'input',
    `${path} has formatVersion ${version}, newer than the ${FORMAT_VERSION} that this nodebench reads.`,
    { hint: 'Upgrade nodebench to read it.' },
  );
}

async function readTrials(path: string): Promise<{ trials: Trial[]; warnings: Warning[] }> {
  const trials: Trial[] = [];
  let lineNumber = 0;
  let brokenLine: number | undefined;
  const input = createReadStream(path);
  try {
    for await (const line of createInterface({ input, crlfDelay: Infinity })) {
      lineNumber++;
      const text = line.trim();
      if (text === '') continue;
      // A crash can tear only the last line. Anywhere else, the file was damaged afterwards.
      if (brokenLine) throw badLine(path, brokenLine, 'the line is not JSON');
      const data = parseJson(text);
      if (data === undefined) brokenLine = lineNumber;
      else trials.push(asTrial(data, path, lineNumber));
    }
  } finally {
    input.destroy();
  }
  const message = `${path}:${brokenLine}: the last line is cut short, so that one trial is left out.`;
  return { trials, warnings: brokenLine ? [{ code: 'torn-line', message }] : [] };
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function asTrial(data: unknown, path: string, lineNumber: number): Trial {
  const { error } = trialSchema.safeParse(data);
  if (error) throw badLine(path, lineNumber, firstIssue(error));
  // JSON.parse's objects take far less memory than the schema's copies of them.
  return data as Trial;
}

function firstIssue({ issues: [issue] }: ZodError): string {
  return [issue?.path.join('.'), issue?.message].filter(Boolean).join(': ');
}

function badLine(path: string, lineNumber: number, problem: string): NodebenchError {
  return new NodebenchError('input', `${path}:${lineNumber}: ${problem}.`, {
    hint: 'Correct that line, or delete it to leave the trial out.',
  });
}

function unreadable(path: string, cause: unknown): NodebenchError {
  const hint = cause instanceof SyntaxError ? REPAIR_HINT : 'Check that it is a file that you may read.';
  return new NodebenchError('input', `Cannot read ${path}: ${messageOf(cause)}`, { hint, cause });
}
