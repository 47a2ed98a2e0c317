import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { packagePath } from '../../src/base/package.js';

export const CLI = packagePath('dist/cli/main.js');

/** The built command, as a user runs it. Await it for the result, or keep it to send signals. */
export function nodebench(args, options = {}) {
  return execa(process.execPath, [CLI, ...args], { reject: false, ...options });
}

export function readRun(directory) {
  return JSON.parse(readFileSync(join(directory, 'run.json'), 'utf8'));
}

export function readTrials(directory) {
  const lines = readFileSync(join(directory, 'trials.jsonl'), 'utf8').split('\n');
  return lines.filter(Boolean).map((line) => JSON.parse(line));
}

/** Resolves once the stream has printed a match, and rejects with its text if it ends first. */
export function printed(stream, pattern) {
  return new Promise((resolve, reject) => {
    let text = '';
    stream.on('data', (chunk) => {
      text += chunk;
      if (pattern.test(text)) resolve(text);
    });
    stream.on('end', () => reject(new Error(`never printed ${pattern}:\n${text}`)));
  });
}
