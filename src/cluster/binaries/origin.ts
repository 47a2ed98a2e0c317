import { localHost } from '../../host/local.js';
import { findMissingTools } from '../preflight.js';
import { runsHere, type BinaryOptions } from './binary.js';
import type { Component } from './components.js';
import { CONDA_TOOLS } from './conda.js';
import { mirrorOf } from './http.js';
import { findCached } from './obtain.js';
import { ownKubernetesCandidates, ownPrograms } from './own.js';

/** Where a run would get a component. It fetches and runs none of it, so no source is known to have it. */
export async function describeOrigin(component: Component, options: BinaryOptions): Promise<string> {
  const { name, accepts, condaPackage, debianPackage, release } = component;
  const { architecture } = options;
  if (name.startsWith('kube')) {
    const [candidate] = await ownKubernetesCandidates(name, accepts, options);
    if (candidate) return `from ${candidate}, if that is ${accepts}`;
  } else {
    const [own] = await ownPrograms(component, options);
    if (own) return `from ${own}${component.isChosen ? `, if that is ${accepts}` : ''}`;
  }
  const [stored] = (await findCached(component, options)) ?? [];
  if (stored) return `${stored.version}, in the cache`;
  const mirror = mirrorOf(options);
  const sources = [
    runsHere(architecture) && condaPackage && (await hasAny(CONDA_TOOLS)) && 'conda-forge',
    runsHere(architecture) && debianPackage && (await hasAny(['apt-get'])) && 'apt',
    release && (mirror ? `the mirror at ${mirror.host}` : release(architecture).address.split('/')[0]),
  ].filter(Boolean);
  if (sources.length === 0) return `${accepts}, which nothing here can fetch`;
  return `${accepts}, to be fetched from ${sources.join(', else ')}`;
}

async function hasAny(tools: readonly string[]): Promise<boolean> {
  return (await findMissingTools(localHost, [...tools])).length < tools.length;
}
