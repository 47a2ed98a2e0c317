import { z } from 'zod';

export const sshTarget = z.strictObject({
  provider: z.literal('ssh'),
  host: z
    .string()
    .regex(/^[^\s-]\S*$/, 'Give only the destination: an alias, user@host, or ssh://user@host:port.')
    .describe('A destination as ssh takes it: an alias, user@host, or ssh://user@host:port.'),
  configFile: z.string().min(1).optional().describe("Instead of the user's own ssh configuration."),
});
