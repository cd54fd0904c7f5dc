/** Reflects the cells' Instances into the project, where users can see them. */
import { Clock, Effect } from "effect"
import type { Instance } from "../domain/api/instance.ts"
import { type WorkloadDeployment, WorkloadDeployments } from "../domain/api/workload_deployment.ts"
import { instanceHash, isMirror, ownerUidOf } from "../domain/instances/instance.ts"
import {
  hasLostMirrorLabel,
  isCredible,
  mirroredStatus,
  mirrorOf,
  type ObservedInstance,
  unknownStatus,
} from "../domain/instances/mirror.ts"
import { controllerOf, isTerminating, keyOf, type NamespacedKey } from "../domain/kube/meta.ts"
import { isProjectDeployment, projectCitiesOf } from "../domain/placement/deployment.ts"
import { isTrouble } from "../domain/status/reasons.ts"
import { urgencyOf } from "../domain/status/urgency.ts"
import { controllerFor, Federator, type ReconcileContext, Settings, type StatusThrottle, Stores } from "../infra/mod.ts"

function ownerKey(instance: Instance): NamespacedKey {
  const { namespace, name } = instance.metadata
  // A deletion with `--cascade=orphan` strips the owner, and the mirror must still go.
  return { namespace, name: controllerOf(instance, WorkloadDeployments.kind)?.name ?? name.replace(/-\d+$/, "") }
}

export const mirrorController = Effect.gen(function* () {
  const stores = yield* Stores
  const deployments = yield* stores.deployments
  const instances = yield* stores.instances
  const federator = yield* Federator
  const isOff = (yield* Settings).unreported?.includes("instances")

  const byCity = deployments.index(projectCitiesOf)
  const mirrorsOf = instances.index((instance) => {
    return isMirror(instance) || hasLostMirrorLabel(instance) ? [keyOf(ownerKey(instance))] : []
  })

  const controller = controllerFor(WorkloadDeployments, deployments, {
    name: "mirror",
    workers: 8,
    subject: deployments.get,
    when: (deployment, before, gone) =>
      gone || before?.metadata.uid !== deployment.metadata.uid || before.spec.cell !== deployment.spec.cell,
  })
    .watches(instances, (instance, before) =>
      isMirror(before ?? instance) || hasLostMirrorLabel(instance) ? [ownerKey(instance)] : [],
    )
    .watchesEvents(federator, (event) => {
      if (event._tag === "City") return byCity(event.city)
      return event._tag === "Instances" || event._tag === "Deployment" ? [deployments.get(event.key)] : []
    })

  const removeAll = (mirrors: ReadonlyArray<Instance>) =>
    Effect.forEach(
      mirrors.filter((mirror) => !isTerminating(mirror)),
      (mirror) => instances.remove(mirror),
      { discard: true },
    )

  const reflect = Effect.fnUntraced(function* (
    deployment: WorkloadDeployment,
    observed: ObservedInstance,
    throttle: StatusThrottle,
  ) {
    const { metadata, spec } = mirrorOf(deployment, observed)
    const existing = instances.get(metadata)
    if (existing && (ownerUidOf(existing) !== deployment.metadata.uid || isTerminating(existing))) return
    const status = observed.status && mirroredStatus(existing, observed.status)
    if (status && !throttle.allows(urgencyOf(existing?.status, status))) return
    // A successor of the same name does not inherit its predecessor's labels.
    const succeeded = existing && instanceHash(existing) !== spec.controller?.templateHash
    const dropped = Object.keys((succeeded && existing.metadata.labels) || {}).map(
      (label) => [label, undefined] as const,
    )
    const labels = { ...Object.fromEntries(dropped), ...metadata.labels }
    const mirror = yield* existing ? instances.update(existing, { labels, spec }) : instances.create({ metadata, spec })
    if (observed.status) yield* instances.updateStatus(mirror, mirroredStatus(mirror, observed.status))
  })

  const reconcile = Effect.fnUntraced(function* (key: NamespacedKey, { throttle }: ReconcileContext) {
    const mirrors = mirrorsOf(keyOf(key))
    const deployment = deployments.get(key)
    if (!deployment) return yield* removeAll(mirrors.filter(isMirror))
    if (!isProjectDeployment(deployment)) return

    const view = federator.view(deployment)
    if (view._tag === "Local" || isOff) return yield* removeAll(mirrors.filter(isMirror))
    if (view._tag === "Connecting") return
    const unknown =
      view._tag === "Healthy" ? view.instancesUnknown : view._tag === "CellUnreachable" ? view.message : undefined
    if (unknown !== undefined) {
      const [cause, now] = [{ reason: "CellUnreachable", message: unknown }, yield* Clock.currentTimeMillis]
      for (const mirror of mirrors) yield* instances.updateStatus(mirror, unknownStatus(mirror, cause, now))
      return
    }
    const mirrored = new Set(mirrors.map(({ metadata }) => metadata.name))
    const observations = (view._tag === "Healthy" ? federator.instances(deployment) : []).filter((observed) =>
      isCredible(deployment, observed, mirrored.has(observed.metadata.name)),
    )
    const names = new Set(observations.map(({ metadata }) => metadata.name))
    yield* removeAll(mirrors.filter((m) => !names.has(m.metadata.name) || ownerUidOf(m) !== deployment.metadata.uid))
    // A deployment that is being deleted gets no new mirror, but those that it has go on saying what holds it up.
    const due = observations.filter(
      ({ metadata, status }) =>
        !isTerminating(deployment) || (mirrored.has(metadata.name) && status?.conditions?.some(isTrouble)),
    )
    for (const observed of due) yield* reflect(deployment, observed, throttle)
  })

  yield* controller.run(reconcile)
})
