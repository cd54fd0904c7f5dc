/** Puts each project deployment on its cell's destination, and takes it off again. */
import { Effect } from "effect"
import { Finalizer } from "../domain/api/keys.ts"
import type { WorkloadDeployment } from "../domain/api/workload_deployment.ts"
import { hasFinalizer, isTerminating, type NamespacedKey } from "../domain/kube/meta.ts"
import { isProjectDeployment, projectCitiesOf } from "../domain/placement/deployment.ts"
import { isAhead, wouldMislead } from "../domain/sources/copy.ts"
import {
  currentRecord,
  expectedSourcesOf,
  needsOf,
  projectSourceIdsOf,
  recordsChanged,
  sourceIdsOf,
  wasSent,
} from "../domain/sources/records.ts"
import { sourceId } from "../domain/sources/references.ts"
import { isCopyOf } from "../domain/sources/source.ts"
import {
  type Destination,
  Federator,
  keyedController,
  routeOf,
  SourceReader,
  Stores,
  withoutFinalizer,
  type WorkKey,
} from "../infra/mod.ts"

export const deliveryController = Effect.gen(function* () {
  const deployments = yield* (yield* Stores).deployments
  const sources = yield* SourceReader
  const federator = yield* Federator

  const bySource = deployments.index(projectSourceIdsOf)
  const leavingBySource = deployments.index((deployment) => (isTerminating(deployment) ? sourceIdsOf(deployment) : []))
  const byCity = deployments.index(projectCitiesOf)

  function keyFor(deployment: WorkloadDeployment): WorkKey | undefined {
    if (!isProjectDeployment(deployment)) return undefined
    const [{ namespace, name }, route] = [deployment.metadata, routeOf(federator, deployment)]
    return { namespace, name, destination: typeof route === "string" ? undefined : route.id }
  }
  const waitsOnCopies = (deployment: WorkloadDeployment, destination: Destination): boolean =>
    routeOf(federator, deployment) === destination &&
    (isTerminating(deployment) || !wasSent(deployment, destination.deployment(deployment.metadata)))
  /** One that waits for a copy to go need not, once another deployment has taken that copy over. */
  const releasedBy = (heir: WorkloadDeployment | undefined) =>
    heir ? sourceIdsOf(heir).flatMap(leavingBySource).map(keyFor) : []

  const controller = keyedController<WorkKey>({ name: "delivery", workers: 8, subject: deployments.get })
    .watches(deployments, (deployment, before) => [
      keyFor(deployment),
      // It must leave a cell that it is no longer bound to.
      before && keyFor(before),
      ...(recordsChanged(before, deployment) ? releasedBy(deployment) : []),
    ])
    .watchesEvents(federator, (event) => {
      if (event._tag === "City") return byCity(event.city).map(keyFor)
      if (event._tag === "Deployment") {
        const key = { ...event.key, destination: event.destination }
        return event.before ? [key] : [key, ...releasedBy(deployments.get(event.key))]
      }
      if (event._tag !== "Copy") return []
      const destination = federator.destination(event.destination)
      const users = bySource(sourceId(event.key.namespace, event.key))
      return destination && users.filter((user) => waitsOnCopies(user, destination)).map(keyFor)
    })

  const send = Effect.fnUntraced(function* (destination: Destination, deployment: WorkloadDeployment) {
    const { namespace } = deployment.metadata
    const record = currentRecord(deployment)
    // The record and the finalizer are stored first, so that no crash can lose track of what was sent (G7).
    if (!record || record.deferred || !hasFinalizer(deployment, Finalizer.federator)) return
    if (!wasSent(deployment, destination.deployment(deployment.metadata))) {
      for (const need of record.sources.filter(({ version }) => version !== undefined)) {
        const key = { namespace, kind: need.kind, name: need.name }
        const copy = yield* destination.copy(key)
        // One that admission changes will never equal its source, and that is reported.
        if (!copy || !isCopyOf(destination.installation, copy) || destination.isAltered?.(key)) continue
        const source = yield* isAhead(copy, need) ? sources.describeFresh(key) : sources.describe(key)
        if (wouldMislead(need, copy, source)) return
      }
    }
    yield* destination.writeDeployment(deployment)
  })

  /** Whether a copy that only this deployment used is still to be removed. */
  const hasLeftovers = Effect.fnUntraced(function* (destination: Destination, deployment: WorkloadDeployment) {
    for (const { kind, name } of expectedSourcesOf(deployment)) {
      const key = { namespace: deployment.metadata.namespace, kind, name }
      const others = bySource(sourceId(key.namespace, key)).filter((other) => routeOf(federator, other) === destination)
      if (destination.lists(key) || needsOf(others, key, destination).length > 0) continue
      const copy = yield* destination.copy(key)
      if (copy && isCopyOf(destination.installation, copy)) return true
    }
    return false
  })

  const release = (deployment: WorkloadDeployment) =>
    Effect.asVoid(deployments.update(deployment, { finalizers: withoutFinalizer(deployment, Finalizer.federator) }))

  const converge = Effect.fnUntraced(function* (destination: Destination, key: NamespacedKey) {
    const delivered = destination.deployment(key)
    const orphanSuspected = delivered !== undefined && !isTerminating(delivered)
    // Only the API server's word that the deployment is gone is good enough to sweep on.
    const found = deployments.get(key) ?? (orphanSuspected ? yield* deployments.fetch(key) : undefined)
    const deployment =
      found && isProjectDeployment(found) && routeOf(federator, found) === destination ? found : undefined
    if (deployment && !isTerminating(deployment)) return yield* send(destination, deployment)
    if (!deployment && !delivered) return

    const gone = yield* destination.removeDeployment(key)
    if (gone && deployment && !(yield* hasLeftovers(destination, deployment))) yield* release(deployment)
  })

  const reconcile = ({ destination: id, namespace, name }: WorkKey) => {
    const key = { namespace, name }
    const destination = id === undefined ? undefined : federator.destination(id)
    if (destination) return destination.attempt(key, converge(destination, key))
    const deployment = deployments.get(key)
    return deployment && isTerminating(deployment) && routeOf(federator, deployment) === "None"
      ? release(deployment)
      : Effect.void
  }

  yield* controller.run(reconcile)
})
