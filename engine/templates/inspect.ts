import { FILTERS, LIBRARY_FILTERS } from './filters.js';
import { type Parsed, parseExpression, parseTemplate, TEST_FILTER, TemplateError } from './syntax.js';

export const TEMPLATE_ROOTS = ['slots', 'results', 'errors', 'content', 'content_age', 'visits', 'config', 'call'];
export const CALL_FIELDS = ['id', 'from', 'to', 'direction', 'now', 'today', 'open', 'answered_by'];

const TESTS =
  'boolean defined false integer iterable lower mapping none number odd even sequence string true undefined upper'.split(
    ' ',
  );

export interface Inspection {
  /** Why it can never run. */
  error?: string;
  /** Free names with their fixed members, such as `['slots', 'zip']`. */
  paths: string[][];
}

function inspect(parse: () => Parsed): Inspection {
  try {
    const { paths, filters, tests } = parse();
    const known = [...FILTERS.keys(), ...LIBRARY_FILTERS];
    const filter = filters.find((name) => !known.includes(name));
    if (filter)
      return {
        paths,
        error: `there is no filter "${filter}"; the filters are ${known
          .filter((name) => name !== TEST_FILTER)
          .sort()
          .join(', ')}`,
      };
    const test = tests.find((name) => !TESTS.includes(name));
    if (test) return { paths, error: `there is no test "${test}"; the tests are ${TESTS.join(', ')}` };
    return { paths };
  } catch (error) {
    if (error instanceof TemplateError) return { paths: [], error: error.message };
    throw error;
  }
}

export const inspectTemplate = (source: string): Inspection => inspect(() => parseTemplate(source));
export const inspectExpression = (source: string): Inspection => inspect(() => parseExpression(source));
