/** How soon a change of status must be written. Each write costs an API server as much as a delivery does. */
import type { Condition } from "../api/status/condition.ts"
import type { Workload, WorkloadStatus } from "../api/workload.ts"
import type { WorkloadDeployment, WorkloadDeploymentStatus } from "../api/workload_deployment.ts"
import { sameJson } from "../canonical_json.ts"
import { awaitsPartitionStatus } from "../instances/partition.ts"
import { isDraining, isRelayed } from "../placement/relay.ts"
import type { ManagerSettings } from "../settings.ts"
import { reportAnnotations } from "../sources/records.ts"
import { conditionOf, type ConditionValue, isTrue } from "./conditions.ts"
import type { CellView } from "./project_status.ts"
import { isTrouble } from "./reasons.ts"

export type Urgency =
  /** Something acts on it, or it tells of trouble (G3). */
  | "Now"
  /** Good news, which can wait for the tenant's deliveries. */
  | "Settled"
  /** A step on the way, which the next one may make needless. */
  | "Passing"
  /** A wait for copies behind a hub, which sends them only once it has placed their deployment. */
  | "Trailing"
  /** A step on the way, where a hub would carry it at the cost of six more writes. */
  | "Relayed"

interface Status {
  readonly conditions?: ReadonlyArray<Condition> | undefined
}

/** An equal status is `Now` too: there is nothing to delay. */
export function urgencyOf(before: Status | undefined, after: Status): Urgency {
  if (sameJson(before, after) || after.conditions?.some(isTrouble)) return "Now"
  if (isTrue(after, "Ready")) return "Settled"
  // Someone who waits for Ready must not be answered by a stale one.
  if (isTrue(before, "Ready")) return "Now"
  return before?.conditions?.some(isTrouble) ? "Settled" : "Passing"
}

/** A rollout goes on from its stored state, and commands wait for the generation. */
export const workloadUrgency = ({ status }: Workload, after: WorkloadStatus): Urgency =>
  status?.observedGeneration !== after.observedGeneration || !sameJson(status?.rollout, after.rollout)
    ? "Now"
    : urgencyOf(status, after)

/** The annotations that repeat the records go with the next report. In single mode that is the cell's to make. */
export function projectUrgency(
  deployment: WorkloadDeployment,
  after: WorkloadDeploymentStatus,
  view: CellView,
): Urgency {
  if (!sameJson(deployment.status, after)) return urgencyOf(deployment.status, after)
  const present = deployment.metadata.annotations ?? {}
  const owed = !sameJson(present, { ...present, ...reportAnnotations(deployment) })
  return owed && view._tag !== "Local" && !after.conditions?.some(isTrouble) && !isTrue(after, "Ready")
    ? "Passing"
    : "Now"
}

/** For an Instance whose copies have yet to arrive. They are usually moments behind their deployment. */
export function waitUrgency(deployment: WorkloadDeployment, before: Status | undefined, after: Status): Urgency {
  const urgency = urgencyOf(before, after)
  return urgency === "Passing" && isRelayed(deployment) ? "Trailing" : urgency
}

/** For making an Instance. If its copies are only moments behind, waiting for them saves its gate and three writes. */
export function creationUrgency(
  deployment: WorkloadDeployment,
  data: ConditionValue,
  { referencedDataGate }: ManagerSettings,
): Urgency {
  if (!referencedDataGate || data.reason !== "AwaitingPropagation") return "Now"
  // They are known to be late already.
  if (conditionOf(deployment.status, "ReferencedDataReady")?.reason === data.reason) return "Now"
  return isRelayed(deployment) ? "Trailing" : "Passing"
}

/** For an Instance that is being deleted. It is usually gone before anyone could read that it is stopping. */
export const leavingUrgency = (before: Status | undefined, after: Status): Urgency =>
  sameJson(before, after) || after.conditions?.some(isTrouble) ? "Now" : "Trailing"

/** Partitioned templates are stored nowhere else, and a deletion through a hub waits for the cell's word. */
export function cellUrgency(deployment: WorkloadDeployment, after: WorkloadDeploymentStatus): Urgency {
  const before = deployment.status
  if (
    isDraining(deployment) ||
    awaitsPartitionStatus(deployment) ||
    !sameJson(before?.heldTemplates, after.heldTemplates)
  )
    return "Now"
  const wasSound = before?.cell?.rolledOut || (before?.cell?.starting && !after.cell?.starting)
  // A rollout would pass its stage on the earlier word.
  if (
    before?.cell?.holding !== after.cell?.holding ||
    (wasSound && !after.cell?.rolledOut && !sameJson(before.cell, after.cell))
  )
    return "Now"
  const urgency = urgencyOf(before, after)
  return urgency === "Passing" && isRelayed(deployment) ? "Relayed" : urgency
}
