import { groupBy } from '../../base/group-by.js';
import { keyOf } from '../grouping.js';
import { lostCpuButNoTime, type Move } from '../set-time.js';
import { caseName } from '../wording.js';
import { BASELINES, type BaselineTest } from './baseline-tests.js';
import type { Series } from './history.js';

type Tester = (series: readonly Series[]) => BaselineTest[];

/** The primary series that cannot judge the newest run: the program runs for a set time, and its share of a CPU moved. */
export function starvedSeries(current: readonly Series[], test: Tester): Series[] {
  const values = current.filter(({ kind }) => kind === 'value');
  const groups = [...groupBy(values, (each) => keyOf(caseName(each), each.variant)).values()];
  return groups.flatMap((own) =>
    own.filter(({ primary, metric }) => primary && isStarved(metric, own, test)),
  );
}

function isStarved(primary: string, own: readonly Series[], test: Tester): boolean {
  return BASELINES.some((against) => {
    const moveOf = (metric: string): Move | undefined => {
      const bothWays = own
        .filter((each) => each.metric === metric)
        .flatMap((each): Series[] => [
          { ...each, better: 'lower' },
          { ...each, better: 'higher' },
        ]);
      const tests = test(bothWays).filter((each) => each.against === against);
      const isSignificant = tests.some(({ regression }) => regression);
      return tests[0] && { before: tests[0].baseline, after: tests[0].value, isSignificant };
    };
    return lostCpuButNoTime(primary, moveOf);
  });
}
