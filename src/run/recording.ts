import { basename } from 'node:path';
import type { Warning } from '../base/warning.js';
import type { KubeletSettings } from '../job/kubelet-settings.js';
import type { ResultSet, Run, Trial } from '../result/format.js';
import { readResultSet } from '../result/reader.js';
import { appendTrial, keepSuperseded, writeLog, writeRun, writeTrials } from '../result/writer.js';
import { removeArtefacts } from './artefacts.js';
import type { Observer } from './events.js';
import type { TrialOutcome } from './trial.js';

/** A result set while it is being written. */
export class Recording {
  run: Run;
  /** Rounds that an earlier attempt finished. */
  readonly finishedRounds: ReadonlySet<number>;
  /** The trials of those rounds. */
  readonly keptTrials: number;
  readonly #directory: string;
  readonly #observer: Observer;
  readonly #begunLogs = new Set<string>();
  #lastWrite = Promise.resolve();

  /** Replaces whatever the folder holds with this run and these trials. */
  static async start(
    directory: string,
    run: Run,
    observer: Observer,
    trials: readonly Trial[] = [],
  ): Promise<Recording> {
    await removeArtefacts(directory);
    await writeTrials(directory, trials);
    await writeRun(directory, run);
    return new Recording(directory, run, observer, trials);
  }

  private constructor(directory: string, run: Run, observer: Observer, trials: readonly Trial[]) {
    this.#directory = directory;
    this.#observer = observer;
    this.run = run;
    this.keptTrials = trials.length;
    this.finishedRounds = new Set(trials.flatMap(({ round }) => round ?? []));
  }

  async addTrial(trial: Trial, files: TrialOutcome['files']): Promise<void> {
    const { round, variant, workload, scenario, labels, sources = {} } = trial;
    for (const [ending, content] of Object.entries(files)) {
      if (content.length === 0) continue;
      const path = await writeLog(
        this.#directory,
        `round-${round}/${variant}/${workload}.${scenario}.${ending}`,
        content,
      );
      if (ending === 'log') trial.log = path;
      if (ending === 'series.log') trial.seriesLog = path;
      if (ending.endsWith('.pprof')) (trial.profiles ??= {})[basename(ending, '.pprof')] = path;
    }
    await appendTrial(this.#directory, trial);
    const { threads = {} } = this.#fingerprintOf(variant);
    if (labels?.threads && !Object.hasOwn(threads, workload)) {
      this.#fingerprintOf(variant).threads = { ...threads, [workload]: labels.threads };
      await this.#write(this.run);
    }
    const info = this.run.workloads.find(({ name }) => name === workload);
    if (info && labels?.file_system && !info.fileSystem) {
      info.fileSystem = labels.file_system;
      await this.#write(this.run);
    }
    // Once for each source; the trials say when else it failed.
    for (const [name, { status, reason }] of Object.entries(sources)) {
      const opening = `Metric source ${name} failed`;
      if (status === 'ok' || this.run.warnings.some(({ message }) => message.startsWith(opening))) continue;
      await this.warn({ code: 'metric-source-failed', message: `${opening}: ${reason}` });
    }
  }

  /** Keeps trials that do not count, since they are measured again. */
  supersede(trials: readonly Trial[]): Promise<void> {
    return keepSuperseded(this.#directory, trials);
  }

  /** The first evidence for a feature is the one that stays. */
  async addProofs(variant: string, proofs: TrialOutcome['proofs']): Promise<void> {
    const { features = [] } = this.run.variants.find(({ name }) => name === variant)!;
    const proved = features.filter(({ name, status }) => status !== 'proved' && Object.hasOwn(proofs, name));
    for (const feature of proved)
      Object.assign(feature, { status: 'proved', evidence: proofs[feature.name] });
    if (proved.length > 0) await this.#write(this.run);
  }

  async addKubeletConfig(variant: string, config: KubeletSettings): Promise<void> {
    if (this.#fingerprintOf(variant).kubeletConfig) return;
    this.#fingerprintOf(variant).kubeletConfig = config;
    await this.#write(this.run);
  }

  /** The first part replaces what a broken attempt left. */
  async addDaemonLog(name: string, text: string): Promise<void> {
    await writeLog(this.#directory, `${name}.log`, text, this.#begunLogs.has(name) ? 'a' : 'w');
    this.#begunLogs.add(name);
  }

  async warn(warning: Warning): Promise<void> {
    this.run.warnings.push(warning);
    this.#observer.onEvent?.({ type: 'warning', warning });
    await this.#write(this.run);
  }

  read(): Promise<ResultSet> {
    return readResultSet(this.#directory);
  }

  end(ending: Pick<Run, 'status' | 'reason'>): Promise<void> {
    return this.amend({ ...ending, finishedAt: new Date().toISOString() });
  }

  /** `run` changes only once its file has. */
  async amend(changes: Partial<Run>): Promise<void> {
    const run = { ...this.run, ...changes };
    await this.#write(run);
    this.run = run;
  }

  /** One at a time, since variants that start together would share the partial file. */
  #write(run: Run): Promise<void> {
    const write = (): Promise<void> => writeRun(this.#directory, run);
    return (this.#lastWrite = this.#lastWrite.then(write, write));
  }

  #fingerprintOf(variant: string): NonNullable<Run['fingerprint']['variants']>[string] {
    return ((this.run.fingerprint.variants ??= {})[variant] ??= {});
  }
}
