import { z } from 'zod';

export const sshTarget = z.strictObject({
  provider: z.literal('ssh'),
  host: z.string().min(1).describe('A destination as ssh takes it: an alias, or user@host.'),
  configFile: z.string().optional().describe("Instead of the user's own ssh configuration."),
});
