import { isJsonObject, type Json } from '../../json.js';
import { BUILT_IN_TOOLS, type BuiltInTool } from '../../plan/plan.js';
import { isTemplate } from '../../templates/render.js';
import { parseDuration } from '../../time/duration.js';
import { withinHours } from '../../tools/orders.js';
import type { ToolUse } from '../draft.js';
import { quote, suggest } from '../problem.js';

export const CALLERLESS_TOOLS: readonly string[] = ['callback', 'wait', 'ask_staff'];
export const isBuiltIn = (name: string): name is BuiltInTool => BUILT_IN_TOOLS.some((tool) => tool === name);

/** What a value written in the file must be. One that comes from a template is checked when the tool runs. */
interface Kind {
  fits(value: Json): boolean;
  wanted: string;
}

const matching = (pattern: RegExp, wanted: string): Kind => ({ fits: (value) => pattern.test(`${value}`), wanted });
const anything: Kind = { fits: () => true, wanted: '' };
const text: Kind = { fits: (value) => typeof value !== 'object', wanted: 'text' };
const phone = matching(/^(sips?:.+|\+?[\d ().-]{3,25})$/, 'a phone number, such as "+13125550100"');
const duration: Kind = {
  fits: (value) => parseDuration(`${value}`) !== undefined,
  wanted: 'a duration, such as 30s, 10m or 2h',
};

const INPUTS: Record<BuiltInTool, { required: string[]; keys: Record<string, Kind> }> = {
  transfer: {
    required: ['to'],
    keys: { to: phone, ring_for: duration, announce: text, accept_key: matching(/^[0-9*#]$/, 'one key') },
  },
  sms: { required: ['to', 'text'], keys: { to: phone, text } },
  callback: {
    required: ['to', 'flow'],
    keys: {
      to: phone,
      flow: { fits: (value) => typeof value === 'string', wanted: 'the path of a flow' },
      inputs: { fits: isJsonObject, wanted: 'a map of slots to values' },
      attempts: matching(/^([1-9]|1\d|20)$/, 'a whole number from 1 to 20'),
      retry_after: duration,
      ring_for: duration,
      timezone: text,
      within_hours: {
        fits: (value) => isTemplate(JSON.stringify(value)) || withinHours.safeParse(value).success,
        wanted: 'true, false, a range such as "09:00-17:00", or a map like "hours"',
      },
    },
  },
  wait: { required: [], keys: { for: duration, until: text } },
  ask_staff: {
    required: ['title'],
    keys: { title: text, details: anything, choices: { fits: Array.isArray, wanted: 'a list' } },
  },
};

export function checkBuiltInUse(tool: BuiltInTool, { spot, with: args, when }: ToolUse): void {
  const { required, keys } = INPUTS[tool];
  const given = spot.at('with');
  for (const [key, value] of Object.entries(args)) {
    const kind = Object.hasOwn(keys, key) ? keys[key] : undefined;
    if (!kind) {
      given.at(key).error('tool-input', `"${tool}" takes no ${quote(key)}. ${suggest(key, Object.keys(keys))}`);
    } else if (!(typeof value === 'string' && isTemplate(value)) && !kind.fits(value)) {
      const fix = value === null ? ' If it is "#", put it in quotes.' : '';
      given.at(key).error('tool-input', `"${key}" of "${tool}" must be ${kind.wanted}.${fix}`);
    }
  }
  for (const key of required.filter((key) => !Object.hasOwn(args, key))) {
    given.error('tool-input', `"${tool}" needs "${key}". Add it under "with".`);
  }
  if (tool === 'wait' && 'for' in args === 'until' in args) {
    given.error('tool-input', '"wait" needs one of "for" and "until" under "with".');
  }
  if (when === 'content') spot.error('unknown-tool', `"${tool}" cannot fetch content. Name one of your own tools.`);
  else if (tool === 'transfer' && when !== 'now') {
    spot.error(
      'needs-caller',
      '"transfer" needs a caller on the line, so it cannot run after the call. Use "callback".',
    );
  }
}
