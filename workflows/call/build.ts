import { ApplicationFailure, workflowInfo } from '@temporalio/workflow';
import { type CallStart, ENGINE_VERSION } from '../../engine/call/state.js';
import type { Claim } from '../../engine/protocol/messages.js';

/** A callback can be ordered by a later release than the one that gets its call. */
export function requireKnownEngine({ engine }: CallStart): void {
  if (engine <= ENGINE_VERSION) return;
  throw ApplicationFailure.nonRetryable(`The call needs engine ${engine}, and this release has ${ENGINE_VERSION}.`);
}

/** Only a gateway of the build that the call is pinned to may step it. */
export const isOwnBuild = ({ build }: Claim): boolean => build === workflowInfo().currentDeploymentVersion?.buildId;
