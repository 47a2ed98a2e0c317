import { packagePath } from '../../src/base/package.js';
import { YamlFile } from '../../src/job/yaml-file.js';
import { buildProgram, localCompiler } from '../../src/workload/compile.js';
import { definitionSchema } from '../../src/workload/definition.js';

/** A built-in workload's program, compiled as a run compiles it. */
export async function builtBinary(name: string): Promise<string> {
  const folder = packagePath(`workloads/${name}`);
  const { build } = (await YamlFile.read(`${folder}/workload.yaml`)).parse(definitionSchema);
  return (await buildProgram({ name, folder, recipe: build! }, await localCompiler())).path;
}
