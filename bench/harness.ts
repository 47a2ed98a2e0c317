// What the harness itself costs, each figure beside its baseline in the same run: npm run bench [-- --json]
import { median } from 'simple-statistics';
import { measureBareNode } from './harness/bare-node.js';
import { measureFootprint, measureProbeEffect } from './harness/footprint.js';
import { measureStart, measureSwitches } from './harness/node-start.js';
import { measureTrialOverhead } from './harness/trial-overhead.js';

const TURNS = 5;
const TRIALS_PER_TURN = 8;
const NODE_STARTS = 3;
const PROBE_PAIRS = 150;

const overhead = await measureTrialOverhead(TURNS, TRIALS_PER_TURN);
const bare: { start: number; restart: number }[] = [];
const starts: number[] = [];
for (let turn = 0; turn < NODE_STARTS; turn++) {
  bare.push(await measureBareNode());
  starts.push(await measureStart());
}
const seconds = {
  trial: median(overhead.ours),
  kubectlLoop: median(overhead.baseline),
  daemonCpuAfterTeardown: median(overhead.leftOver),
  start: median(starts),
  bareStart: median(bare.map(({ start }) => start)),
  switch: median(await measureSwitches(NODE_STARTS)),
  bareRestart: median(bare.map(({ restart }) => restart)),
};
const figures = {
  trialOverheadRatio: seconds.trial / seconds.kubectlLoop,
  startRatio: seconds.start / seconds.bareStart,
  switchRatio: seconds.switch / seconds.bareRestart,
  ...(await measureFootprint()),
  probeEffectUpperBound: await measureProbeEffect(PROBE_PAIRS),
};

if (process.argv.includes('--json')) console.log(JSON.stringify({ ...figures, seconds }, null, 2));
else for (const table of [figures, seconds]) console.table(table);
