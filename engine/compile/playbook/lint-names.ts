import { own } from '../../json.js';
import { parsePython } from '../../python/parse.js';
import { inspectTemplate } from '../../templates/inspect.js';
import { quote, suggest } from '../problem.js';
import type { Spot } from '../source/spot.js';
import type { Book } from './book.js';
import { templatesOf } from './tools.js';

const ROOTS = {
  speech: ['slots', 'views', 'results', 'knowledge_base'],
  request: ['slots', 'results', 'env'],
  rule: ['slots', 'results', 'env', 'pipeline'],
  when: ['slots', 'results', 'env'],
  view: ['slots', 'results'],
};
const IN_PYTHON: Record<string, string> = { true: 'True', false: 'False', null: 'None', none: 'None' };
const HOW_TO_DECLARE: Record<string, string> = {
  slots: 'Declare it under a checkpoint\'s "slots".',
  results: 'Name it in a tool\'s "store_response_as".',
};
const RESULT_FIELDS = ['ok', 'status', 'data', 'error'];

interface Usage {
  source: string;
  spot: Spot;
  kind: keyof typeof ROOTS;
}

const written = (kind: Usage['kind'], source: string | undefined, spot: Spot): Usage[] =>
  source ? [{ kind, source, spot }] : [];

export function conditionsOf({ file, checkpoints, tools }: Book): Usage[] {
  const rules = [...checkpoints.values()].flatMap(({ advance_when = [] }) => advance_when);
  return [
    ...rules.flatMap(({ $, judge, when }) => (judge === 'expr' ? written('rule', when, $.at('when')) : [])),
    ...[...tools.values()].flatMap(({ $, when }) => written('when', when, $.at('when'))),
    ...[...(file.views ?? [])].flatMap(([name, view]) => written('view', view, file.$.at('views').at(name))),
  ];
}

function templatesIn({ file, checkpoints, tools, isSimple }: Book): Usage[] {
  return [
    ...written('speech', file.knowledge_base, file.$.at(isSimple ? 'facts' : 'knowledge_base')),
    ...[...checkpoints.values()].flatMap(({ $, guidance, say_verbatim, exit_say }) => [
      ...written('speech', guidance, $.at(isSimple ? 'say' : 'guidance')),
      ...written('speech', say_verbatim, $.at('say_verbatim')),
      ...written('speech', exit_say, $.at(isSimple ? 'then_say' : 'exit_say')),
    ]),
    ...[...tools.values()].flatMap(templatesOf).map((template): Usage => ({ ...template, kind: 'request' })),
  ];
}

/** In a Playbook a bad name or bad syntax stops nothing: it silently prints nothing or is false, hence the warnings. */
export function lintNames(book: Book): void {
  const { file, draft, tools } = book;
  const declared = new Map([
    ['slots', Object.keys(draft.plan.slots)],
    ['results', [...tools.values()].flatMap(({ store_response_as }) => store_response_as ?? [])],
    ['views', [...(file.views?.keys() ?? [])]],
    ['pipeline', ['ok', 'failed']],
  ]);
  for (const use of conditionsOf(book)) {
    const { error, paths } = parsePython(use.source);
    const fix =
      'Conditions are a subset of Python, with no arithmetic or method calls. If it is a sentence, write "judge: llm".';
    if (error) use.spot.warn('condition-syntax', `This condition is never true, since ${error}. ${fix}`);
    for (const path of paths) checkPath(use, path, declared, 'so it is None');
  }
  for (const use of templatesIn(book)) {
    const { error, paths } = inspectTemplate(use.source);
    if (error)
      use.spot.warn('template-syntax', `This template cannot be filled in: ${error}. Check its braces and filters.`);
    for (const path of paths) checkPath(use, path, declared, 'so it prints nothing');
  }
  for (const { $, goal = '', advance_when = [] } of book.checkpoints.values()) {
    const judged = advance_when
      .filter(({ judge }) => judge !== 'expr')
      .map(({ $, when = '' }) => ({ text: when, spot: $.at('when') }));
    const problem = 'This is not a template, so the models see its braces as they are. Say it in plain words.';
    for (const { text, spot } of [{ text: goal, spot: $.at('goal') }, ...judged])
      if (text.includes('{{')) spot.warn('bare-name', problem);
  }
}

function checkPath({ spot, kind }: Usage, path: string[], declared: Map<string, string[]>, effect: string): void {
  const [root = '', name, field] = path;
  const known = declared.get(root);
  const warn = (code: string, problem: string, fix: string) => spot.warn(code, `${problem}, ${effect}. ${fix}`);
  if (root === 'env' && !ROOTS[kind].includes(root)) {
    warn('env-outside-tool', 'Speech and views never see "env"', 'Write the value out, or put it in a slot.');
  } else if (!ROOTS[kind].includes(root)) {
    const owner = [...declared].find(([, names]) => names.includes(root))?.[0];
    const meant = own(IN_PYTHON, root) ?? (owner ? `${owner}.${root}` : `slots.${root}, and declare that slot`);
    warn('bare-name', `${quote(root)} by itself names nothing`, `Write ${meant}.`);
  } else if (known && name !== undefined && !known.includes(name)) {
    const written = known.filter((each) => each !== 'error_context');
    warn('undeclared-name', `Nothing declares ${root}.${name}`, suggest(name, written, HOW_TO_DECLARE[root]));
  } else if (root === 'results' && field !== undefined && !RESULT_FIELDS.includes(field)) {
    warn('undeclared-name', `A result holds only ${RESULT_FIELDS.join(', ')}`, `Write results.${name}.data.${field}.`);
  }
}
