import { z } from 'zod';

const pathValue = z.string().min(1);

const runtimeSchema = z.strictObject({
  oci: pathValue.optional().describe('runc, crun, or the path of your own build. Default: runc.'),
  containerd: z
    // YAML reads 2.0 as the number 2.
    .union([pathValue, z.number().positive()], 'Write a version like 1.7 or 2.1.9, or a folder.')
    .transform((value) => (Number.isInteger(value) ? `${value}.0` : String(value)))
    .optional()
    .describe('A version, or a folder with its three programs, which may be in bin. Default: 1.7 or later.'),
  config: pathValue
    .optional()
    .describe("A containerd config.toml in format 2 or 3, merged over nodebench's own."),
});

/** For a variant and for the job's top. */
export const runtimeFields = { runtime: runtimeSchema.optional() };

export type RuntimeSpec = z.infer<typeof runtimeSchema>;

/** Whether the value of `oci`, `containerd` or `config` names a file or folder. */
export function isRuntimePath(key: string, value: string): boolean {
  if (key === 'oci') return value !== 'runc' && value !== 'crun';
  return key !== 'containerd' || !/^v?\d+(\.\d+(\.\d+(-[\w.]+)?)?)?$/.test(value);
}
