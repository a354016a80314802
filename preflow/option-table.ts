import type { ClipLibrary } from '../adapters/speech/types.js';
import { knownSpeech } from '../engine/analysis/known-speech.js';
import { SAMPLES_PER_MS } from '../engine/audio/g711.js';
import type { Sentence } from '../engine/call/stage.js';
import { ENGINE_VERSION } from '../engine/call/state.js';
import type { JsonObject } from '../engine/json.js';
import { asSpeech, localeOf, scopeOf } from '../engine/machine/scope.js';
import type { Phrasing, Plan, PlanState, Prompt, Route } from '../engine/plan/plan.js';
import { initialState } from '../engine/step.js';
import { renderText, renderValues, TemplateError } from '../engine/templates/render.js';
import { contentSentences, contentSources, type ServedFlow, sentencesOf } from './content.js';
import { modelsInUse } from './models-in-use.js';

export interface ContentStatus {
  name: string;
  /** `stale`: a refresh was missed, and the last good audio plays. `unavailable`: too old, or never fetched. */
  freshness: 'fresh' | 'stale' | 'unavailable';
  fetchedAt: number | null;
  text: string | null;
}

/** What one choice in one menu leads to. */
export interface OptionRow {
  state: string;
  option: string;
  kind: 'option' | 'interrupt';
  key: string | null;
  words: string[];
  /** The first state that speaks or acts, past silent branches with only one way out. */
  destination: string;
  /** What is said there first, with `…` for a caller's own values. `lengthMs` is null where there is no clip. */
  sentences: (Sentence & { lengthMs: number | null })[];
  /** `missing`: it could have been prepared and was not. `none`: nothing is said there first. */
  audio: 'prerendered' | 'recording' | 'live' | 'missing' | 'none';
  lengthMs: number;
  content: ContentStatus | null;
}

export type PreparedFlow = Awaited<ReturnType<typeof describePrepared>>;

/** A refresh takes a while, so content is not stale the moment that the next one is due. */
const REFRESH_ALLOWANCE_MS = 60_000;
/** The compiler refuses a cycle of silent branches; this is for a plan that did not come from it. */
const MAX_SILENT_BRANCHES = 100;

function contentStatus({ plan, content }: ServedFlow, now: number): ContentStatus[] {
  return [...contentSources(plan)].map(([name, { source }]) => {
    const held = content[name];
    const ageMs = held ? now - held.fetchedAt : Number.POSITIVE_INFINITY;
    const isLate = ageMs > source.refreshMs + Math.min(source.refreshMs, REFRESH_ALLOWANCE_MS);
    const freshness = ageMs > source.maxAgeMs ? 'unavailable' : isLate ? 'stale' : 'fresh';
    return { name, freshness, fetchedAt: held?.fetchedAt ?? null, text: held?.text ?? null };
  });
}

function firstPrompt(state: PlanState | undefined): Prompt | undefined {
  if (state?.kind === 'choose') return state.prompt;
  if (state?.kind === 'collect') return state.fields[0]?.ask;
  return state && 'say' in state ? state.say : undefined;
}

/** The routes that are certain to be taken, starting with `route`. */
function certainRoutes(plan: Plan, route: Route): Route[] {
  const routes = [route];
  for (let state = plan.states[route.to]; routes.length < MAX_SILENT_BRANCHES; ) {
    const [only, another] = state?.kind === 'say' && !state.say ? state.next : [];
    if (!only || another) break;
    routes.push(only);
    state = plan.states[only.to];
  }
  return routes;
}

/** Words the destination's prompt as a first visit would, with only the slots that the routes set. */
function previewer({ plan, config, content }: ServedFlow, now: number) {
  const call = { id: '', from: null, to: null, direction: 'inbound', transport: 'none' } as const;
  const blank = initialState({ engine: ENGINE_VERSION, plan, call, startedAt: now, config, content, slots: {} });
  const speech = asSpeech(plan);
  const print: typeof speech.print = (value, path) => (value === null ? '…' : (speech.print?.(value, path) ?? ''));

  return (routes: Route[], destination: string): Sentence[] => {
    const prompt = firstPrompt(plan.states[destination]);
    if (!prompt) return [];
    if (prompt.file !== undefined) return [prompt];
    const scope = (slots: JsonObject) => scopeOf(plan, { ...blank, slots, visits: { [destination]: 1 } });
    try {
      const slots = { ...blank.slots };
      for (const { set = {} } of routes) Object.assign(slots, renderValues(set, scope(slots), localeOf(plan)));
      return contentSentences(renderText(prompt.text, scope(slots), { ...speech, print }));
    } catch (error) {
      if (error instanceof TemplateError) return [{ text: '…' }];
      throw error;
    }
  };
}

function choicesIn(plan: Plan, state: PlanState): (Phrasing & { kind: OptionRow['kind']; route: Route })[] {
  if (state.kind !== 'choose') return [];
  const ownKeys = new Set(state.options.flatMap(({ key }) => key ?? []));
  const interrupts = plan.interrupts.filter(({ name }) => state.interrupts.includes(name));
  return [
    ...state.options.map((option) => ({ ...option, kind: 'option' as const, route: option })),
    ...interrupts.map((interrupt) => ({
      ...interrupt,
      key: ownKeys.has(interrupt.key ?? '') ? undefined : interrupt.key,
      kind: 'interrupt' as const,
      route: { to: interrupt.to ?? state.name },
    })),
  ];
}

/** The table of `riff prepare`: what each option of each menu plays, and whether that audio is ready. */
export async function describePrepared(flow: ServedFlow, clips: ClipLibrary, now = Date.now()) {
  const { plan } = flow;
  const missing = new Set((await clips.load(sentencesOf(flow), plan.version)).map(({ text }) => text));
  const content = contentStatus(flow, now);
  const sources = contentSources(plan);
  const preview = previewer(flow, now);

  function contentHeardIn(sentences: Sentence[], route: Route): ContentStatus | null {
    const spoken = sentences.map(({ text }) => text).join(' ');
    const heard = content.filter(({ name, freshness, text }) =>
      spoken.includes((freshness === 'unavailable' ? sources.get(name)?.source.unavailable : text) ?? ''),
    );
    // Sources can share their words, above all when unavailable.
    return heard.find(({ name }) => Object.values(route.set ?? {}).includes(name)) ?? heard[0] ?? null;
  }

  function audioOf(sentences: OptionRow['sentences']): OptionRow['audio'] {
    if (sentences.length === 0) return 'none';
    if (sentences.some(({ text }) => missing.has(text))) return 'missing';
    if (sentences.some(({ lengthMs }) => lengthMs === null)) return 'live';
    return sentences.some(({ file }) => file) ? 'recording' : 'prerendered';
  }

  const options = Object.values(plan.states).flatMap((state) =>
    choicesIn(plan, state).map(({ name, kind, key, aliases, route }): OptionRow => {
      const routes = certainRoutes(plan, route);
      const destination = routes.at(-1)?.to ?? route.to;
      const sentences = preview(routes, destination).map((sentence) => {
        const audio = clips.peek(sentence, 'PCMU', plan.version);
        return { ...sentence, lengthMs: audio ? Math.round(audio.length / SAMPLES_PER_MS) : null };
      });
      return {
        ...{ state: state.name, option: name, kind, key: key ?? null, destination, sentences },
        words: [...new Set([name.replaceAll('_', ' '), ...aliases])],
        audio: audioOf(sentences),
        lengthMs: sentences.reduce((sum, { lengthMs }) => sum + (lengthMs ?? 0), 0),
        content: contentHeardIn(sentences, route),
      };
    }),
  );
  return { options, content, live: knownSpeech(plan, flow.config).live, models: modelsInUse(plan) };
}
