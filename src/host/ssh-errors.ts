import { NodebenchError } from '../base/errors.js';
import { PROGRAM_MISSING } from './host.js';
import { shellQuote } from './quote.js';
import type { SshAddress } from './ssh-connection.js';

/** Words ssh's reason for not connecting, and what to do about it. */
export function connectError(
  { destination, options }: SshAddress,
  exitCode: number | undefined,
  stderr: string,
): NodebenchError {
  const login = `\`${shellQuote(['ssh', ...options, destination])}\``;
  const failure = (message: string, hint: string): NodebenchError =>
    new NodebenchError('run', message, { hint });
  const said = stderr.trim().split(/\r?\n/).slice(-3).join(' ');
  if (exitCode === PROGRAM_MISSING && /ssh: (command )?not found/.test(stderr)) {
    return failure(
      `Reaching ${destination} needs ssh, which is not installed.`,
      'Install the OpenSSH client.',
    );
  }
  if (stderr.includes('REMOTE HOST IDENTIFICATION HAS CHANGED')) {
    return failure(
      `The host key of ${destination} is not the one that ssh has on record.`,
      `Someone may be intercepting the connection. Run ${login} for the details.`,
    );
  }
  if (stderr.includes('Host key verification failed')) {
    return failure(
      `The host key of ${destination} is not known yet.`,
      `Run ${login} once, and accept the key if its fingerprint is right.`,
    );
  }
  if (/Permission denied \(|Too many authentication failures/.test(stderr)) {
    return failure(
      `${destination} refused the login: ${said}`,
      'nodebench never asks for a password or passphrase. Authorise a key there, and load it with ssh-add.',
    );
  }
  return failure(`Cannot reach ${destination}: ${said}`, `Check that ${login} works.`);
}
