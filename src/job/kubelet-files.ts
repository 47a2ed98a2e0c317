import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { isRecord } from '../base/record.js';
import { valueAt } from './kubelet-paths.js';
import { pathFrom } from './load.js';
import { YamlFile, type KeyPath } from './yaml-file.js';

const API_VERSION = 'kubelet.config.k8s.io/v1beta1';
const KIND = 'KubeletConfiguration';
const MAX_DROP_INS = 100;
/** Where the settings are in what /configz serves, and in OpenShift's KubeletConfig. */
const WRAPPERS = ['kubeletconfig', 'spec.kubeletConfig'];

export interface ConfigFile {
  file: YamlFile;
  /** Where the settings start in the file. */
  root: KeyPath;
  settings: Record<string, unknown>;
}

/** `key` is the place in the job that names the file. */
export function readKubeletFile(job: YamlFile, key: KeyPath, given: string): ConfigFile {
  const path = pathFrom(job, given);
  if (!statSync(path, { throwIfNoEntry: false })?.isFile())
    throw job.errorAt(key, `${path} is not a file.`, 'Paths are relative to this file.');
  return readConfig(path);
}

/** The .conf files in the order in which the kubelet merges them, and the files that it would pass over. */
export function readDropIns(
  job: YamlFile,
  key: KeyPath,
  given: string,
): { files: ConfigFile[]; skipped: string[] } {
  const folder = pathFrom(job, given);
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    throw job.errorAt(key, `${folder} is not a folder.`, 'Paths are relative to this file.');
  const paths: string[] = [];
  for (const path of walk(folder)) {
    if (paths.push(path) > MAX_DROP_INS)
      throw job.errorAt(key, `${folder} holds more than the limit of ${MAX_DROP_INS} files.`);
  }
  const isDropIn = (path: string): boolean => path.endsWith('.conf');
  if (!paths.some(isDropIn))
    throw job.errorAt(key, `${folder} holds no drop-in.`, 'The kubelet reads only files that end in .conf.');
  return { files: paths.filter(isDropIn).map(readConfig), skipped: paths.filter((path) => !isDropIn(path)) };
}

// As Go's filepath.WalkDir: by name within each folder, so 10-x.conf comes before 9-x.conf.
function* walk(folder: string): Generator<string> {
  const entries = readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
  for (const entry of entries) {
    if (entry.isDirectory()) yield* walk(join(folder, entry.name));
    else yield join(folder, entry.name);
  }
}

function readConfig(path: string): ConfigFile {
  const file = YamlFile.readSync(path);
  const { data } = file;
  const hint = `It should start with \`apiVersion: ${API_VERSION}\` and \`kind: ${KIND}\`.`;
  if (!isRecord(data)) throw file.errorAt([], `the file holds no ${KIND}.`, hint);
  const wrapper = WRAPPERS.find((each) => isRecord(valueAt(data, each)));
  const root = wrapper?.split('.') ?? [];
  const config = wrapper ? (valueAt(data, wrapper) as Record<string, unknown>) : data;
  const { apiVersion = API_VERSION, kind = KIND, ...settings } = config;
  if (kind !== KIND) {
    const isKubeconfig = kind === 'Config';
    throw file.errorAt(
      [...root, 'kind'],
      `this is ${isKubeconfig ? 'a kubeconfig' : `a ${String(kind)}`}, not a ${KIND}.`,
      "Take the file that the kubelet's --config names, often /var/lib/kubelet/config.yaml.",
    );
  }
  if (apiVersion !== API_VERSION)
    throw file.errorAt([...root, 'apiVersion'], `the kubelet does not read ${String(apiVersion)}.`, hint);
  return { file, root, settings };
}
