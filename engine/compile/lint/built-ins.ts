import { isJsonObject, type Json, own, stringsIn } from '../../json.js';
import type { Plan, SlotType } from '../../plan/plan.js';
import { isTemplate } from '../../templates/render.js';
import { parseDuration } from '../../time/duration.js';
import { builtIn, deadlineMsOf, oneOfRule, onlyPlaceOf } from '../../tools/built-ins.js';
import { type Parameter, readDateTime } from '../../tools/parameters.js';
import { checkDestination, type DialPolicy, isNumberAnywhere, normalNumber } from '../../tools/phone-number.js';
import type { Draft, ToolUse } from '../draft.js';
import { quote, suggest } from '../problem.js';
import type { Spot } from '../source/spot.js';

/** Checks each use of a built-in tool as running it would. A value from a template is checked only when it runs. */
export function checkBuiltIns({ plan, toolUses }: Draft, flows: Plan['flows'], policy: DialPolicy | undefined): void {
  for (const use of toolUses) {
    checkUse(use, plan, policy);
    if (use.tool === 'wait') checkWait(use);
    if (builtIn(use.tool)?.startsFlow) checkInputs(use, own(flows, String(use.with.flow)));
  }
}

function checkWait(use: ToolUse): void {
  const length = String(use.with.for);
  if ((parseDuration(length) ?? 0) <= deadlineMsOf(use, false)) return;
  const cause = `A wait of ${length} would end after its deadline, and so fail.`;
  use.spot.at('with').at('for').error('tool-input', `${cause} Shorten it, or give it a longer "deadline".`);
}

const isDateTime = (text: string) => readDateTime(text, 'UTC') !== undefined;
const isNumber = (text: string) => Number.isFinite(Number(text));

/** The types of slot that cannot hold just any text. */
const SLOT_FORMS: Partial<Record<SlotType['type'], [wanted: string, fits: (text: string) => boolean]>> = {
  date: ['a date, such as 2027-03-02', isDateTime],
  time: ['a time, such as "15:30"', (text) => /^([01]?\d|2[0-3]):[0-5]\d/.test(text) || isDateTime(text)],
  number: ['a number', isNumber],
  money: ['a number', isNumber],
};

function checkInputs({ spot, with: { inputs = null } }: ToolUse, called: Plan | undefined): void {
  if (!called || !isJsonObject(inputs)) return;
  for (const [name, value] of Object.entries(inputs)) {
    const type = own(called.slots, name)?.shape?.type;
    const form = type && SLOT_FORMS[type];
    if (!form || value === null || stringsIn(value).some(isTemplate)) continue;
    const [wanted, fits] = form;
    if (fits(String(value))) continue;
    const message = `"${name}" is a ${type} slot of "${called.name}", so it must be ${wanted}.`;
    spot.at('with').at('inputs').at(name).error('tool-input', message);
  }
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
      const unquoted = parameter.is === 'destination' && typeof value === 'number' ? ' Put it in quotes.' : '';
      const fix = value === null ? ' If it is "#", put it in quotes.' : unquoted;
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
