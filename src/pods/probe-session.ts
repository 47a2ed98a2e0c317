import { Writable } from 'node:stream';
import { StringDecoder } from 'node:string_decoder';
import { deferred, type Deferred } from '../base/waiting.js';
import { parseProbeRecord, type MeasurementRecord, type PlacementRecord } from './probe-record.js';

const MAX_OUTPUT_BYTES = 8 * 2 ** 20;
const TAIL_LINES = 1000;
const MAX_RECORD_LENGTH = 2 ** 16;

/** The probe can say no more: its stream closed, or the workload flooded it. */
export class ProbeSilenced extends Error {
  readonly flooded: boolean;

  constructor(flooded: boolean) {
    super(flooded ? `it printed more than ${MAX_OUTPUT_BYTES / 2 ** 20} MiB` : 'its output stream closed');
    this.flooded = flooded;
  }
}

/** The conversation with one probe: commands go to its stdin, and its records come mixed with the workload's output. */
export class ProbeSession {
  /** Connect the probe's output to this. */
  readonly receiver = new Writable({
    write: (chunk: Buffer, _encoding, done) => {
      this.#receive(chunk);
      done();
    },
  });
  droppedBytes = 0;
  /** Its latest answer to `askPlacement`. */
  placement: PlacementRecord | undefined;
  readonly #send: (command: string) => void;
  readonly #keepsTail: boolean;
  readonly #decoder = new StringDecoder('utf8');
  readonly #lines: string[] = [];
  readonly #firstLine = deferred<void>();
  readonly #measurement = deferred<MeasurementRecord>();
  readonly #awaitedPlacements: Deferred<PlacementRecord>[] = [];
  #openLine = '';
  #bytes = 0;
  #silence: ProbeSilenced | undefined;

  /** With `keepsTail`, as for a server, output past the limit drops the oldest lines instead of ending the session. */
  constructor(send: (command: string) => void, { keepsTail = false } = {}) {
    this.#keepsTail = keepsTail;
    this.#send = send;
  }

  /** The workload's own output so far, without blank lines. */
  get output(): string {
    return [...this.#lines, this.#openLine].join('\n');
  }

  /** Settles when the workload has ended. */
  get measurement(): Promise<MeasurementRecord> {
    return this.#measurement.promise;
  }

  /** Settles when the workload has printed something. */
  get firstLine(): Promise<void> {
    return this.#firstLine.promise;
  }

  askPlacement(): Promise<PlacementRecord> {
    return this.#ask('?');
  }

  /** The placement, with the ports that are listened on. */
  askPorts(): Promise<PlacementRecord> {
    return this.#ask('p');
  }

  #ask(command: string): Promise<PlacementRecord> {
    if (this.#silence) return Promise.reject(this.#silence);
    const answer = deferred<PlacementRecord>();
    this.#awaitedPlacements.push(answer);
    this.#send(command);
    return answer.promise;
  }

  release(): void {
    this.#send('g');
  }

  /** Starts the measurement of a running command anew. */
  mark(): void {
    this.#send('m');
  }

  /** Settles `measurement` with the figures since the mark, and lets the command run on. */
  askFigures(): void {
    this.#send('f');
  }

  stop(): void {
    this.#send('s');
  }

  /** Call when the probe's stream has closed. */
  end(): void {
    this.#fallSilent(new ProbeSilenced(false));
  }

  #fallSilent(silence: ProbeSilenced): void {
    this.#silence ??= silence;
    for (const awaited of [this.#measurement, this.#firstLine, ...this.#awaitedPlacements])
      awaited.reject(this.#silence);
  }

  #receive(chunk: Buffer): void {
    this.#bytes += chunk.length;
    if (this.#bytes > MAX_OUTPUT_BYTES) {
      if (!this.#keepsTail) return this.#fallSilent(new ProbeSilenced(true));
      this.#lines.splice(0, this.#lines.length - TAIL_LINES);
      this.#openLine = this.#openLine.slice(-MAX_RECORD_LENGTH);
      this.droppedBytes += this.#bytes;
      this.#bytes = 0;
    }
    const [first = '', ...rest] = this.#decoder.write(chunk).split('\n');
    const lines = [this.#openLine + first, ...rest];
    this.#openLine = lines.pop() ?? '';
    for (const line of lines) this.#receiveLine(line);
  }

  #receiveLine(line: string): void {
    const record = parseProbeRecord(line);
    if (record?.kind === 'placement') this.#awaitedPlacements.shift()?.resolve((this.placement = record));
    else if (record) this.#measurement.resolve(record);
    else if (line !== '') {
      this.#lines.push(line);
      this.#firstLine.resolve();
    }
  }
}
