import type { Mention } from './mentions.js';
import { type Choice, isItem, type Menu, type Term, termsIn } from './menu.js';
import { knowsWord } from './similarity.js';
import type { Span } from './tokens.js';

/** A way of speaking of a choice without asking for it. An `inquiry` asks what it is, costs or leads to. */
export type Doubt = 'inquiry' | 'question' | 'condition' | 'tentative' | 'negation' | 'past' | 'reported';

/** An utterance that points to one choice. */
export interface Naming {
  terms: Term[];
  /** The words that name the choice, or else the one that most suggests it. */
  focus: Span;
  kind: 'option' | 'interrupt' | 'value';
  /** The choice's name, which says best whether it is something to be done. */
  name: string;
  /** The author's words for those in focus. Absent where only the examples point to the choice. */
  written?: string[];
  /** Whether the choice's own phrases, or the question, have this word. */
  isKnown(term: Term): boolean;
  /** The choice's names, aliases and examples, and whether the examples are enough to judge a sentence by. */
  phrases: Term[][];
  taught: boolean;
  echoes?: Context['echoes'];
}

export interface Context {
  menu: Menu;
  kind: Naming['kind'];
  /** Stems of the question's words, which a caller may echo. */
  echoes?: ReadonlySet<string>;
}

/** These tell what has happened, and leave the caller free to ask for something else in the same breath. */
export const isBackground = (rung: string | undefined): boolean =>
  rung === 'past' || rung === 'reported' || rung === 'negation';

function namingOf(terms: Term[], choice: Choice, mention: Mention | undefined, context: Context): Naming {
  const { menu, echoes } = context;
  const { isVerbOfAction } = menu.language.menus;
  const isKnown = (term: Term) =>
    knowsWord(menu.examples, choice, term) ||
    menu.byStem.get(term.stem)?.includes(choice) === true ||
    echoes?.has(term.stem) === true;
  const kind = isItem(choice) || (mention && !mention.written) ? 'value' : context.kind;
  const [phrases, taught] = [menu.wordings.get(choice) ?? [], menu.examples.taught.has(choice)];
  const naming = { terms, kind, name: choice.name, isKnown, phrases, taught, echoes };
  if (mention) {
    const written = mention.written ?? terms.slice(mention.from, mention.to).map(({ word }) => word);
    return { ...naming, focus: mention, written };
  }
  const telling = [...terms.keys()].filter((at) => terms[at] && !terms[at].filler && isKnown(terms[at]));
  const from = telling.find((at) => isVerbOfAction(terms, at)) ?? telling[0] ?? terms.length - 1;
  return { ...naming, focus: { from, to: from + 1 } };
}

/** An option whose examples ask questions is there to answer them, and so with every other doubt. */
function isTaught(doubt: Doubt, choice: Choice, context: Context): boolean {
  const { language } = context.menu;
  return choice.examples.some((example) => {
    const terms = termsIn(example, language);
    if (doubt === 'question') return language.menus.isAsking(terms);
    return terms.length > 0 && language.menus.doubtsIn(namingOf(terms, choice, undefined, context)).includes(doubt);
  });
}

/** Why the utterance is no request for the choice that it points to, if it is none. */
export function doubtAbout(
  terms: Term[],
  choice: Choice,
  mention: Mention | undefined,
  context: Context,
): Doubt | undefined {
  const doubts = context.menu.language.menus.doubtsIn(namingOf(terms, choice, mention, context));
  return doubts.find((doubt) => !isTaught(doubt, choice, context));
}

export const isMismatch = (terms: Term[], choice: Choice, mention: Mention | undefined, context: Context): boolean =>
  context.menu.language.menus.mismatches(namingOf(terms, choice, mention, context));

/** Whether every word around a mention is accounted for. */
export const isExplained = (terms: Term[], mention: Mention, context: Context): boolean =>
  context.menu.language.menus.explains(namingOf(terms, mention.choice, mention, context));
