// oxlint-disable vitest/no-standalone-expect -- Tests call these methods; the rule knows only plain functions.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { loadJob } from '../../../src/job/load.js';
import { readResultSet } from '../../../src/result/reader.js';
import { planJob } from '../../../src/run/planning.js';
import { nodebench, readRun, readTrials } from '../cli.js';
import { folderWith } from '../folder.js';
import { NONE, STATIC } from '../node.js';
import { named, processIn, send, whileRunning } from '../processes.js';

export const ON_PROCESSES = { target: { provider: 'process' } };
export const GATE = { path: 'gate', cpus: 1 };

const RESULT_FILES = [
  'junit.xml',
  'logs',
  'report.html',
  'run.json',
  'summary.csv',
  'trials.csv',
  'trials.jsonl',
];

/**
 * A job whose trials end only when the test lets them, so that no test depends on how long anything takes.
 * It knows which trials have finished, over all the runs that it starts.
 */
export class GatedJob {
  #finished = [];

  constructor(keys = {}, { out = 'out', files = {}, env = {} } = {}) {
    this.cwd = folderWith({
      'job.yaml': { rounds: 2, variants: [NONE, STATIC], scenarios: ['alone'], workloads: [GATE], ...keys },
      'gate/gate.c': readFileSync(new URL('gate.c', import.meta.url)),
      'gate/workload.yaml': {
        name: 'gate',
        build: { sources: ['gate.c'] },
        memory: '32Mi',
        check: { field: 'verified' },
      },
      ...files,
    });
    this.out = resolve(this.cwd, out);
    this.env = { XDG_STATE_HOME: this.cwd, ...env };
  }

  /** In a process group of its own, as a shell starts it. */
  start(flags = [], env = {}) {
    const options = { cwd: this.cwd, env: { ...this.env, ...env }, detached: true };
    const run = nodebench(['run', 'job.yaml', '--out', this.out, ...flags], options);
    onTestFinished(() => void run.kill('SIGKILL'));
    return run;
  }

  resume(env = {}) {
    return this.start(['--resume'], env);
  }

  /** Starts two runs at once, and waits for one of them to end. */
  async race(flags = [], otherFlags = flags) {
    const runs = [this.start(flags), this.start(otherFlags)];
    const first = await Promise.race(runs.map((run, index) => run.then(() => index)));
    return { winner: runs[1 - first], loser: await runs[first] };
  }

  /** Waits until a trial is being measured. */
  measuring(run) {
    return processIn(run, named('at-the-gate'));
  }

  /** Lets this many trials end, and waits until each is stored. */
  async finishTrials(run, count) {
    for (let done = 0; done < count; done++) {
      const workload = await this.measuring(run);
      await this.noteTrial(run, () => send('SIGUSR1', workload));
    }
  }

  /** Returns the trial that is stored after `end`. */
  async noteTrial(run, end) {
    const lines = () => readFileSync(join(this.out, 'trials.jsonl'), 'utf8').split('\n').slice(0, -1);
    const { length } = lines();
    await end();
    const trial = JSON.parse(await whileRunning(run, () => lines()[length]));
    this.#finished.push(trial);
    return trial;
  }

  /** For a last line that was written whole but for its line break, which a reader takes as a trial. */
  noteUnendedLine() {
    const last = readFileSync(join(this.out, 'trials.jsonl'), 'utf8').split('\n').at(-1);
    if (/"log":"[^"]+"\}$/.test(last)) this.#finished.push(JSON.parse(last));
  }

  /** Lets every remaining trial end, and expects success. */
  async finish(run = this.resume()) {
    while (await this.measuring(run).catch(() => undefined)) await this.finishTrials(run, 1);
    const result = await run;
    expect(result.exitCode, result.stderr).toBe(0);
    await this.expectComplete();
    return result;
  }

  /** Every finished trial is stored, and no other. Returns those that count. */
  async expectNothingLost() {
    const { trials } = existsSync(join(this.out, 'run.json'))
      ? await readResultSet(this.out)
      : { trials: [] };
    const essence = (list) => new Set(list.map((trial) => JSON.stringify({ ...trial, log: undefined })));
    expect(essence([...trials, ...this.superseded()])).toEqual(essence(this.#finished));
    return trials;
  }

  /** The folder is as an undisturbed run with that seed leaves it, and each round was measured in one go. */
  async expectComplete() {
    const { status, seed } = readRun(this.out);
    const { schedule } = await planJob(await loadJob(join(this.cwd, 'job.yaml'), { seed }));
    const planned = schedule.flatMap(({ number, variants, cases }) =>
      variants.flatMap(({ name }) => cases.map(({ workload }) => [number, name, workload])),
    );
    const trials = readTrials(this.out);
    expect(status).toBe('complete');
    expect(trials.map(({ round, variant, workload }) => [round, variant, workload])).toEqual(planned);
    await this.expectNothingLost();
    expect(trials.length + this.superseded().length).toBe(this.#finished.length);
    for (const { round, startedAt } of this.superseded())
      expect(trials.filter((trial) => trial.round === round && trial.startedAt <= startedAt)).toEqual([]);
    const files = readdirSync(this.out).filter((name) => name !== 'superseded.jsonl');
    expect(files.sort()).toEqual(RESULT_FILES);
    expect(readFileSync(join(this.out, 'report.html'), 'utf8')).toMatch(/<\/html>\s*$/);
    expect(readFileSync(join(this.out, 'report.html'), 'utf8')).not.toContain('The run is incomplete');
  }

  superseded() {
    const path = join(this.out, 'superseded.jsonl');
    const lines = existsSync(path) ? readFileSync(path, 'utf8').trimEnd().split('\n') : [];
    return lines.map((line) => JSON.parse(line));
  }

  /** Starts a run that must be refused, and expects it to leave the folder as it was. */
  async expectRefusal(flags, message) {
    const contents = () =>
      readdirSync(this.out, { withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map(({ name }) => [name, readFileSync(join(this.out, name), 'utf8')]);
    const before = contents();
    const run = this.start(flags);
    await expect(this.measuring(run)).rejects.toThrow(message);
    expect(contents()).toEqual(before);
    expect((await run).exitCode).toBe(2);
  }
}
