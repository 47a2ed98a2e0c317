import { suggest } from '../base/suggestion.js';
import type { OutputRules } from '../job/output-rules.js';
import type { KeyPath, YamlFile } from '../job/yaml-file.js';
import { STANDARD_METRICS } from '../result/standard-metrics.js';
import type { Workload } from './workload.js';

interface Listing {
  fields: Partial<Pick<OutputRules, 'metrics'>> & {
    primary?: string | undefined;
    duration?: string | undefined;
  };
  file: YamlFile;
  path: KeyPath;
}

/** The metric that gates, of those that a definition and a job's entry list. With a load, its metrics come first. */
export function primaryOf(listings: readonly Listing[], load: Workload | undefined): string {
  const ofLoad = Object.keys(load?.definition.metrics ?? {});
  const own = listings.flatMap(({ fields, file, path }) =>
    Object.keys(fields.metrics ?? {}).map((name) => {
      const owner = Object.hasOwn(STANDARD_METRICS, name)
        ? 'nodebench measures'
        : ofLoad.includes(name) && 'its load has';
      if (owner)
        throw file.errorAt(
          [...path, 'metrics', name],
          `${owner} a metric of this name itself: ${name}.`,
          'Choose another.',
        );
      return name;
    }),
  );
  const known = [...ofLoad, ...own, ...Object.keys(STANDARD_METRICS)];
  const { fields, file, path } = listings.findLast((listing) => listing.fields.primary) ?? listings[0]!;
  if (fields.primary && !known.includes(fields.primary))
    throw file.errorAt(
      [...path, 'primary'],
      `there is no metric ${fields.primary}.`,
      suggest(fields.primary, known),
    );
  // The time of a program that is stopped by the clock says nothing.
  const isTimed = listings.some((listing) => listing.fields.duration);
  const loadsChoice = ofLoad.length === 0 && load?.primary === 'wall_s' ? undefined : load?.primary;
  const chosen = fields.primary ?? loadsChoice ?? own[0];
  if (chosen || !load) return chosen ?? (isTimed ? 'cpu_s' : 'wall_s');
  const entry = listings.at(-1)!;
  throw entry.file.errorAt(
    [...entry.path, 'load'],
    'only the run time of this load could be compared, and a load that runs for a set time always takes the same.',
    'Give it `metrics`, such as its requests a second. If it sends a set number of requests, put `primary: wall_s` beside `load`.',
  );
}
