import { isRecord } from '../base/record.js';
import { suggest } from '../base/suggestion.js';

export interface ShapeProblem {
  path: (string | number)[];
  message: string;
  hint?: string;
}

interface Model {
  getAttributeTypeMap(): { baseName: string; type: string }[];
}

/** The client's models call a quantity text, and Kubernetes also takes a number. */
const QUANTITY_MAPS = ['requests', 'limits', 'overhead'];
const QUANTITIES = ['sizeLimit', 'divisor'];
const SCALARS: Record<string, [accepted: string[], name: string]> = {
  string: [['string'], 'text; put it in quotes'],
  number: [['number'], 'a number'],
  boolean: [['boolean'], 'true or false'],
  IntOrString: [['string', 'number'], 'a number or text'],
};

/**
 * The first unknown field or wrong type, by the client library's model of a type such as V1PodSpec. It never
 * quotes a value. A null passes, as it does in Kubernetes.
 */
export async function shapeProblem(
  type: string,
  value: unknown,
  path: ShapeProblem['path'] = [],
): Promise<ShapeProblem | undefined> {
  if (value === null || type === 'any' || type === 'Date') return undefined;
  const field = String(path.findLast((key) => typeof key === 'string') ?? 'it');
  const mustBe = (what: string): ShapeProblem => ({ path, message: `${field} must be ${what}.` });
  if (Object.hasOwn(SCALARS, type)) {
    const [accepted, name] = SCALARS[QUANTITIES.includes(field) ? 'IntOrString' : type]!;
    return accepted.includes(typeof value) ? undefined : mustBe(name);
  }
  const itemType = /^Array<(.+)>$/.exec(type)?.[1];
  if (itemType ? !Array.isArray(value) : !isRecord(value)) return mustBe(itemType ? 'a list' : 'a mapping');
  const entryType =
    itemType ?? (QUANTITY_MAPS.includes(field) ? 'IntOrString' : /^\{.*: (.+); \}$/.exec(type)?.[1]);
  const fields = entryType ? undefined : await fieldsOf(type);
  for (const [key, inner] of Object.entries(value as object) as [string, unknown][]) {
    const innerType = entryType ?? fields!.get(key);
    const problem = innerType
      ? await shapeProblem(innerType, inner, [...path, itemType ? Number(key) : key])
      : {
          path: [...path, key],
          message: `${type.replace(/^V1/, '')} has no field ${key}.`,
          hint: suggest(key, [...fields!.keys()]),
        };
    if (problem) return problem;
  }
  return undefined;
}

/** One small module each, where the library's index would take a second to load. */
async function fieldsOf(type: string): Promise<Map<string, string>> {
  const models = (await import(`@kubernetes/client-node/dist/gen/models/${type}.js`)) as Record<
    string,
    Model
  >;
  return new Map(
    models[type]!.getAttributeTypeMap().map(({ baseName, type: fieldType }) => [baseName, fieldType]),
  );
}
