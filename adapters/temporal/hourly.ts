import { type Client, ScheduleAlreadyRunning } from '@temporalio/client';

interface HourlyWork {
  /** It takes no argument. */
  workflowType: string;
  taskQueue: string;
  summary: string;
  /** Whether a new Schedule runs at once too. */
  now: boolean;
}

/** Makes the deployment's one Schedule for this work, unless it is there. */
export async function scheduleHourly(
  client: Client,
  { workflowType, taskQueue, summary, now }: HourlyWork,
): Promise<void> {
  await client.schedule
    .create({
      scheduleId: `${workflowType}:${taskQueue}`,
      spec: { intervals: [{ every: '1h' }] },
      // One run makes up for any number that were missed.
      policies: { overlap: 'SKIP', catchupWindow: '1h' },
      state: { triggerImmediately: now },
      action: {
        type: 'startWorkflow',
        workflowType,
        workflowId: `${workflowType}-${taskQueue}`,
        taskQueue,
        staticSummary: summary,
      },
    })
    .catch((error: unknown) => {
      if (!(error instanceof ScheduleAlreadyRunning)) throw error;
    });
}
