import { readFile, stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { digestOf } from '../../base/digest.js';
import { NodebenchError } from '../../base/errors.js';
import { formatMebibytes, MEBIBYTE } from '../../base/quantity.js';
import { mapValues } from '../../base/record.js';
import type { KubeClient } from '../../kube/client.js';
import { buildProgram, smallProgram } from '../../workload/compile.js';
import type { Workload } from '../../workload/load.js';
import { fillIn } from '../../workload/params.js';
import { prepareImage, prepareProcess, type BuildContext, type Runnable } from '../../workload/prepare.js';
import { fileConfigMap, PROGRAM_FOLDER, type PodRunnable } from '../../pods/pod-spec.js';

const JOIN = smallProgram('join', 'workloads/uploader', ['join.c']);
// The most that one ConfigMap holds.
const PIECE_BYTES = MEBIBYTE;
// Every piece is stored in the cluster's etcd, and fetched again for each pod.
const MAX_PROGRAM_BYTES = 16 * MEBIBYTE;

/** Brings workloads to nodes on which we cannot load images: a static program travels in ConfigMaps. */
export class ProgramUploader {
  readonly #client: KubeClient;
  readonly #namespace: string;
  readonly #context: BuildContext;
  readonly #sent = new Set<string>();

  constructor(client: KubeClient, namespace: string, context: BuildContext) {
    this.#client = client;
    this.#namespace = namespace;
    this.#context = context;
  }

  /** The result of a program lacks an image: any that the node has will do. */
  async prepare(workload: Workload): Promise<PodRunnable> {
    const { source } = workload;
    if (source.kind === 'image') {
      // Without a command we need the image's entry point, and so the image, here too.
      const runnable = workload.command
        ? asWritten(workload, source.reference)
        : await prepareImage(workload, this.#context);
      return { ...runnable, image: { reference: source.reference } };
    }
    if (source.kind === 'binary') await refuseOversized(source.path);
    return this.ship(await prepareProcess(workload, this.#context));
  }

  /** Takes a command whose program is a file of this machine. */
  async ship({ command: [path = '', ...args], env, digest }: Runnable): Promise<PodRunnable> {
    await refuseOversized(path);
    const joiner = await this.#send(await readFile((await buildProgram(JOIN, this.#context.compiler)).path));
    const program = await readFile(path);
    const pieces: string[] = [];
    for (let start = 0; start < program.length; start += PIECE_BYTES)
      pieces.push(await this.#send(program.subarray(start, start + PIECE_BYTES)));
    return {
      command: [`${PROGRAM_FOLDER}/${basename(path)}`, ...args],
      env,
      digest,
      shipment: { joiner, pieces },
    };
  }

  async #send(content: Buffer): Promise<string> {
    const name = `nodebench-${digestOf(content).slice(-24)}`;
    if (this.#sent.has(name)) return name;
    await this.#client.text(`/api/v1/namespaces/${this.#namespace}/configmaps`, {
      method: 'POST',
      body: fileConfigMap(name, name, content),
      signal: this.#context.signal,
    });
    this.#sent.add(name);
    return name;
  }
}

function asWritten({ command = [], args = [], env, params }: Workload, reference: string): Runnable {
  const fill = (template: string): string => fillIn(template, params);
  const invocation = { command: [...command, ...args].map(fill), env: mapValues(env, fill) };
  return { ...invocation, digest: digestOf(JSON.stringify([reference, invocation])) };
}

async function refuseOversized(path: string): Promise<void> {
  const { size } = await stat(path);
  if (size <= MAX_PROGRAM_BYTES) return;
  throw new NodebenchError(
    'input',
    `${path} is ${formatMebibytes(size)}, and a program for an existing cluster may be ${formatMebibytes(MAX_PROGRAM_BYTES)} at most.`,
    { hint: 'Push it to a registry in an image, and give the workload that `image`.' },
  );
}
