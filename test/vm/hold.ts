// Boots the test guest, prints its SSH config file and destination, and holds it until signalled.
// Run it with `node --import tsx`, and name that file in NODEBENCH_TEST_GUEST to keep one guest across test runs.
import { once } from 'node:events';
import { startGuest } from './guest.js';

const interrupt = new AbortController();
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => interrupt.abort());
const interrupted = once(interrupt.signal, 'abort');

try {
  const guest = await startGuest(interrupt.signal);
  console.log(`sshConfigFile=${guest.sshConfigFile}\ndestination=${guest.destination}`);
  await interrupted;
  await guest.stop();
} catch (error) {
  if (!interrupt.signal.aborted) throw error;
}
