import { z } from 'zod';
import type { Json } from '../../json.js';
import { printAsPython } from '../../python/values.js';
import { parseYaml } from '../source/parse.js';
import { read } from '../source/read.js';
import { Spot } from '../source/spot.js';

export const looksSecret = (name: string): boolean =>
  /token|secret|passw|credential|authorization|bearer|jwt|(^|[\W_]|api)key$/i.test(name);

export const envTexts = (written: Map<string, Json | undefined> | undefined): Map<string, string> =>
  new Map([...(written ?? [])].map(([name, value]) => [name, printAsPython(value ?? null)]));

/** The `env` of a Playbook's text. Tools read it from the file, since a plan is stored in every call's history. */
export function envOfPlaybook(text: string): Map<string, string> {
  const env = parseYaml(text, new Spot([], ''))?.at('env');
  return envTexts(env && read(z.record(z.string(), z.unknown()), env));
}
