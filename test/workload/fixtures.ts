import { join } from 'node:path';
import { loadJob } from '../../src/job/load.js';
import { draftPod } from '../../src/plan/pods.js';
import { localCompiler } from '../../src/workload/compile.js';
import { loadWorkloads } from '../../src/workload/load.js';
import { NamedImages } from '../../src/workload/named-images.js';
import { folderWith } from '../support/folder.js';

const NO_IMAGES = await NamedImages.read({ spec: {} });

export const NATIVE = process.arch === 'x64' ? 'amd64' : process.arch;

/** A folder with these files and a job whose entries, from line 3, are these. */
export function jobFolder(entries: string | string[], files = {}) {
  const lines = [entries].flat().map((entry) => `  - ${entry}\n`);
  return folderWith({ 'job.yaml': `variants: [{ name: a }]\nworkloads:\n${lines.join('')}`, ...files });
}

export async function workloadIn(folder) {
  return (await loadWorkloads(await loadJob(join(folder, 'job.yaml')))).listed[0].workload;
}

export async function load(entries, files?) {
  return workloadIn(jobFolder(entries, files));
}

/** The workload's pod and the recipe of its image, as a plan has them. */
export function drafted(workload) {
  const choices = { role: 'measured', qos: 'Guaranteed', millicores: 1000, threads: 'auto' };
  const pod = draftPod(workload, choices, { images: NO_IMAGES, capabilities: {}, version: '1.34.3' });
  return { pod, container: pod.spec.containers[0], recipe: Object.values(pod.images)[0] };
}

export async function buildContext(architecture = NATIVE) {
  return {
    architecture,
    compiler: await localCompiler(),
    signal: new AbortController().signal,
    onProgress() {},
  };
}
