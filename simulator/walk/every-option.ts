import type { CallState } from '../../engine/call/state.js';
import type { TraceEvent } from '../../engine/call/trace.js';
import type { Phrasing, Plan } from '../../engine/plan/plan.js';
import { isAllTalk, isTalking, type TalkingCollect } from '../../engine/plan/talk.js';
import { splitSentences } from '../../engine/wording/sentences.js';
import { optionsOf, sampleAnswers, waysToPick } from '../answers.js';
import type { SimulatedCall } from '../call.js';
import { heardSentences } from '../faults/heard.js';
import { onceEach } from '../faults/stand-ins.js';
import { replay } from '../faults/trial.js';
import { formatStep, type Step } from '../steps.js';
import type { SimulateOptions } from '../types.js';
import type { WireKind } from '../wires.js';
import { directionsAt, ScriptedDirector } from './director.js';
import { type Spot, spotsOf, spotsStartingAt, tryUrgentAt } from './every-urgent.js';

/** Far more questions than a caller could find a way through. */
const MAX_QUESTIONS = 2_000;

export interface OptionReport {
  state: string;
  option: string;
  key: string | null;
  /** The steps that take it, from the start of a call. */
  steps: string[];
  /** The states that follow, up to the next question or the end, and what the far end was played meanwhile. */
  path: string[];
  spoken: string[];
  audio_sec: number;
  problems: string[];
  warnings: string[];
}

export interface Walk {
  options: OptionReport[];
  /** Written as `state.option`, or as the name of a state that has guidance or must hear an urgent interrupt. A condition, or an answer that no sample gives, stood in the way. */
  unreached: string[];
}

/** What came of a call's last step. */
interface Sequel {
  events: TraceEvent[];
  spoken: string[];
  audioMs: number;
  /** Where the caller was next asked something, if they were. */
  asked: CallState | undefined;
  visits: CallState['visits'];
  broken: string | undefined;
  call: SimulatedCall;
}

async function sequelOf(setup: SimulateOptions, steps: Step[], wire: WireKind): Promise<Sequel> {
  const { call, violation } = await replay(setup, { wire, now: setup.now, steps, faults: [] });
  const since = call.caller.takenAt[steps.length - 1] ?? (steps.length === 0 ? setup.now : Infinity);
  const heard = heardSentences(call).filter(({ at }) => at >= since);
  const { half, events } = call.workflow;
  return {
    events: events.filter(({ at }) => at >= since),
    spoken: heard.map(({ text }) => text ?? '(tone)'),
    audioMs: heard.reduce((sum, { ms }) => sum + ms, 0),
    asked: half.state.stage.after === 'listen' ? half.state : undefined,
    visits: half.state.visits,
    broken: violation?.message,
    call,
  };
}

const questionOf = ({ visit: { state, question }, detours }: CallState): string =>
  `${state} ${detours.at(-1)?.target === state} ${question?.about} ${question && 'slot' in question ? question.slot : ''} ${question && 'page' in question ? question.page : ''}`;

const wasChosen = ({ events }: Sequel, name: string): boolean =>
  events.some(
    (event) =>
      (event.type === 'key_pressed' || event.type === 'transcription') &&
      'name' in event.meaning &&
      event.meaning.name === name,
  );

const sameWords = (a: string[], b: string[]): boolean => a.join('\n') === b.join('\n');

const pathOf = ({ events }: Sequel): string[] =>
  events.flatMap((event) => (event.type === 'transition_committed' ? [event.to] : []));

const toolFailures = ({ events }: Sequel): string[] =>
  events.flatMap((event) => (event.type === 'tool_result' && event.error ? [`${event.tool}: ${event.error}`] : []));

const templateFailures = ({ events }: Sequel): string[] =>
  events.flatMap((event) =>
    event.type === 'error' || (event.type === 'warning' && event.code === 'template_failed') ? [event.message] : [],
  );

function staleContent({ content }: Plan, spoken: string[]): string | undefined {
  const stale = Object.values(content).find(({ unavailable }) =>
    splitSentences(unavailable).every((text) => spoken.includes(text)),
  );
  return stale && `Its content is not fresh: the caller hears "${stale.unavailable}"`;
}

class Walker {
  readonly reports: OptionReport[] = [];
  private readonly questions = new Map<string, { steps: Step[]; asked: CallState }>();
  private readonly interruptsTaken = new Set<string>();
  private readonly spots = new Map<string, Spot>();

  readonly entered = new Set<string>();
  private readonly director = new ScriptedDirector();
  private readonly setup: SimulateOptions;

  constructor(setup: SimulateOptions) {
    const { world = {} } = setup;
    this.setup = { ...setup, world: this.director.within({ ...world, ...onceEach(world) }) };
  }

  /** Breadth first, so that each question is reached by its shortest way. */
  async walk(opening: Step[]): Promise<void> {
    await this.follow(opening);
    for (const { steps, asked } of this.questions.values()) {
      const { listen } = asked.stage;
      const state = this.setup.plan.states[asked.visit.state];
      if (isTalking(state) && state.kind === 'collect') {
        if (listen.expect.kind !== 'yes_no') await this.takeExits(steps, asked, state);
        continue;
      }
      for (const answer of sampleAnswers(listen)) await this.follow([...steps, answer]);
      if (listen.expect.kind === 'option') await this.takeOptions(steps, asked);
    }
  }

  /** Tries the urgent interrupts in every state, and gives the names of those that no call could be brought to. */
  async tryUrgent(): Promise<string[]> {
    const { interrupts, states } = this.setup.plan;
    if (!interrupts.some(({ urgent }) => urgent)) return [];
    const isTried = (name: string) => [...this.spots.values()].some(({ state }) => state.visit.state === name);
    const heard = Object.values(states).filter(
      (state) => !state.onlyWhenUrgent && !((state.kind === 'say' || state.kind === 'end') && !state.say),
    );
    for (const { name } of heard) if (!isTried(name)) this.note(await spotsStartingAt(this.setup, name));
    for (const spot of this.spots.values()) this.reports.push(...(await tryUrgentAt(spot)));
    return heard.map(({ name }) => name).filter((name) => !isTried(name));
  }

  /** A spot at which an urgent interrupt was being dealt with gives way to the same one reached without. */
  private note(spots: Spot[]): void {
    for (const spot of spots) {
      const known = this.spots.get(spot.id)?.state.handling.length ?? Infinity;
      if (spot.state.handling.length < known) this.spots.set(spot.id, spot);
    }
  }

  private async follow(steps: Step[]): Promise<Sequel> {
    const sequel = await sequelOf(this.setup, steps, 'browser');
    const { asked } = sequel;
    this.note(spotsOf(sequel.call, this.setup));
    for (const state of Object.keys(sequel.visits)) this.entered.add(state);
    if (asked && this.questions.size < MAX_QUESTIONS && !this.questions.has(questionOf(asked))) {
      this.questions.set(questionOf(asked), { steps, asked });
    }
    return sequel;
  }

  private async takeExits(before: Step[], asked: CallState, state: TalkingCollect): Promise<void> {
    for (const { kind, name, to, verdict } of directionsAt(this.setup.plan, asked, state)) {
      if (kind === 'interrupt' && this.interruptsTaken.has(name)) continue;
      const steps = [...before, this.director.cue(verdict)];
      const sequels = [await this.follow([...steps])];
      // Each value may be read back, and the caller agrees.
      for (const _slot of Object.keys(verdict.slots)) {
        const waiting = sequels.at(-1)?.asked;
        if (waiting?.visit.id !== asked.visit.id || waiting.stage.listen.expect.kind !== 'yes_no') break;
        steps.push({ kind: 'say', text: 'yes' });
        sequels.push(await this.follow([...steps]));
      }
      const path = sequels.flatMap(pathOf);
      const missed = to !== undefined && path[0] !== to;
      if (kind === 'interrupt' && !missed) this.interruptsTaken.add(name);
      this.reports.push({
        state: state.name,
        option: name,
        key: null,
        steps: steps.map(formatStep),
        path,
        spoken: sequels.flatMap(({ spoken }) => spoken),
        audio_sec: Math.round(sequels.reduce((sum, { audioMs }) => sum + audioMs, 0) / 100) / 10,
        problems: sequels.flatMap((sequel) => [...templateFailures(sequel), ...(sequel.broken ? [sequel.broken] : [])]),
        warnings: [
          ...sequels.flatMap(toolFailures),
          ...(missed ? [`The Director chose it, but the call ${path[0] ? `went to ${path[0]}` : 'stayed'}.`] : []),
        ],
      });
    }
  }

  private async takeOptions(steps: Step[], asked: CallState): Promise<void> {
    const options = optionsOf(asked.stage.listen);
    const interrupts = asked.stage.listen.interrupts.filter(
      ({ name, key }) =>
        !this.interruptsTaken.has(name) && !options.some((own) => own.name === name || (key && own.key === key)),
    );
    for (const { name } of interrupts) this.interruptsTaken.add(name);
    const siblings: OptionReport[] = [];
    let previous: { step: Step; spoken: string[] } | undefined;
    for (const option of [...options, ...interrupts]) {
      const [step] = waysToPick(option);
      if (!step) continue;
      const sequel = await this.follow([...steps, step]);
      const report = await this.examine(option, steps, asked.visit.state, sequel);
      const twin = siblings.find(({ spoken }) => sameWords(spoken, sequel.spoken));
      if (twin) report.warnings.push(`It sounds the same as ${twin.option}.`);
      // A state that two options share must not play the first one's audio for the second.
      const repeats = pathOf(sequel).length === 0 && !options.includes(option);
      if (previous && !twin && !repeats) {
        const after = await sequelOf(
          this.setup,
          [...steps, previous.step, step],
          this.setup.carriers?.[0] ?? 'browser',
        );
        if (after.broken) report.problems.push(after.broken);
        if (wasChosen(after, option.name) && sameWords(after.spoken, previous.spoken)) {
          report.problems.push(`After ${formatStep(previous.step)} it plays that option's audio again, not its own.`);
        }
      }
      if (sequel.asked && questionOf(sequel.asked) === questionOf(asked)) previous = { step, spoken: sequel.spoken };
      siblings.push(report);
    }
    this.reports.push(...siblings);
  }

  private async examine(option: Phrasing, steps: Step[], state: string, first: Sequel): Promise<OptionReport> {
    const problems = new Set<string | undefined>([staleContent(this.setup.plan, first.spoken)]);
    const ways = waysToPick(option);
    for (const way of ways) {
      const sequels = [];
      for (const wire of ['browser' as const, ...(this.setup.carriers ?? [])]) {
        sequels.push(way === ways[0] && wire === 'browser' ? first : await sequelOf(this.setup, [...steps, way], wire));
      }
      for (const sequel of sequels) {
        problems.add(sequel.broken);
        if (!wasChosen(sequel, option.name)) problems.add(`${formatStep(way)} does not choose it.`);
        for (const failure of templateFailures(sequel)) problems.add(failure);
      }
      const differ = sequels.some(({ spoken }, _, [browser]) => browser && !sameWords(browser.spoken, spoken));
      if (differ && !first.events.some(({ type }) => type === 'model_called')) {
        problems.add('The two transports play different audio.');
      }
    }
    return {
      state,
      option: option.name.startsWith('#') ? (option.aliases[0] ?? option.name) : option.name,
      key: option.key ?? null,
      steps: [...steps, ...ways.slice(0, 1)].map(formatStep),
      path: pathOf(first),
      spoken: first.spoken,
      audio_sec: Math.round(first.audioMs / 100) / 10,
      problems: [...problems].filter((problem) => problem !== undefined),
      warnings: [...toolFailures(first), ...(first.spoken.length === 0 ? ['Nothing is said.'] : [])],
    };
  }
}

/** Takes every option of every menu that can be reached after `opening`, by key and by voice, on both transports. */
export async function walkEveryOption(setup: SimulateOptions, opening: Step[] = []): Promise<Walk> {
  const walker = new Walker(setup);
  await walker.walk(opening);
  const untried = await walker.tryUrgent();
  const taken = new Set(walker.reports.map(({ state, option }) => `${state}.${option}`));
  const written = Object.values(setup.plan.states).flatMap((state) =>
    state.kind === 'choose' ? state.options.map(({ name }) => `${state.name}.${name}`) : [],
  );
  const { states } = setup.plan;
  const allTalk = isAllTalk(setup.plan);
  const unentered = Object.keys(states).filter(
    (name) => (allTalk || isTalking(states[name])) && !walker.entered.has(name),
  );
  return {
    options: walker.reports,
    unreached: [...new Set([...written.filter((name) => !taken.has(name)), ...unentered, ...untried])],
  };
}
