import type { Warning } from '../../base/warning.js';
import type { MetricInfo } from '../format.js';
import { restate } from './describe-metrics.js';
import { cleanCell, type Column } from './csv-table.js';
import { badFile, getOrAdd, quoted, type Series, type TrialGroup } from './measurement.js';

const DIRECTIONS = new Map<string, MetricInfo['better']>([
  ['lower', 'lower'],
  ['higher', 'higher'],
]);
const BOOLEANS = new Map([
  ...['true', 'yes', 'y', '1'].map((word) => [word, true] as const),
  ...['false', 'no', 'n', '0'].map((word) => [word, false] as const),
]);
const NAMING = ['run', 'variant', 'scenario', 'workload', 'metric'] as const;
const DESCRIBING = [...NAMING, 'unit', 'better', 'primary'] as const;

type Names = Partial<Record<(typeof DESCRIBING)[number], string>>;

/** Where the values of all rows that differ only in round and value go. */
export interface Destination {
  metric: string;
  group: TrialGroup;
  series: Series;
  trialOfRound: Map<number, number>;
  /** The naming columns that these rows leave blank. */
  blanks: Column[];
}

interface Cell {
  id: number;
  raw: string;
  clean: string | undefined;
}

interface Entry {
  paired: boolean;
  cells: string[];
  destination: Destination;
  next?: Entry;
}

/** Names come again on every row, so each combination is cleaned, checked and held in memory once. */
export class SeriesIndex {
  readonly #path: string;
  readonly #columns: (typeof DESCRIBING)[number][];
  readonly #positions: number[];
  readonly #entries = new Map<string, Entry>();
  #last: Entry | undefined;
  readonly #groups = new Map<string, Pick<Destination, 'group' | 'trialOfRound'>>();
  readonly #cells = new Map<string, Cell>();
  /** For each naming column, the line on which each name first stands. */
  readonly #firstLines = new Map<Column, Map<string, number>>();

  constructor(path: string, positions: Record<Column, number>) {
    this.#path = path;
    this.#columns = DESCRIBING.filter((column) => positions[column] >= 0);
    this.#positions = this.#columns.map((column) => positions[column]);
  }

  get groups(): TrialGroup[] {
    return [...this.#groups.values()].map(({ group }) => group);
  }

  destinationOf(cells: readonly string[], paired: boolean, line: number): Destination {
    // Rows mostly come in the same cycle, and comparing a few cells costs far less than making a key of them.
    let entry = this.#last?.next;
    if (
      entry?.paired !== paired ||
      entry.cells.some((cell, index) => cell !== cells[this.#positions[index]!])
    ) {
      const own = this.#positions.map((position) => this.#intern(cells[position] ?? ''));
      entry = getOrAdd(this.#entries, [paired, ...own.map(({ id }) => id)].join(), () => ({
        paired,
        cells: own.map(({ raw }) => raw),
        destination: this.#add(this.#namesIn(own, line), paired, line),
      }));
      if (this.#last) this.#last.next = entry;
    }
    this.#last = entry;
    return entry.destination;
  }

  /** `Static` beside `static` is likely a typo, but `Mb` beside `MB` is not, so they stay apart. */
  lookAlikeWarnings(): Warning[] {
    return [...this.#firstLines].flatMap(([column, lines]) => {
      const spellings = new Map<string, string>();
      for (const [name, line] of column === 'run' ? [] : lines) {
        const folded = name
          .normalize('NFKC')
          .toLowerCase()
          .replace(/\s|[.,;:]$/g, '');
        const other = spellings.get(folded);
        spellings.set(folded, name);
        if (!other) continue;
        const message = `${this.#path}, line ${line}: the ${column} ${quoted(name)} is kept apart from ${quoted(other)}. If they are the same, spell them alike.`;
        return { code: 'look-alike-names', message };
      }
      return [];
    });
  }

  #intern(text: string): Cell {
    const known = this.#cells.get(text);
    if (known) return known;
    // The text is a slice of its block of the file, and would keep all of that in memory.
    const raw = structuredClone(text);
    return getOrAdd(this.#cells, raw, () => ({ id: this.#cells.size, raw, clean: cleanCell(raw) }));
  }

  #namesIn(cells: readonly Cell[], line: number): Names {
    const names: Names = {};
    for (const [index, column] of this.#columns.entries()) names[column] = cells[index]!.clean;
    for (const column of NAMING) {
      const name = names[column];
      if (name)
        getOrAdd(
          getOrAdd(this.#firstLines, column, () => new Map<string, number>()),
          name,
          () => line,
        );
    }
    return names;
  }

  #add(names: Names, paired: boolean, line: number): Destination {
    const { run, variant, scenario, workload = '', metric = '' } = names;
    const { group, trialOfRound } = getOrAdd(
      this.#groups,
      [paired, run, variant, scenario, workload].join('\0'),
      () => ({
        group: {
          run,
          variant,
          scenario,
          workload,
          series: new Map<string, Series>(),
          rounds: paired ? [] : undefined,
        },
        trialOfRound: new Map<number, number>(),
      }),
    );
    const stated = {
      unit: names.unit,
      better: this.#choice(names, 'better', DIRECTIONS, 'lower or higher', line),
      primary: this.#choice(names, 'primary', BOOLEANS, 'true or false', line),
    };
    const series = getOrAdd(group.series, metric, (): Series => ({ ...stated, line, values: [] }));
    restate(this.#path, metric, series, { ...stated, line });
    return { metric, group, series, trialOfRound, blanks: NAMING.filter((column) => !names[column]) };
  }

  #choice<T>(
    names: Names,
    column: keyof Names,
    words: Map<string, T>,
    expected: string,
    line: number,
  ): T | undefined {
    const cell = names[column];
    if (cell === undefined) return undefined;
    const chosen = words.get(cell.toLowerCase());
    if (chosen !== undefined) return chosen;
    throw badFile(this.#path, line, `${column} is ${quoted(cell)}.`, `Write ${expected}, or leave it blank.`);
  }
}
