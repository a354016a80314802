import { LONGEST_QUIET_MS } from '../../machine/kinds/talk/stages.js';
import type { Asking, Interrupt, Models, Plan, TalkSettings, ToolStep } from '../../plan/plan.js';
import { parsePython } from '../../python/parse.js';
import { STOCK_ASKING } from '../asking.js';
import { Draft, emptyPlan, NOWHERE, type Project } from '../draft.js';
import { checkTimezone } from '../hours.js';
import { MAX_STATES } from '../limits.js';
import { declareSlot, phrasingOf } from '../slots.js';
import { read } from '../source/read.js';
import type { Spot } from '../source/spot.js';
import { Book, type PlaybookFile, recordOf } from './book.js';
import { addCheckpoints, type Shared } from './checkpoints.js';
import { envTexts, looksSecret } from './env.js';
import { warnOfIgnoredFields } from './ignored.js';
import { lintPlaybook } from './lint.js';
import { conditionsOf, lintNames } from './lint-names.js';
import { playbookSchema } from './schema.js';
import { readSimple } from './simple.js';
import { buildPipelines, buildTools, toolKey } from './tools.js';

const DEFAULT_HOLD_SECONDS = 4;
const DEFAULT_SILENCE_PROMPTS = 2;
/** The format's barrier, after which it says the filler and starts to count its own timeouts. */
const BARRIER_SECONDS = 2;
const GOODBYES = ['goodbye', 'bye', 'bye bye', 'good bye'];

export const isPlaybook = (top: Spot): boolean =>
  !top.has('riff') && !top.has('states') && ['playbook', 'journeys', 'nodes'].some((key) => top.has(key));

/** A Playbook, full or simple, as the same plan that a flow gives. */
export function buildPlaybook(project: Project, top: Spot): Draft | undefined {
  const steps = top.at('playbook').tree;
  const isSimple = steps !== undefined && (!top.has('journeys') || (steps.kind === 'list' && steps.items.length > 0));
  if (!isSimple && top.has('nodes') && (top.has('initial_node') || !top.has('journeys'))) {
    const fix = 'Convert it with superdialog\'s compile_flow, or rewrite its nodes as checkpoints under "journeys".';
    const problem = 'This is the legacy graph form (nodes and initial_node), which Riff does not run.';
    top.at('nodes').refuse('legacy-graph', `${problem} ${fix}`);
  }
  const file = isSimple ? readSimple(top) : read(playbookSchema, top);
  if (!file) return undefined;
  const book = new Book(file, new Draft(emptyPlan(nameOf(file, project)), top), isSimple);
  if (book.checkpoints.size > MAX_STATES)
    top.refuse('limit', `The Playbook has more than ${MAX_STATES} checkpoints. Split it.`);
  build(book, project);
  warnOfIgnoredFields(book);
  lintNames(book);
  lintPlaybook(book);
  top.tolerateSlips();
  return book.draft;
}

function nameOf({ $, name }: PlaybookFile, { folderName }: Project): string {
  const stem = $.file.replace(/^.*\/|\.\w+$/g, '');
  const given = ['flow', 'playbook'].includes(stem) ? name || folderName : stem;
  const folded = given.normalize().toLowerCase();
  const words = folded.match(/[\p{L}\p{N}_]+/gu) ?? [];
  return words.join('-').slice(0, 100) || 'playbook';
}

function build(book: Book, project: Project): void {
  const { file, draft } = book;
  const { plan } = draft;
  const { $, guidelines, middleware } = file;
  const [first = NOWHERE] = book.checkpoints.keys();
  plan.start = file.initial ? book.target(file.initial, $.at('initial')) : first;
  if (guidelines?.timezone) plan.timezone = checkTimezone(guidelines.timezone, guidelines.$.at('timezone'), 'warn');
  plan.interrupts = interruptsOf(book);
  plan.talk = settingsOf(file);
  const shared: Shared = { asking: askingOf(book), models: modelsOf(file, project), pipelines: buildPipelines(book) };
  addCheckpoints(book, shared);
  plan.stepTools = buildTools(book, project);
  declareSlot(draft, 'error_context', {}, $);
  const refresher = middleware?.refresh_with;
  const refreshes = middleware && book.has('tools', refresher, middleware.$.at('refresh_with'));
  plan.refresh = refreshes ? { status: middleware.on_status ?? 401, tool: toolKey(refresher) } : undefined;
  plan.handlers = handlersOf(book, shared.pipelines);
  plan.views = recordOf(file.views, '');
  plan.env = envForConditions(book);
  plan.conditionLanguage = 'python';
  plan.templates = { names: ['slots', 'results', 'views'], omitsEmptySlots: true, neverFail: true, rawForModels: true };
  // A checkpoint asks by its guidance, whether or not its slots are filled.
  draft.asksWhenFilled = true;
}

/** Of a secret, a condition learns only that it is set. */
function envForConditions(book: Book): Plan['env'] {
  const paths = conditionsOf(book).flatMap(({ source, kind }) => (kind === 'view' ? [] : parsePython(source).paths));
  const read = [...envTexts(book.file.env)].filter(([name]) =>
    paths.some(([root, member = name]) => root === 'env' && member === name),
  );
  return Object.fromEntries(read.map(([name, value]) => [name, looksSecret(name) && value ? 'set' : value]));
}

function handlersOf(book: Book, pipelines: Map<string, ToolStep[]>): Plan['handlers'] {
  return (book.file.handlers ?? []).flatMap(({ $, on = '', pipeline }) =>
    book.has('pipelines', pipeline, $.at('pipeline')) ? { event: on, steps: pipelines.get(pipeline) ?? [] } : [],
  );
}

/** The first interrupt about saying goodbye that ends the call also answers to a plain "goodbye", with no model. */
function interruptsOf(book: Book): Interrupt[] {
  const written = book.file.interrupts ?? [];
  const goodbye = written.find(
    ({ id, when, to = '', judge }) =>
      judge !== 'event' && /bye/i.test(`${id} ${when}`) && book.checkpoints.get(to)?.terminal,
  );
  const names = new Set<string>();
  return written.flatMap((interrupt, index): Interrupt[] => {
    const { $, id = '', when, resume = false } = interrupt;
    const to = book.target(interrupt.to, $.at('to'));
    const name = names.has(id) ? `${id}_${index}` : id;
    names.add(name);
    const phrasing =
      interrupt === goodbye ? phrasingOf(name, { aliases: GOODBYES }) : { ...phrasingOf(name), unspoken: true };
    return interrupt.judge === 'event'
      ? []
      : [{ ...phrasing, judge: when, to, resume, oneTurn: resume || undefined, repeat: false }];
  });
}

function askingOf(book: Book): Asking {
  const silence = book.file.policies?.silence;
  if (!silence) return STOCK_ASKING;
  const { max_prompts = DEFAULT_SILENCE_PROMPTS, prompts = [], then } = silence;
  return {
    ...STOCK_ASKING,
    reprompts: prompts.filter((text) => text.trim()).map((text) => ({ text })),
    attempts: max_prompts + 1,
    onGiveUp: then ? [{ to: book.target(then, silence.$.at('then')) }] : undefined,
  };
}

function modelsOf({ llm }: PlaybookFile, project: Project): Models {
  const addressOf = (model: { provider?: string; model?: string }) => `${model.provider}/${model.model}`;
  return llm
    ? { talker: addressOf(llm), director: addressOf(llm.director ?? llm) }
    : { talker: project.models.talker, director: project.models.director };
}

function settingsOf({ persona = '', knowledge_base, policies, guidelines }: PlaybookFile): TalkSettings {
  const { tone, call_type, gender } = guidelines ?? {};
  const manner = [
    tone && `Keep a ${tone} tone.`,
    call_type && `This is a ${call_type} call.`,
    gender && gender !== 'neutral' && `You are ${gender}.`,
    'Speak English.',
  ];
  const holdSeconds = policies?.hold_timeout ?? DEFAULT_HOLD_SECONDS;
  return {
    persona: `${persona.trim()}\n\n${manner.filter(Boolean).join(' ')}`.trim(),
    knowledge: knowledge_base || undefined,
    filler: policies?.filler || undefined,
    holdLine: policies?.hold_line || undefined,
    holdAfterMs: Math.min(Math.ceil(holdSeconds * 1000), LONGEST_QUIET_MS),
    verdictDeadlineMs: Math.ceil((BARRIER_SECONDS + holdSeconds + (policies?.extended_timeout ?? 0)) * 1000),
    talkerSeesAllSlots: true,
    directorFillsOtherSlots: true,
    directorSeesResults: true,
  };
}
