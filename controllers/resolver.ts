/** Records what each template of a project deployment needs, and reports on that and on its cell. */
import { Clock, Effect, Result } from "effect"
import type { TemplateRecord } from "../domain/api/status/record.ts"
import type { Template } from "../domain/api/template/template.ts"
import { type WorkloadDeployment, WorkloadDeployments } from "../domain/api/workload_deployment.ts"
import { hasFinalizer, isTerminating, type NamespacedKey } from "../domain/kube/meta.ts"
import {
  generationOf,
  hashOf,
  isProjectDeployment,
  projectCitiesOf,
  revisionOf,
} from "../domain/placement/deployment.ts"
import { workloadKeyOf } from "../domain/placement/placements.ts"
import { snapshotUid, vouchedFor } from "../domain/revisions/revisions.ts"
import { stableOf } from "../domain/rollout/stable.ts"
import {
  currentRecord,
  projectSourceIdsOf,
  recordsChanged,
  recordsOf,
  reportAnnotations,
  retainedRecords,
  shouldDefer,
  sourcesOf,
} from "../domain/sources/records.ts"
import { deliveredReferencesOf, type Reference, sourceId } from "../domain/sources/references.ts"
import { isStillTrue, resolve, tooManySources } from "../domain/sources/resolution.ts"
import { type CellView, isStuck, projectStatus, reportOf } from "../domain/status/project_status.ts"
import { projectUrgency } from "../domain/status/urgency.ts"
import {
  type ClusterError,
  controllerFor,
  EventRecorder,
  Federator,
  leftOut,
  lookUpSources,
  type Outcome,
  type ReconcileContext,
  requeueAfter,
  routeOf,
  Settings,
  SourceReader,
  Stores,
  Timings,
  userFacing,
  withFinalizer,
} from "../infra/mod.ts"
import { makeSharedLookUp } from "../infra/sources/look_up.ts"
import { noteResolution } from "../telemetry/mod.ts"

export const resolverController = Effect.gen(function* () {
  const stores = yield* Stores
  const deployments = yield* stores.deployments
  const workloads = yield* stores.workloads
  const sources = yield* SourceReader
  const sharedLookUp = yield* makeSharedLookUp
  const federator = yield* Federator
  const events = yield* EventRecorder
  const { recheckAccess } = yield* Timings
  const limits = { ...(yield* Settings), nameLength: federator.maxSourceNameLength }

  const bySource = deployments.index(projectSourceIdsOf)
  const byCity = deployments.index(projectCitiesOf)

  const controller = controllerFor(WorkloadDeployments, deployments, {
    name: "resolver",
    workers: 16,
    subject: deployments.get,
  })
    .watches(workloads, ({ metadata: { namespace }, status }, before) => {
      const renewed = status?.history?.snapshots?.filter((snapshot) => snapshotUid(before, snapshot) !== snapshot.uid)
      return renewed?.flatMap((snapshot) => bySource(sourceId(namespace, snapshot)))
    })
    .watchesEvents(sources, (key) => bySource(sourceId(key.namespace, key)))
    .watchesEvents(federator, (event) => {
      if (event._tag === "City") return byCity(event.city)
      if (event._tag === "CopyRefusal") return bySource(sourceId(event.key.namespace, event.key))
      return event._tag === "Deployment" || event._tag === "View" ? [deployments.get(event.key)] : []
    })

  const nextRecords = Effect.fnUntraced(function* (deployment: WorkloadDeployment, view: CellView, now: number) {
    const { namespace } = deployment.metadata
    const previous = sourcesOf(deployment)
    const owner = workloadKeyOf(deployment)
    const workload = owner && workloads.get(owner)
    let denied = false

    // Its first spec comes from its Workload. A later one may have been saved on the deployment itself.
    const isNew = generationOf(deployment) === 1 && recordsOf(deployment).length === 0
    const lookUpFresh = (references: ReadonlyArray<Reference>) =>
      workload && isNew ? sharedLookUp(workload, references) : lookUpSources(namespace, references, "describeFresh")

    const resolveAll = Effect.fnUntraced(function* (references: ReadonlyArray<Reference>, fresh: boolean) {
      const found = yield* fresh ? lookUpFresh(references) : lookUpSources(namespace, references, "describe")
      const lookups = found.map((lookup) => vouchedFor(workload, lookup))
      denied ||= lookups.some(([, lookup]) => lookup === "Unauthorized")
      return resolve({ namespace, lookups, previous, limits, now })
    })

    /** A record is only ever written from the API server's own answers, never from a cache (G2). */
    const afresh = Effect.fnUntraced(function* (references: ReadonlyArray<Reference>) {
      const resolution = yield* resolveAll(references, true)
      yield* noteResolution(resolution.sources)
      for (const fault of resolution.skipped) yield* events.record(userFacing(deployment), leftOut(fault, "resolver"))
      return resolution.sources
    })

    const revise = Effect.fnUntraced(function* (
      record: TemplateRecord,
    ): Effect.fn.Return<TemplateRecord, ClusterError, SourceReader> {
      const cached = yield* resolveAll(record.sources, false)
      return isStillTrue(record, cached.sources) ? record : { ...record, sources: yield* afresh(record.sources) }
    })

    const create = Effect.fnUntraced(function* ({ spec }: Template, hash: string, revision?: number) {
      const references = deliveredReferencesOf(spec)
      const fault = tooManySources(references)
      const identity = { hash, generation: generationOf(deployment), revision }
      return fault ? { ...identity, sources: [], fault } : { ...identity, sources: yield* afresh(references) }
    })

    const existing = currentRecord(deployment)
    const current: TemplateRecord = yield* existing
      ? revise(existing)
      : create(deployment.spec.template, hashOf(deployment), revisionOf(deployment))
    const route = routeOf(federator, deployment)
    const copy = typeof route === "string" ? undefined : (route.deployment(deployment.metadata) ?? "Absent")
    const retained = yield* Effect.forEach(retainedRecords(deployment, reportOf(deployment, view), copy), revise)
    // Only along with a new spec, so that it stays dropped once the cell has no use for it.
    const stable = existing ? undefined : stableOf(deployment)
    if (stable && ![current, ...retained].some(({ hash }) => hash === stable.hash))
      retained.push(yield* create(stable.template, stable.hash))
    const deferred = shouldDefer(deployment, retained.length, view._tag === "Healthy" || view._tag === "Local")
    return { records: [...retained, { ...current, deferred: deferred || undefined }], denied }
  })

  const reconcile = Effect.fnUntraced(function* (
    key: NamespacedKey,
    { throttle }: ReconcileContext,
  ): Effect.fn.Return<Outcome, ClusterError, SourceReader> {
    const deployment = deployments.get(key)
    if (!deployment || !isProjectDeployment(deployment)) return
    const view = federator.view(deployment)
    const now = yield* Clock.currentTimeMillis
    const statusWith = (records: ReadonlyArray<TemplateRecord>, readFailure?: string) =>
      projectStatus({ deployment, records, readFailure, view, unreported: limits.unreported, now })

    if (isTerminating(deployment)) {
      if (isStuck(view)) yield* deployments.updateStatus(deployment, statusWith(recordsOf(deployment)))
      return
    }
    const next = yield* Effect.result(nextRecords(deployment, view, now))
    if (Result.isFailure(next)) {
      yield* deployments.updateStatus(deployment, statusWith(recordsOf(deployment), next.failure.message))
      return yield* next.failure
    }
    const status = statusWith(next.success.records)
    // Delivery waits for the records, and for the finalizer. The rest only reports.
    const changed = recordsChanged(deployment, { ...deployment, status })
    const stored = changed ? yield* deployments.updateStatus(deployment, status) : deployment
    if (!hasFinalizer(stored, federator.finalizer) || throttle.allows(projectUrgency(stored, status, view))) {
      const finalizers = withFinalizer(stored, federator.finalizer)
      // Whoever sees the status finds the annotations too, but their refusal must not hold it up (G3).
      const marked = yield* Effect.result(
        deployments.update(stored, { annotations: reportAnnotations(stored), finalizers }),
      )
      yield* deployments.updateStatus(
        Result.getOrElse(marked, () => stored),
        status,
      )
      if (Result.isFailure(marked)) return yield* marked.failure
    }
    return next.success.denied ? yield* requeueAfter(recheckAccess) : undefined
  })

  yield* controller.run(reconcile)
})
