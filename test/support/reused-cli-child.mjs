// Runs the built command once for each message, so that many command lines load the modules only once.
import { pathToFileURL } from 'node:url';

const main = pathToFileURL(process.argv[2]).href;
const exit = process.exit.bind(process);
let calls = 0;
let output;

for (const name of ['stdout', 'stderr']) {
  process[name].setMaxListeners(0).write = (text, done) => {
    output[name] += text;
    done?.();
    return true;
  };
}
// The command sets a timer to end a process that lingers.
process.exit = () => undefined;
process.on('disconnect', () => exit(0));

process.on('message', async ({ args, cwd }) => {
  output = { stdout: '', stderr: '' };
  process.chdir(cwd);
  process.argv.splice(2, Infinity, ...args);
  calls++;
  await import(`${main}?call=${calls}`);
  process.send({ ...output, exitCode: process.exitCode ?? 0 });
  process.exitCode = undefined;
});
