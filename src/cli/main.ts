#!/usr/bin/env node
import { allCommands } from './commands.js';
import { exitSoon, runProgram } from './program.js';

await runProgram(allCommands(), process.argv.slice(2));
await exitSoon();
