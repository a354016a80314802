import { canonicalJson, isJsonObject, type Json, mapStrings } from '../../engine/json.js';
import { evaluate, renderValue, type Scope, TemplateError } from '../../engine/templates/render.js';
import type { ScenarioStep } from './file.js';

export interface Check {
  subject: string;
  kind: 'exact' | 'contains' | 'excludes';
  expected: Json;
  actual: Json;
  passed: boolean;
}

const listOf = (value: Json): Json[] => (Array.isArray(value) ? value : [value]);
const isSame = (actual: Json, expected: Json): boolean => canonicalJson(actual) === canonicalJson(expected);

/** Text holds its parts, in any letter case; a map holds some of its entries; a list holds what one of its items does. */
function holds(actual: Json, part: Json): boolean {
  if (Array.isArray(actual)) return listOf(part).every((wanted) => actual.some((item) => holds(item, wanted)));
  if (isJsonObject(actual)) {
    if (!isJsonObject(part)) return holds(Object.values(actual), part);
    return Object.entries(part).every(([key, wanted]) => holds(actual[key] ?? null, wanted));
  }
  const isText = typeof actual === 'string' && (typeof part === 'string' || typeof part === 'number');
  return isText ? actual.toLowerCase().includes(String(part).toLowerCase()) : isSame(actual, part);
}

function passes(subject: string, kind: Check['kind'], actual: Json, expected: Json): boolean {
  // Speech is cut into sentences, which an assertion should not have to know. A state's name is matched whole.
  const speech = subject === 'spoken' ? listOf(actual).join(' ') : actual;
  if (kind === 'exact') return isSame(typeof expected === 'string' ? speech : actual, expected);
  const found = (part: Json) => (subject === 'path' ? listOf(actual).includes(part) : holds(speech, part));
  // Nothing there at all is more likely a misspelt subject than a pass.
  return kind === 'contains' ? listOf(expected).every(found) : actual !== null && !listOf(expected).some(found);
}

export function runChecks({ expect }: ScenarioStep, scope: Scope): Check[] {
  return Object.entries(expect).flatMap(([subject, assertion]) =>
    (['exact', 'contains', 'excludes'] as const).flatMap((kind): Check[] => {
      const written = assertion[kind];
      if (written === undefined) return [];
      try {
        const expected = mapStrings(written, (template) => renderValue(template, scope));
        const actual = evaluate(subject, scope);
        return [{ subject, kind, expected, actual, passed: passes(subject, kind, actual, expected) }];
      } catch (error) {
        if (!(error instanceof TemplateError)) throw error;
        return [{ subject, kind, expected: written, actual: error.message, passed: false }];
      }
    }),
  );
}
