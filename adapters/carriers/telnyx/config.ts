import { isSupportedCountry, parsePhoneNumberFromString } from 'libphonenumber-js';
import { z } from 'zod';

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

/** The keys of `riff.yaml` that concern phone numbers. */
export const telephonyConfigShape = {
  /** Which flow answers which number. */
  numbers: numbers.default({}),
  telnyx: z
    .strictObject({
      /** The Call Control application that places calls. */
      connection_id: z.string({ error: 'Put the id in quotes: as a number it would lose digits.' }).optional(),
      /** The caller id of calls and texts. Default: the first of `numbers`. */
      from: phoneNumber.optional(),
      /** Where calls and texts may go. Default: the country of `from`. */
      countries: z.array(country).optional(),
    })
    .prefault({}),
};

export type TelephonyConfig = z.output<z.ZodObject<typeof telephonyConfigShape>>;

/** From `TELNYX_API_KEY`, `TELNYX_PUBLIC_KEY`, `TELNYX_BASE_URL` and `RIFF_PUBLIC_URL`. */
export interface TelephonyEnvironment {
  apiKey?: string;
  publicKey?: string;
  baseUrl?: string;
  publicUrl?: string;
}

export type TelephonySettings = TelephonyConfig & TelephonyEnvironment;
