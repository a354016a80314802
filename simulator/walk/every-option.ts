import type { CallState } from '../../engine/call/state.js';
import type { Phrasing, Plan } from '../../engine/plan/plan.js';
import { isAllTalk, isTalking, type TalkingCollect } from '../../engine/plan/talk.js';
import { splitSentences } from '../../engine/wording/sentences.js';
import { optionsOf, sampleAnswers, waysToPick } from '../answers.js';
import { onceEach } from '../faults/stand-ins.js';
import { formatStep, type Step } from '../steps.js';
import type { SimulateOptions } from '../types.js';
import { directionsAt, ScriptedDirector } from './director.js';
import { type Position, positionsOf, positionsStartingAt, tryUrgentAt } from './every-urgent.js';
import { type OptionReport, type Outcome, outcomeOfLastStep, reportOf } from './outcome.js';

/** Far more questions than a caller could find a way through. */
const MAX_QUESTIONS = 2_000;

const questionOf = ({ visit: { state, question }, detours }: CallState): string =>
  `${state} ${detours.at(-1)?.target === state} ${question?.about} ${question && 'slot' in question ? question.slot : ''} ${question && 'page' in question ? question.page : ''}`;

const wasChosen = ({ events }: Outcome, name: string): boolean =>
  events.some(
    (event) =>
      (event.type === 'key_pressed' || event.type === 'transcription') &&
      'name' in event.meaning &&
      event.meaning.name === name,
  );

const sameWords = (a: string[], b: string[]): boolean => a.join('\n') === b.join('\n');

function staleContent({ content }: Plan, spoken: string[]): string[] {
  const stale = Object.values(content).find(({ unavailable }) =>
    splitSentences(unavailable).every((text) => spoken.includes(text)),
  );
  return stale ? [`Its content is not fresh: the caller hears "${stale.unavailable}"`] : [];
}

class Walker {
  readonly reports: OptionReport[] = [];
  private readonly questions = new Map<string, { steps: Step[]; asked: CallState }>();
  private readonly interruptsTaken = new Set<string>();
  private readonly positions = new Map<string, Position>();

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
    const isTried = (name: string) => [...this.positions.values()].some(({ state }) => state.visit.state === name);
    const heard = Object.values(states).filter(
      (state) => !state.onlyWhenUrgent && !((state.kind === 'say' || state.kind === 'end') && !state.say),
    );
    for (const { name } of heard) if (!isTried(name)) this.note(await positionsStartingAt(this.setup, name));
    for (const position of this.positions.values()) this.reports.push(...(await tryUrgentAt(position)));
    return heard.map(({ name }) => name).filter((name) => !isTried(name));
  }

  /** A position at which an urgent interrupt was being dealt with gives way to the same one reached without. */
  private note(positions: Position[]): void {
    for (const position of positions) {
      const known = this.positions.get(position.id)?.state.handling.length ?? Infinity;
      if (position.state.handling.length < known) this.positions.set(position.id, position);
    }
  }

  private async follow(steps: Step[]): Promise<Outcome> {
    const outcome = await outcomeOfLastStep(this.setup, steps);
    const { asked } = outcome;
    this.note(positionsOf(outcome.call, this.setup));
    for (const state of Object.keys(outcome.call.workflow.half.state.visits)) this.entered.add(state);
    if (asked && this.questions.size < MAX_QUESTIONS && !this.questions.has(questionOf(asked))) {
      this.questions.set(questionOf(asked), { steps, asked });
    }
    return outcome;
  }

  private async takeExits(before: Step[], asked: CallState, state: TalkingCollect): Promise<void> {
    for (const { kind, name, to, verdict } of directionsAt(this.setup.plan, asked, state)) {
      if (kind === 'interrupt' && this.interruptsTaken.has(name)) continue;
      const steps = [...before, this.director.cue(verdict)];
      const outcomes = [await this.follow([...steps])];
      // Each value may be read back, and the caller agrees.
      for (const _slot of Object.keys(verdict.slots)) {
        const waiting = outcomes.at(-1)?.asked;
        if (waiting?.visit.id !== asked.visit.id || waiting.stage.listen.expect.kind !== 'yes_no') break;
        steps.push({ kind: 'say', text: 'yes' });
        outcomes.push(await this.follow([...steps]));
      }
      const report = reportOf(state.name, name, steps, outcomes);
      const [first] = report.path;
      if (to !== undefined && first !== to)
        report.warnings.push(`The Director chose it, but the call ${first ? `went to ${first}` : 'stayed'}.`);
      else if (kind === 'interrupt') this.interruptsTaken.add(name);
      this.reports.push(report);
    }
  }

  private async takeOptions(steps: Step[], asked: CallState): Promise<void> {
    const options = optionsOf(asked.stage.listen);
    const interrupts = asked.stage.listen.interrupts.filter(
      ({ name, key }) =>
        !this.interruptsTaken.has(name) && !options.some((own) => own.name === name || (key && own.key === key)),
    );
    for (const { name } of interrupts) this.interruptsTaken.add(name);
    const [carrier] = this.setup.carriers ?? [];
    const siblings: OptionReport[] = [];
    let previous: { step: Step; spoken: string[] } | undefined;
    for (const option of [...options, ...interrupts]) {
      const [step] = waysToPick(option);
      if (!step) continue;
      const outcome = await this.follow([...steps, step]);
      const report = await this.examine(option, steps, asked.visit.state, outcome);
      const twin = siblings.find(({ spoken }) => sameWords(spoken, outcome.spoken));
      if (twin) report.warnings.push(`It sounds the same as ${twin.option}.`);
      // A state that two options share must not play the first one's audio for the second.
      const repeats = outcome.path.length === 0 && !options.includes(option);
      if (previous && !twin && !repeats) {
        const after = await outcomeOfLastStep(this.setup, [...steps, previous.step, step], carrier);
        report.problems.push(...after.broken);
        if (wasChosen(after, option.name) && sameWords(after.spoken, previous.spoken)) {
          report.problems.push(`After ${formatStep(previous.step)} it plays that option's audio again, not its own.`);
        }
      }
      if (outcome.asked && questionOf(outcome.asked) === questionOf(asked)) previous = { step, spoken: outcome.spoken };
      siblings.push(report);
    }
    this.reports.push(...siblings);
  }

  private async examine(option: Phrasing, steps: Step[], state: string, first: Outcome): Promise<OptionReport> {
    const problems = staleContent(this.setup.plan, first.spoken);
    const ways = waysToPick(option);
    for (const way of ways) {
      const outcomes = [way === ways[0] ? first : await outcomeOfLastStep(this.setup, [...steps, way])];
      for (const wire of this.setup.carriers ?? [])
        outcomes.push(await outcomeOfLastStep(this.setup, [...steps, way], wire));
      for (const outcome of outcomes) {
        const missed = wasChosen(outcome, option.name) ? [] : [`${formatStep(way)} does not choose it.`];
        problems.push(...outcome.broken, ...missed, ...outcome.templateFailures);
      }
      const differ = new Set(outcomes.map(({ spoken }) => spoken.join('\n'))).size > 1;
      if (differ && !first.events.some(({ type }) => type === 'model_called')) {
        problems.push('The two transports play different audio.');
      }
    }
    const label = option.name.startsWith('#') ? (option.aliases[0] ?? option.name) : option.name;
    const report = reportOf(state, label, [...steps, ...ways.slice(0, 1)], [first]);
    if (first.spoken.length === 0) report.warnings.push('Nothing is said.');
    return { ...report, key: option.key ?? null, problems: [...new Set(problems)] };
  }
}

/** Takes every option of every menu that can be reached after `opening`, by key and by voice, on both transports. */
export async function walkEveryOption(setup: SimulateOptions, opening: Step[] = []) {
  const walker = new Walker(setup);
  await walker.walk(opening);
  const untried = await walker.tryUrgent();
  const taken = new Set(walker.reports.map(({ state, option }) => `${state}.${option}`));
  const { states } = setup.plan;
  const written = Object.values(states).flatMap((state) =>
    state.kind === 'choose' ? state.options.map(({ name }) => `${state.name}.${name}`) : [],
  );
  const allTalk = isAllTalk(setup.plan);
  const unentered = Object.keys(states).filter(
    (name) => (allTalk || isTalking(states[name])) && !walker.entered.has(name),
  );
  return {
    options: walker.reports,
    /** `state.option`, or a state that has guidance or must hear an urgent interrupt, which no sample call got to. */
    unreached: [...new Set([...written.filter((name) => !taken.has(name)), ...unentered, ...untried])],
  };
}
