import { isSupportedCountry, parsePhoneNumberFromString } from 'libphonenumber-js';
import { z } from 'zod';
import type { DialPolicy } from '../../engine/tools/phone-number.js';
import { UserError } from '../user-error.js';

/**
 * A number in E.164, however it was punctuated. YAML reads an unquoted `+12025550100` as an integer, so the plus may
 * be gone. Ten digits or fewer could as well be a national number, and are not guessed at.
 */
function configuredNumber(written: string): string | undefined {
  const text = written.trim();
  const number = parsePhoneNumberFromString(/^\d{11,}$/.test(text) ? `+${text}` : text, { extract: false });
  return number?.isPossible() ? number.number : undefined;
}

const notANumber = (written: string) =>
  `"${written}" is not a phone number with its country code. Write it in quotes, like "+12025550100".`;

const phoneNumber = z.union([z.string(), z.number()]).transform((written, context) => {
  const number = configuredNumber(String(written));
  if (!number) context.addIssue(notANumber(String(written)));
  return number ?? z.NEVER;
});

/** Which flow answers which number. */
const numbers = z.record(z.string(), z.string().min(1)).transform((written, context) => {
  const flows: Record<string, string> = {};
  for (const [key, flow] of Object.entries(written)) {
    const number = configuredNumber(key);
    if (!number) context.addIssue({ code: 'custom', path: [key], message: notANumber(key) });
    else if (number in flows) context.addIssue({ code: 'custom', path: [key], message: `${number} is listed twice.` });
    else flows[number] = flow;
  }
  return flows;
});

const country = z
  .string()
  .toUpperCase()
  .refine(isSupportedCountry, {
    error: (issue) => `"${issue.input}" is not a two-letter country code, such as US or GB.`,
  });

export interface CarrierSettings {
  /** The caller id of calls and texts. Default: the first of `numbers`. */
  from?: string;
  /** Where calls and texts may go. Default: the country of `from`. */
  countries?: string[];
}

/** A carrier's section of riff.yaml: its own keys, and those that every carrier has. */
export const carrierSection = <Shape extends z.ZodRawShape>(own: Shape) =>
  z.strictObject({ ...own, from: phoneNumber.optional(), countries: z.array(country).optional() });

/** The keys of riff.yaml that concern phone numbers: `numbers`, and a section for each carrier. */
export function telephonyConfigShape<Name extends string>(
  carriers: { name: Name; settings: z.ZodType<CarrierSettings> }[],
) {
  const sections = Object.fromEntries(carriers.map(({ name, settings }) => [name, settings]));
  return { numbers: numbers.default({}), ...(sections as Record<Name, z.ZodType<CarrierSettings>>) };
}

export const limitsDialling = ({ from, countries }: CarrierSettings): boolean => Boolean(from ?? countries);

/** For `riff check` and the simulator: what the project's carrier will allow, whether or not its key is on this machine. */
export function dialPolicyOf<Name extends string>(
  carriers: { name: Name }[],
  project: { numbers: Record<string, string> } & Record<NoInfer<Name>, CarrierSettings>,
): DialPolicy {
  const section = (carriers.find(({ name }) => limitsDialling(project[name])) ?? carriers[0])?.name;
  const { from: callerId = Object.keys(project.numbers)[0], countries }: CarrierSettings = section
    ? project[section]
    : {};
  return { callerId, countries, section, hasCarrier: callerId !== undefined };
}

export function webAddressFrom(env: NodeJS.ProcessEnv, name: string): string | undefined {
  const address = env[name]?.trim().replace(/\/+$/, '');
  if (!address) return undefined;
  if (/^https?:\/\//i.test(address) && URL.canParse(address)) return address;
  throw new UserError(`${name} must be a whole web address, such as https://example.com, not "${address}".`);
}
