import { expect, test } from 'vitest';
import { imported } from '../../support/imports.js';

const CLEAN = 'round,variant,workload,metric,value\n1,none,cg,time_s,1234.5\n1,static,cg,time_s,0.75\n';
const HEADER = 'round,variant,workload,metric,value\n';
const setOf = async (text, options) => (await imported({ 'a.csv': text }, options))[0];
const valuesOf = async (text, options) =>
  (await setOf(text, options)).trials.map(({ metrics }) => metrics.time_s);
const semicolons = CLEAN.replaceAll(',', ';').replaceAll('.', ',');

test('rows become paired trials, with defaults for what the file leaves out', async () => {
  const { run, trials } = await setOf(`${CLEAN}1,none,cg,mop_per_s,9\n`);
  expect(trials[0]).toEqual({
    round: 1,
    variant: 'none',
    scenario: 'alone',
    workload: 'cg',
    status: 'ok',
    metrics: { time_s: 1234.5, mop_per_s: 9 },
  });
  expect(run).toMatchObject({
    rounds: 1,
    variants: [{ name: 'none' }, { name: 'static' }],
    workloads: [
      {
        primary: 'time_s',
        metrics: { time_s: { unit: 's', better: 'lower' }, mop_per_s: { unit: 'mop/s' } },
      },
    ],
  });
});

test.each([
  ['a byte-order mark and CRLF', `\uFEFF${CLEAN.replaceAll('\n', '\r\n')}`],
  ['CR alone', CLEAN.replaceAll('\n', '\r')],
  ['semicolons and decimal commas', semicolons],
  ['thousands separators', semicolons.replace('1234,5', '1.234,5')],
  ['quoted thousands', CLEAN.replace('1234.5', '"1,234.5"')],
  ['tabs', CLEAN.replaceAll(',', '\t')],
  ['another header case', CLEAN.replace(HEADER, ' Round,VARIANT, Workload ,"Metric",Value\n')],
  ['blank rows', CLEAN.replaceAll('\n', '\n\n,,,,\n')],
  ['a title', `Nightly "CPU" results, week 3,,,,\n\n${CLEAN}`],
  ["Excel's separator line", `sep=;\n${semicolons}`],
  ['empty columns at both sides', CLEAN.replace(/^.+$/gm, ',$&,,')],
  [
    'rounds formatted as other numbers',
    CLEAN.replace('1,none', '1.00E+00,none').replace('1,static', '１.0,static'),
  ],
  ['a repeated header', CLEAN.replace('1,static', `${HEADER}1,static`)],
])('a file with %s gives the clean result', async (_, text) => {
  const [clean, saved] = [await setOf(CLEAN), await setOf(text)];
  expect([saved.run, saved.trials]).toEqual([clean.run, clean.trials]);
});

test('a number that reads two ways needs --decimal', async () => {
  const text = 'variant;workload;metric;value\nnone;cg;time_s;1.234\n';
  await expect(setOf(text)).rejects.toThrow('line 2: "1.234" could mean 1.234 or 1234');
  expect([await valuesOf(text, { decimal: 'point' }), await valuesOf(text, { decimal: 'comma' })]).toEqual([
    [1.234],
    [1234],
  ]);
});

test.each(['', 'NA', '#N/A', 'null'])(
  'the value %j is missing, and moves neither baseline nor primary',
  async (cell) => {
    const { run, trials } = await setOf(`${CLEAN.replace('1234.5', cell)}1,static,cg,other_s,1\n`);
    expect([trials[0].metrics, Object.keys(trials[0].missing)]).toEqual([{}, ['time_s']]);
    expect(run).toMatchObject({
      variants: [{ name: 'none' }, { name: 'static' }],
      workloads: [{ primary: 'time_s' }],
      warnings: [{ message: expect.stringContaining('line 2') }],
    });
  },
);

test('two encodings of an accent are one name, and two cases of a name draw a warning', async () => {
  const { run } = await setOf(`${HEADER}1,\u00e9,cg,t_s,1\n2,e\u0301,cg,t_s,1\n3,\u00e9,CG,t_s,1\n`);
  expect(run.variants).toHaveLength(1);
  expect(run.warnings).toMatchObject([
    { message: expect.stringContaining('line 4: the workload "CG" is kept apart') },
  ]);
});

test('better and primary may be stated once', async () => {
  const { run } = await setOf(
    'workload,metric,value,better,primary\ncg,a,1,,\ncg,b,2,Higher,TRUE\ncg,b,3,,\n',
  );
  expect(run.workloads).toMatchObject([
    { primary: 'b', metrics: { a: { better: 'lower' }, b: { better: 'higher' } } },
  ]);
});

test('a run column makes a result set per value, in order of appearance', async () => {
  const sets = await imported({ 'a.csv': 'run,workload,metric,value\nz,cg,t,1\n../a,cg,t,2\nz,cg,t,3\n' });
  expect(
    sets.map(({ directory, run, trials }) => [directory.slice(-12), run.ci.build, trials.length]),
  ).toEqual([
    ['out/run-0001', 'z', 2],
    ['out/run-0002', '../a', 1],
  ]);
});

test.each([
  [`${CLEAN}2,none,cg,time_s,0,75\n`, 'line 4: 6 cells, but the header has 5'],
  [`Title\n\n${CLEAN}\n2,none,cg,time_s,3 s\n`, 'line 7: the value "3 s" is not a number'],
  [`${CLEAN}2,none,cg,time_s,1e999\n`, 'is not a number'],
  [`${CLEAN}2,none,cg,time_s,"0,5"\n`, 'has a decimal comma, but "1234.5" on line 2'],
  [`${CLEAN}1,none,cg,time_s,2\n`, 'line 4: round 1 has a second "time_s"'],
  [`${CLEAN},none,cg,time_s,2\n`, 'line 4: the round is blank'],
  [`${CLEAN}two,none,cg,time_s,2\n`, 'not a whole number'],
  [`${CLEAN}2,"none,cg,time_s,2\n`, 'line 4: a quotation mark has no partner'],
  ['variant,workload,metric,seconds\n', 'line 1: the header has no value column'],
  ['workload,metric,value,Value\n', 'two columns are named value'],
  ['workload,metric,value,better\ncg,t,1,faster\n', 'better is "faster"'],
  ['workload,metric,value,better\ncg,t,1,lower\ncg,t,1,higher\n', 'line 3: "t" is better higher here'],
  ['workload,metric,value,primary\ncg,a,1,yes\ncg,b,1,yes\n', 'two primary metrics'],
  ['workload,metric,value,unit\ncg,t,1,s\ncg,t,900,ms\n', 'line 3: "t" is in "ms"'],
  [HEADER, 'holds no values'],
  ['', 'is empty'],
  [Buffer.from(`\uFEFF${CLEAN}`, 'utf16le'), 'not UTF-8'],
])('bad input %# is refused with its cause', async (text, message) => {
  await expect(setOf(text)).rejects.toMatchObject({
    code: 'input',
    message: expect.stringContaining(message),
  });
});

test.each([
  ['note', '1,25'],
  ['unit', '1,25'],
  ['better', '1,25'],
  ['note', '1,250.5'],
])('a value that spills into the %s column, as %s does, is refused', async (column, value) => {
  await expect(setOf(`workload,metric,value,${column}\ncg,time_s,${value}\n`)).rejects.toThrow(
    `line 2: "${value}" may be one value with a decimal comma`,
  );
});

test('digits after a whole value draw a warning where they may be right, and none with --decimal point', async () => {
  const codes = async (text, options) => (await setOf(text, options)).run.warnings.map(({ code }) => code);
  const noted = 'workload,metric,value,note\ncg,time_s,1,25\n';
  expect(await codes(noted, { decimal: 'point' })).toEqual([]);
  expect(await codes(`${noted}cg,time_s,1.5,\n`)).toEqual(['split-value']);
  expect(await codes(noted.replace('note', 'threads'))).toContain('split-value');
  expect(await codes('workload,metric,value,round\ncg,time_s,1,25\n')).toEqual([]);
});

test('NaN or a negative time costs its trial if primary, and else only itself', async () => {
  const rows = ['time_s,NaN', 'time_s,-1', 'time_s,0', 'cpu_s,1', 'cpu_s,1', 'cpu_s,-1', 'offset_ms,-2'];
  const { run, trials } = await setOf(`workload,metric,value\n${rows.map((row) => `cg,${row}\n`).join('')}`);
  expect(trials.map(({ status, metrics }) => [status, metrics])).toEqual([
    ['invalid', { cpu_s: 1, offset_ms: -2 }],
    ['invalid', { cpu_s: 1 }],
    ['ok', { time_s: 0 }],
  ]);
  expect(trials[1].reason).toBe('The imported file gives -1 for "time_s".');
  expect(run.warnings).toMatchObject([{ code: 'impossible-values' }]);
});

test('cells of several lines, CRLF and a late decimal comma hold across the blocks of a long file', async () => {
  const rows = Array.from(
    { length: 4000 },
    (_, row) => `é;time_s;1.${100 + (row % 900)};"${'a;\r\n'.repeat(19)}"\r\n`,
  );
  const text = `workload;metric;value;note\r\n${rows.join('')}é;time_s;0,5;\r\n`;
  expect(await valuesOf(text)).toEqual([...rows.map((_, row) => 1100 + (row % 900)), 0.5]);
  await expect(setOf(`${text}é;time_s;x;`)).rejects.toThrow('line 80003: the value "x"');
});

test('a metric whose name a result set cannot hold is refused, not lost', async () => {
  await expect(setOf(`${CLEAN}1,none,cg,__proto__,1\n`)).rejects.toThrow(
    'line 4: a metric cannot be named "__proto__".',
  );
});
