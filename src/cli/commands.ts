import type { Command } from 'commander';
import { bisectCommand } from './bisect.js';
import { checkCommand } from './check.js';
import { cleanupCommand } from './cleanup.js';
import { compareCommand } from './compare.js';
import { doctorCommand } from './doctor.js';
import { exportCommand } from './export.js';
import { historyCommand } from './history.js';
import { importCommand } from './import.js';
import { initCommand } from './init.js';
import { planCommand } from './plan.js';
import { reportCommand } from './report.js';
import { runCommand } from './run.js';
import { upCommand } from './up.js';

const COMMANDS = [
  runCommand,
  planCommand,
  compareCommand,
  checkCommand,
  reportCommand,
  historyCommand,
  exportCommand,
  importCommand,
  bisectCommand,
  initCommand,
  doctorCommand,
  upCommand,
  cleanupCommand,
];

/** In the order of `--help`. */
export function allCommands(): Command[] {
  return COMMANDS.map((create) => create());
}
