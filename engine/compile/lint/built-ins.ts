import { type Json, own, stringsIn } from '../../json.js';
import type { Plan } from '../../plan/plan.js';
import { isTemplate } from '../../templates/render.js';
import { builtIn, oneOfRule, onlyPlaceOf } from '../../tools/built-ins.js';
import type { Parameter } from '../../tools/parameters.js';
import { checkDestination, type DialPolicy, isNumberAnywhere, normalNumber } from '../../tools/phone-number.js';
import type { Draft, ToolUse } from '../draft.js';
import { quote, suggest } from '../problem.js';
import type { Spot } from '../source/spot.js';

/** Checks each use of a built-in tool as running it would. A value from a template is checked only when it runs. */
export function checkBuiltIns({ plan, toolUses }: Draft, policy: DialPolicy | undefined): void {
  for (const use of toolUses) checkUse(use, plan, policy);
}

function checkUse({ spot, tool, with: args, when }: ToolUse, plan: Plan, policy: DialPolicy | undefined): void {
  const { parameters, oneOf } = builtIn(tool) ?? {};
  if (!parameters) return;
  const given = spot.at('with');
  for (const [key, value] of Object.entries(args)) {
    const at = given.at(key);
    const parameter = own(parameters, key);
    if (!parameter)
      at.error('tool-input', `"${tool}" takes no ${quote(key)}. ${suggest(key, Object.keys(parameters))}`);
    if (!parameter || isUnknown(value, parameter)) continue;
    const read = value === null ? undefined : parameter.read(value, { ...plan, now: 0, readNumber: normalNumber });
    if (read === undefined && (value !== null || parameter.default?.value !== null)) {
      const fix = value === null ? ' If it is "#", put it in quotes.' : '';
      at.error('tool-input', `"${key}" of "${tool}" must be ${parameter.wanted}.${fix}`);
    } else if (parameter.is === 'destination') checkNumber(String(read), at, tool, plan, policy);
  }
  for (const [key, parameter] of Object.entries(parameters)) {
    if (!parameter.default && !Object.hasOwn(args, key))
      given.error('tool-input', `"${tool}" needs "${key}". Add it under "with".`);
  }
  if (oneOf && oneOf.filter((key) => key in args).length !== 1)
    given.error('tool-input', `"${tool}" ${oneOfRule(oneOf)} under "with".`);
  if (when === 'content') spot.error('unknown-tool', `"${tool}" cannot fetch content. Name one of your own tools.`);
  else if (when !== 'now' && onlyPlaceOf(tool) === 'call') {
    const cause = `"${tool}" needs a caller on the line, so it cannot run after the call.`;
    spot.error('needs-caller', `${cause} Use "callback".`);
  }
}

const isUnknown = (value: Json, { hasParts }: Parameter): boolean =>
  (hasParts || typeof value === 'string') && stringsIn(value).some(isTemplate);

/** What no project could dial is an error. What only this project's riff.yaml refuses is a warning. */
function checkNumber(to: string, spot: Spot, tool: string, { language }: Plan, policy: DialPolicy | undefined): void {
  const checked = policy && checkDestination(policy, to);
  if (checked?.allowed) return;
  if (!(policy ? normalNumber(to, language) : isNumberAnywhere(to))) {
    const fix =
      'Write it with its country code, such as "+13125550100". SIP addresses and extensions cannot be dialled.';
    spot.error(
      'tool-input',
      `"${spot.path.at(-1)}" of "${tool}" must be a phone number, and ${quote(to)} is not. ${fix}`,
    );
  } else if (checked) spot.warn('dial-policy', `"${tool}" will fail for ${quote(to)}. ${checked.reason}`);
}
