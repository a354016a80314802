import { quote } from '../problem.js';
import type { Spot } from './spot.js';

/** Longer lines are left to the parser's own message, which keeps the patterns below cheap. */
const REPAIRED_LINE_CHARS = 2000;
const BARE_KEY = /(\b(?:accept_)?key: +)([#*])(?= *(?:[,}]|$| #))/;
const BLOCK_VALUE = /^( *(?:- +)?[\w-]+: +| *- +)(\S.*)$/;
const INLINE_TEMPLATE = /([{,] *[\w-]+: +)([^"'{}[\],:]*\{\{[^{}]*\}\}(?:[^{}[\],]|\{\{[^{}]*\}\})*?)(?= *[,}])/g;
const SENTENCE_END = /[.?!…]["')]?$/;
const LEADS_TO_A_KEY = /\b(press|hit|dial|enter|then|the|by|with|or|and)$/i;

/**
 * Reports text that YAML cannot parse for want of quotes, and adds them, so that the rest of the file is still
 * checked. `failing` holds the lines at which the parser stumbled.
 */
export function quoteUnreadableText(text: string, failing: Set<number>, file: Spot): string {
  const repair = (line: string, index: number): string => {
    if (line.length > REPAIRED_LINE_CHARS) return line;
    const quoted = (_whole: string, before: string, value: string) => {
      const message = `YAML cannot read this text as it stands. Put it in quotes: ${quote(value.trim())}.`;
      file.onLine(index + 1).error('yaml-trap', message);
      return before + JSON.stringify(value.trim());
    };
    const keyed = line.replace(BARE_KEY, quoted);
    if (keyed !== line || !failing.has(index + 1)) return keyed;
    const value = BLOCK_VALUE.exec(line)?.[2] ?? '';
    const needsQuotes = /^(\{[{%]|[*@`%]|[^"'[{|>&].*:( |$)|\[[^\]]*\] *\w|"[^"]*" +[^ #]|'[^']*' +[^ #])/.test(value);
    return needsQuotes ? line.replace(BLOCK_VALUE, quoted) : line.replace(INLINE_TEMPLATE, quoted);
  };
  return text.split('\n').map(repair).join('\n');
}

/** `say: Press # when done.` is valid YAML for "Press". A real comment follows a whole sentence, or stands apart. */
export function checkCutByComment(spot: Spot): void {
  const { tree } = spot;
  if (tree?.kind !== 'scalar' || tree.comment === undefined) return;
  const apart = /^(\t|\s\s)/.test(tree.comment);
  if (apart && !LEADS_TO_A_KEY.test(tree.text)) return;
  const message =
    `YAML reads " #" as the start of a comment, so this is only ${quote(tree.text)}. ` +
    `Put the text in quotes: ${quote(tree.text + tree.comment)}, or leave two spaces before a real comment.`;
  if (SENTENCE_END.test(tree.text)) spot.warn('yaml-trap', message);
  else spot.slip('yaml-trap', message);
}

/** `[Sorry, say that again.]` is valid YAML for two prompts. */
export function checkSplitByComma(list: Spot): void {
  if (list.tree?.kind !== 'list' || !list.tree.inline) return;
  const texts = list.tree.items.map((item) => (item.kind === 'scalar' && item.plain ? item.text : undefined));
  for (const [index, text] of texts.entries()) {
    const next = texts[index + 1];
    if (text === undefined || next === undefined || SENTENCE_END.test(text)) continue;
    const message =
      `Inside [ ], a comma ends the text, so ${quote(text)} is a prompt by itself. ` +
      `Put each prompt in quotes: ${quote(`${text}, ${next}`)}.`;
    const oneSentence =
      (/^\p{Lu}/u.test(text) && /^\p{Ll}/u.test(next)) || texts.some((item) => item && SENTENCE_END.test(item));
    if (oneSentence) list.at(index).error('yaml-trap', message);
    else list.at(index).warn('yaml-trap', message);
    return;
  }
}

const STRAYS: [RegExp, string][] = [
  [/^```/, 'This line is a Markdown fence, copied along with the YAML. Remove it.'],
  [/^ *\t+ *[\w-]/, 'This line is indented with a tab. Indent with spaces, not tabs.'],
  [/^ *(- *)?([\w-]+:)?\u00a0/, 'This line has a no-break space, as copied from a web page. Retype its spaces.'],
];

/** Causes that the parser trips over lines later, or describes in words that hide them. True if any was found. */
export function reportStrayCharacters(text: string, file: Spot): boolean {
  const lines = text.split('\n').map((line) => line.slice(0, 100));
  const found = STRAYS.map(([pattern, message]) => ({
    line: lines.findIndex((line) => pattern.test(line)) + 1,
    message,
  }));
  for (const { line, message } of found) if (line > 0) file.onLine(line).error('yaml-syntax', message);
  return found.some(({ line }) => line > 0);
}
