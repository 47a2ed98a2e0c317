import { PROGRAM_MISSING, type Host } from './host.js';

export const SUDO = ['sudo', '--non-interactive'];
export const NEEDS_PASSWORD = 'needs a password';

/** Why sudo does not make this user root unasked, as a phrase to follow "sudo". Undefined when it does. */
export async function obstacleToSudo(host: Pick<Host, 'run'>): Promise<string | undefined> {
  const { exitCode, stderr } = await host.run([...SUDO, 'true'], { env: { LC_ALL: 'C' } });
  if (exitCode === 0) return undefined;
  if (exitCode === PROGRAM_MISSING) return 'is not installed';
  // In the words of sudo, and of sudo-rs.
  return /(password|authentication) is required/.test(stderr) ? NEEDS_PASSWORD : `refuses: ${stderr}`;
}
