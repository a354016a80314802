import { packagePath } from '../../adapters/package-paths.js';
import { CARRIERS } from '../../cli/carriers.js';
import { requireFlow } from '../../preflow/flow-files.js';
import { STAND_INS } from '../../simulator/faults/stand-ins.js';

/** The example flow, with a briefing of two sentences for each topic and stand-ins for its tools. */
export async function spaceChannel() {
  const { plan } = await requireFlow(packagePath('flows/space-channel'), { checkTools: false });
  const now = Date.UTC(2026, 2, 2, 18);
  const briefing = (topic) => [
    topic,
    { text: `This is a sample briefing. It tells what is new in ${topic} today.`, fetchedAt: now },
  ];
  return {
    plan,
    now,
    content: Object.fromEntries(Object.keys(plan.content).map(briefing)),
    world: STAND_INS,
    carriers: CARRIERS,
  };
}
