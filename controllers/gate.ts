/** On a cell: judges an Instance's `ReferencedData` and `Quota` gates in one pass, and removes those that are met. */
import { Clock, Effect } from "effect"
import { type Instance, Instances } from "../domain/api/instance.ts"
import { Gate } from "../domain/api/keys.ts"
import type { WorkloadDeployment } from "../domain/api/workload_deployment.ts"
import {
  gatesOf,
  instanceHash,
  isMirror,
  ownerUidOf,
  passedAtCreation,
  runningOwner,
  sourceIdsOfInstance,
} from "../domain/instances/instance.ts"
import { awaitsQuota, judgeQuota } from "../domain/instances/quota.ts"
import { isTerminating, type NamespacedKey } from "../domain/kube/meta.ts"
import { judgeData } from "../domain/sources/gate.ts"
import { recordsChanged } from "../domain/sources/records.ts"
import { sourceId } from "../domain/sources/references.ts"
import { conditionOf, type ConditionValue, isTrue } from "../domain/status/conditions.ts"
import { closedGates, isNews, withInstanceConditions } from "../domain/status/instance_status.ts"
import { waitUrgency } from "../domain/status/urgency.ts"
import {
  controllerFor,
  EventRecorder,
  notingRefusals,
  observeSources,
  type ReconcileContext,
  Settings,
  SourceReader,
  type StatusThrottle,
  Stores,
  subjectOf,
} from "../infra/mod.ts"
import { makeKeyedSemaphore } from "../infra/runtime/keyed_semaphore.ts"

const hasDataGate = (instance: Instance): boolean => gatesOf(instance).includes(Gate.referencedData)

export const gateController = Effect.gen(function* () {
  const stores = yield* Stores
  const deployments = yield* stores.deployments
  const instances = yield* stores.instances
  const writes = notingRefusals(instances)
  const sources = yield* SourceReader
  const events = yield* EventRecorder
  const settings = yield* Settings

  const byOwner = instances.index((instance) => [ownerUidOf(instance)])
  const byNamespace = instances.index((instance) => (isMirror(instance) ? [] : [instance.metadata.namespace]))
  const awaitingQuota = instances.index((instance) => (awaitsQuota(instance) ? [instance.metadata.namespace] : []))
  const gatedOn = instances.index((instance) => (hasDataGate(instance) ? sourceIdsOfInstance(instance) : []))

  const controller = controllerFor(Instances, instances, { name: "gate", workers: 8, subject: instances.get })
    .watches(instances, (instance, before, gone) => {
      const leaving = gone || (isTerminating(instance) && before !== undefined && awaitsQuota(before))
      return leaving ? awaitingQuota(instance.metadata.namespace) : []
    })
    .watches(deployments, (deployment, before) =>
      recordsChanged(before, deployment) ? byOwner(deployment.metadata.uid) : [],
    )
    .watchesEvents(sources, (key) => gatedOn(sourceId(key.namespace, key)))

  const announce = ({ metadata }: Instance, type: "Normal" | "Warning", { reason, message }: ConditionValue) =>
    events.record(subjectOf(Instances, metadata), { type, reason, message, component: "instance-controller" })

  /** Undefined where there is nothing to judge: once True, the condition never goes back. */
  const judge = Effect.fnUntraced(function* (instance: Instance, deployment: WorkloadDeployment) {
    if (!hasDataGate(instance) || isTrue(instance.status, "ReferencedDataReady")) return undefined
    const observed = yield* observeSources(instance.metadata.namespace, instance.spec, "describe")
    return judgeData(deployment, instanceHash(instance), observed)
  })

  const store = Effect.fnUntraced(function* (
    instance: Instance,
    deployment: WorkloadDeployment,
    data: ConditionValue | undefined,
    throttle: StatusThrottle,
  ) {
    const neighbours = awaitsQuota(instance) ? byNamespace(instance.metadata.namespace) : []
    const quota = judgeQuota(instance, neighbours, settings.instancesPerNamespace)
    const now = yield* Clock.currentTimeMillis
    const status = withInstanceConditions(instance, { ReferencedDataReady: data, QuotaGranted: quota }, now)
    if (!isNews(instance, status)) return instance
    const onlyWaits = data?.reason === "AwaitingPropagation" && !awaitsQuota(instance)
    if (onlyWaits && !throttle.allows(waitUrgency(deployment, instance.status, status))) return instance
    // No gate waits for these conditions, and the provider's first report brings them.
    if (passedAtCreation(instance) && !throttle.allows("Trailing")) return instance
    return yield* writes.updateStatus(instance, status)
  })

  // Two grants at once could both take a namespace's last place.
  const oneAtATime = yield* makeKeyedSemaphore(1)

  const reconcile = Effect.fnUntraced(function* (key: NamespacedKey, { throttle }: ReconcileContext) {
    const instance = instances.get(key)
    const deployment = instance && runningOwner(instance, deployments, settings)
    if (!instance || !deployment || isTerminating(instance)) return

    const data = yield* judge(instance, deployment)
    const storing = store(instance, deployment, data, throttle)
    const stored = yield* awaitsQuota(instance) ? oneAtATime(key.namespace, storing) : storing
    const before = conditionOf(instance.status, "ReferencedDataReady")
    if (stored !== instance && data?.reason === "AwaitingPropagation" && before?.reason !== data.reason)
      yield* announce(stored, "Warning", data)

    // A gate goes only after the condition that clears it is stored.
    const closed = closedGates(stored)
    if (closed.length === gatesOf(stored).length) return
    const schedulingGates = closed.length > 0 ? closed.map((name) => ({ name })) : undefined
    yield* writes.update(stored, {
      spec: { ...stored.spec, controller: { ...stored.spec.controller, schedulingGates } },
    })
    const cleared = conditionOf(stored.status, "ReferencedDataReady")
    if (hasDataGate(stored) && cleared?.status === "True") yield* announce(stored, "Normal", cleared)
  })

  yield* controller.run(reconcile)
})
